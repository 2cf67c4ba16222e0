// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/map_probe.h>

#include "blocks/arguments.h"
#include "blocks/clock.h"
#include "design/checks.h"
#include "engine/tables.h"
#include "transport/stream_block.h"

#include <mutex>

namespace gr::gpuradar {

namespace {

class map_probe_impl : public map_probe, public transport::cpi_block
{
public:
    map_probe_impl(const layout& input, const map_frame& blank, double interval,
                   const placement& where)
        : gr::block("map_probe", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {input}, {}), d_input_rows(input.rows), d_interval(interval),
          d_drawn(blank),
          d_shrunk(lane(), blank.channels, blank.rows, blank.cells * sizeof(float), 1),
          d_engine(lane()->make(engine::shrink_spec{input, blank.tile_rows, blank.tile_cells}))
    {
    }

    std::optional<map_frame> frame() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_shown;
    }

private:
    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        if (monotonic_seconds() < d_due)
            return;
        const int last = cpis.count - 1;
        engine::cube newest{{}, in[0].pitch};
        engine::cube shrunk{{}, d_shrunk.pitch()};
        for (int channel = 0; channel < d_drawn.channels; ++channel) {
            newest.channel.push_back(
                in[0].row<std::byte>(channel, size_t{1} * last * d_input_rows));
            shrunk.channel.push_back(d_shrunk.slot(channel, 0));
        }
        d_drawn.cpi = cpis.index(last);
        d_engine->run(newest, shrunk, {d_drawn.cpi, 1, 1});
        const size_t bytes = d_drawn.power.size() * sizeof(float);
        lane()->kernels().copy({reinterpret_cast<std::byte*>(d_drawn.power.data()), bytes,
                                shrunk.channel[0], bytes, bytes, 1});
        lane()->kernels().drain();
        d_due = monotonic_seconds() + d_interval;
        const std::lock_guard lock(d_mutex);
        d_shown = d_drawn;
    }

    int d_input_rows;
    double d_interval;
    double d_due = 0.0;
    map_frame d_drawn;
    transport::slab d_shrunk;
    std::unique_ptr<engine::stage> d_engine;

    mutable std::mutex d_mutex;
    std::optional<map_frame> d_shown;
};

} // namespace

map_probe::sptr map_probe::make(const layout& input, int max_rows, int max_cells, double interval,
                                const placement& where)
{
    using engine::parts_of;
    check_map(input);
    map_frame blank{};
    blank.tile_rows = parts_of(input.rows, check_range("max_rows", max_rows, 1, limits::rows));
    blank.tile_cells = parts_of(input.cells, check_range("max_cells", max_cells, 1, limits::cells));
    blank.channels = input.channels;
    blank.rows = parts_of(input.rows, blank.tile_rows);
    blank.cells = parts_of(input.cells, blank.tile_cells);
    blank.power.resize(size_t{1} * blank.channels * blank.rows * blank.cells);
    return gnuradio::make_block_sptr<map_probe_impl>(
        input, blank, check_range("interval", interval, 0.0, 1e9), where);
}

} // namespace gr::gpuradar
