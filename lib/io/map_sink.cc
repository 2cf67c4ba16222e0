// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/map_sink.h>

#include "device/map_cells.h"
#include "io/npy_file.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

class map_sink_impl : public map_sink, public transport::cpi_block
{
public:
    map_sink_impl(const layout& input, const std::string& path, const std::string& index_path,
                  const placement& where)
        : gr::block("map_sink", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {check_map(input)}, {}, memory::host), d_shape(input),
          d_maps(path, "<f4", {input.searched, input.rows, input.cells}),
          d_powers(size_t{1} * input.channels * input.rows * input.cells)
    {
        if (!index_path.empty())
            d_indices.emplace(index_path, "<i8", std::vector<int>{});
    }

private:
    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        for (int cpi = 0; cpi < cpis.count; ++cpi) {
            auto power = d_powers.begin();
            for (int channel = 0; channel < d_shape.channels; ++channel) {
                const engine::map_plane map{
                    in[0].row<std::byte>(channel, size_t{1} * cpi * d_shape.rows), in[0].pitch,
                    d_shape.is_complex};
                for (int row = 0; row < d_shape.rows; ++row)
                    for (int cell = 0; cell < d_shape.cells; ++cell)
                        *power++ = map.power(row, cell);
            }
            if (!std::all_of(d_powers.begin(), d_powers.end(),
                             [](float p) { return std::isfinite(p); }))
                continue;
            d_maps.add(d_powers.data(),
                       d_powers.size() / d_shape.channels * d_shape.searched * sizeof(float));
            const uint64_t index = cpis.index(cpi);
            if (d_indices)
                d_indices->add(&index, sizeof index);
        }
    }

    engine::map_shape d_shape;
    io::npy_file d_maps;
    std::optional<io::npy_file> d_indices;
    std::vector<float> d_powers;
};

} // namespace

map_sink::sptr map_sink::make(const layout& input, const std::string& path,
                              const std::string& index_path, const placement& where)
{
    return gnuradio::make_block_sptr<map_sink_impl>(input, path, index_path, where);
}

} // namespace gr::gpuradar
