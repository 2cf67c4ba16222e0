// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/map_probe.h>

#include "core/checks.h"
#include "core/clock.h"
#include "dsp/tables.h"
#include "pipeline/arguments.h"
#include "stages/probe/spec.h"
#include "transport/stream_block.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <cmath>
#include <mutex>
#include <thread>

namespace gr::gpuradar {

namespace {

bool all_finite(const std::vector<float>& values)
{
    return std::all_of(values.begin(), values.end(),
                       [](float each) { return std::isfinite(each); });
}

class map_probe_impl : public map_probe, public transport::cpi_block
{
public:
    map_probe_impl(const layout& input, const map_frame& blank, double interval,
                   const placement& where)
        : gr::block("map_probe", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {input}, {}), d_input_rows(input.rows), d_interval(interval),
          d_first_rows(input.channels * input.item_size() / sizeof(float)), d_drawn(blank),
          d_shrunk(processor(), blank.channels, blank.rows, blank.cells * sizeof(float), 1),
          d_engine(make_engine(*processor(),
                               engine::shrink_spec{input, blank.tile_rows, blank.tile_cells}))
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
        d_maps = in[0];
        d_unseen = cpis;
        if (monotonic_seconds() >= d_due)
            show_newest();
    }

    void end_run() override
    {
        if (d_unseen.count > 0 && last_maps_remain())
            show_newest();
        d_unseen.count = 0;
        cpi_block::end_run();
    }

    //! Whether the maps that were last consumed are still intact in their rings. That needs each
    //! writer to have ended without writing more. After stop(), one may still be at work.
    bool last_maps_remain() const
    {
        // The first input to end ends this block, and the other writers follow in a moment.
        const double deadline = monotonic_seconds() + (detail()->done() ? 1.0 : 0.0);
        for (int port = 0; port < detail()->ninputs(); ++port) {
            const gr::buffer_reader_sptr input = detail()->input(port);
            const gr::block_detail_sptr writer = input->buffer()->link()->detail();
            while (!writer->done() && monotonic_seconds() < deadline)
                std::this_thread::yield();
            const gr::thread::scoped_lock lock(*input->mutex());
            if (!writer->done() || input->items_available() > 0)
                return false;
        }
        return true;
    }

    void show_newest()
    {
        for (int cpi = std::exchange(d_unseen.count, 0) - 1; cpi >= 0; --cpi) {
            if (!draw(cpi))
                continue;
            // Due times lie on a grid, so that probes with one interval tend to take the same CPI.
            const double now = monotonic_seconds();
            d_due = d_interval > 0.0 ? now - std::fmod(now, d_interval) + d_interval : now;
            const std::lock_guard lock(d_mutex);
            d_shown = d_drawn;
            return;
        }
    }

    //! Returns false if the map has a NaN or an infinity.
    bool draw(int cpi)
    {
        engine::cube map{{}, d_maps.pitch};
        engine::cube shrunk{{}, d_shrunk.pitch()};
        // A tile's maximum hides a NaN. MTD spreads a NaN over every Doppler bin, so checking one
        // row of each channel is enough.
        const size_t row_floats = d_first_rows.size() / d_drawn.channels;
        for (int channel = 0; channel < d_drawn.channels; ++channel) {
            map.channel.push_back(d_maps.row<std::byte>(channel, size_t{1} * cpi * d_input_rows));
            shrunk.channel.push_back(d_shrunk.slot(channel, 0));
            download(&d_first_rows[channel * row_floats], map.channel.back(), row_floats);
        }
        d_drawn.cpi = d_unseen.index(cpi);
        d_engine->run(map, shrunk, {d_drawn.cpi, 1, 1});
        download(d_drawn.power.data(), shrunk.channel[0], d_drawn.power.size());
        processor()->kernels().drain();
        return all_finite(d_first_rows) && all_finite(d_drawn.power);
    }

    void download(float* to, const std::byte* from, size_t floats)
    {
        const size_t bytes = floats * sizeof(float);
        processor()->kernels().copy(
            {reinterpret_cast<std::byte*>(to), bytes, from, bytes, bytes, 1});
    }

    int d_input_rows;
    double d_interval;
    double d_due = 0.0;
    engine::cube d_maps;
    engine::batch d_unseen{0, 1, 0}; //!< of d_maps
    std::vector<float> d_first_rows;
    map_frame d_drawn;
    transport::slab d_shrunk;
    std::unique_ptr<engine::transform> d_engine;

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
