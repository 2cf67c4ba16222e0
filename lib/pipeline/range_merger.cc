// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/range_merger.h>

#include "core/checks.h"
#include "device/map_cells.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

layout whole_range(const std::vector<layout>& inputs)
{
    check_range("the number of inputs", inputs.size(), 1, limits::channels);
    layout output = inputs.front();
    output.cells = 0;
    for (const layout& input : inputs) {
        const engine::map_shape part(check_map(input));
        require(input.type == output.type && input.channels == output.channels &&
                    input.rows == output.rows && part.first_cell + part.own_begin == output.cells,
                "an input is {} and has the cells from {}, but must be like the first and have "
                "those from {}",
                input.describe(), part.first_cell + part.own_begin, output.cells);
        output.cells = part.first_cell + part.own_end;
    }
    output.share = {output.share.cpi_first, output.share.cpi_step};
    return output;
}

class range_merger_impl : public range_merger, public transport::cpi_block
{
public:
    range_merger_impl(const std::vector<layout>& parts, const placement& where)
        : gr::block("range_merger", transport::no_ports(), transport::no_ports()),
          cpi_block(where, parts, {whole_range(parts)})
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        for (size_t i = 0; i < in.size(); ++i) {
            const engine::map_shape part(inputs()[i].stream());
            const size_t size = inputs()[i].stream().sample_size();
            for (int channel = 0; channel < part.channels; ++channel)
                processor()->kernels().copy(
                    {out[0].channel[channel] + (part.first_cell + part.own_begin) * size,
                     out[0].pitch, in[i].channel[channel] + part.own_begin * size, in[i].pitch,
                     (part.own_end - part.own_begin) * size, size_t{1} * part.rows * cpis.count});
        }
    }
};

} // namespace

layout range_merger::shape(const std::vector<layout>& inputs) { return whole_range(inputs); }

range_merger::sptr range_merger::make(const std::vector<layout>& inputs, const placement& where)
{
    return gnuradio::make_block_sptr<range_merger_impl>(inputs, where);
}

} // namespace gr::gpuradar
