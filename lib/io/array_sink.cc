// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/array_sink.h>

#include "io/npy_file.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

#include <cmath>

namespace gr::gpuradar {

namespace {

class array_sink_impl : public array_sink, public transport::cpi_block
{
public:
    array_sink_impl(const layout& input, const std::string& path, const std::string& index_path,
                    const placement& where)
        : gr::block("array_sink", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {input}, {}, memory::host), d_input(input),
          d_file(path, input.type == sample_type::float32 ? "<f4" : "<c8",
                 {input.channels, input.rows, input.cells}),
          d_values(input.item_size() / sizeof(float) * input.channels * input.rows)
    {
        if (!index_path.empty())
            d_indices.emplace(index_path, "<i8", std::vector<int>{});
    }

private:
    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        const size_t rows = d_input.rows, width = d_input.item_size() / sizeof(float);
        for (int cpi = 0; cpi < cpis.count; ++cpi) {
            auto to = d_values.begin();
            for (int channel = 0; channel < d_input.channels; ++channel)
                for (size_t row = 0; row < rows; ++row)
                    to = std::copy_n(in[0].row<float>(channel, cpi * rows + row), width, to);
            if (!std::all_of(d_values.begin(), to, [](float x) { return std::isfinite(x); }))
                continue;
            d_file.add(d_values.data(), d_values.size() * sizeof(float));
            if (const uint64_t index = cpis.index(cpi); d_indices)
                d_indices->add(&index, sizeof index);
        }
    }

    layout d_input;
    io::npy_file d_file;
    std::optional<io::npy_file> d_indices;
    std::vector<float> d_values;
};

} // namespace

array_sink::sptr array_sink::make(const layout& input, const std::string& path,
                                  const std::string& index_path, const placement& where)
{
    check_input(input, {stream_kind::pulses, stream_kind::profiles, stream_kind::map},
                {sample_type::complex64, sample_type::float32},
                "pulses, profiles or maps, of complex64 or float32");
    return gnuradio::make_block_sptr<array_sink_impl>(check_one_prf(input), path, index_path,
                                                      where);
}

} // namespace gr::gpuradar
