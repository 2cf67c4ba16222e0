// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/map_probe.h>

#include "core/checks.h"
#include "core/clock.h"
#include "device/cpu/thread_queue.h"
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
    int spoilt = 0; // with no early exit, so that it is vectorised
    for (const float each : values)
        spoilt |= std::abs(each) < INFINITY ? 0 : 1;
    return spoilt == 0;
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
          d_kept_rows(processor(), input.channels, 1, input.item_size(), 1),
          d_engine(make_engine(*processor(),
                               engine::shrink_spec{input, blank.tile_rows, blank.tile_cells})),
          d_copies(processor()->make_queue()), d_shrinking(processor()->make_marker()),
          d_shown(blank), d_pins{pinned(d_drawn.power), pinned(d_shown.power), pinned(d_first_rows)}
    {
    }

    std::optional<map_frame> frame() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_has_shown ? std::optional(d_shown) : std::nullopt;
    }

    bool would_skip() const override { return d_in_place && monotonic_seconds() < d_due; }

private:
    void begin_run() override
    {
        cpi_block::begin_run();
        d_in_place = inputs()[0].ring_in_place() != nullptr;
    }

    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        d_maps = in[0];
        d_unseen = cpis;
        d_blank.clear();
        for (int cpi = 0; cpi < cpis.count; ++cpi)
            d_blank.push_back(inputs()[0].is_blank(cpi));
        if (monotonic_seconds() < d_due)
            return;
        d_waiter.drain();
        // The GPU may be far behind, and waiting for it here would hold up the maps' writer.
        if (!d_in_place || d_interval == 0.0)
            return show_newest();
        if (const auto newest = std::find(d_blank.rbegin(), d_blank.rend(), false);
            newest != d_blank.rend()) {
            draw(static_cast<int>(d_blank.rend() - newest) - 1);
            put_off();
            d_waiter.add([this] { show_drawn(); });
        }
    }

    void end_run() override
    {
        d_waiter.drain();
        if (d_unseen.count > 0 && last_maps_remain())
            show_newest();
        d_unseen.count = 0;
        d_in_place = false;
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
            if (d_blank[cpi])
                continue;
            draw(cpi);
            if (show_drawn())
                return put_off();
        }
    }

    //! Due times lie on a grid, so that probes with one interval tend to take the same CPI.
    void put_off()
    {
        const double now = monotonic_seconds();
        d_due = d_interval > 0.0 ? now - std::fmod(now, d_interval) + d_interval : now;
    }

    //! Waits for draw(). Returns false if the map has a NaN or an infinity.
    bool show_drawn()
    {
        d_copies->wait_for(*d_shrinking);
        download(d_drawn.power, d_shrunk);
        download(d_first_rows, d_kept_rows);
        d_copies->drain();
        if (!all_finite(d_first_rows) || !all_finite(d_drawn.power))
            return false;
        const std::lock_guard lock(d_mutex);
        std::swap(d_shown, d_drawn);
        d_has_shown = true;
        return true;
    }

    //! Queues a frame. Only the lane's own queue reads the map, so its slot is then free.
    void draw(int cpi)
    {
        engine::cube map{{}, d_maps.pitch};
        engine::cube shrunk{{}, d_shrunk.pitch()};
        for (int channel = 0; channel < d_drawn.channels; ++channel) {
            map.channel.push_back(d_maps.row<std::byte>(channel, size_t{1} * cpi * d_input_rows));
            shrunk.channel.push_back(d_shrunk.slot(channel, 0));
        }
        d_drawn.cpi = d_unseen.index(cpi);
        d_engine->run(map, shrunk, {d_drawn.cpi, 1, 1});
        // A tile's maximum hides a NaN. MTD spreads a NaN over every Doppler bin, so checking one
        // row of each channel is enough.
        const size_t width = d_kept_rows.pitch();
        for (int channel = 0; channel < d_drawn.channels; ++channel)
            processor()->kernels().copy(
                {d_kept_rows.slot(channel, 0), width, map.channel[channel], width, width, 1});
        processor()->kernels().place(*d_shrinking);
    }

    void download(std::vector<float>& to, const transport::slab& from)
    {
        const size_t bytes = to.size() * sizeof(float);
        d_copies->copy(
            {reinterpret_cast<std::byte*>(to.data()), bytes, from.slot(0, 0), bytes, bytes, 1});
    }

    std::shared_ptr<void> pinned(const std::vector<float>& values) const
    {
        return processor()->pin(values.data(), values.size() * sizeof(float));
    }

    int d_input_rows;
    double d_interval;
    std::atomic<double> d_due{0.0};
    std::atomic<bool> d_in_place{false}; //!< only then can it tell which maps are blank
    engine::cube d_maps;
    engine::batch d_unseen{0, 1, 0}; //!< of d_maps
    std::vector<bool> d_blank;       //!< for each of those
    std::vector<float> d_first_rows;
    map_frame d_drawn;
    transport::slab d_shrunk, d_kept_rows;
    std::unique_ptr<engine::transform> d_engine;
    std::unique_ptr<engine::queue> d_copies; //!< so that the lane's kernels don't wait for them
    std::unique_ptr<engine::marker> d_shrinking;

    mutable std::mutex d_mutex;
    map_frame d_shown;
    bool d_has_shown = false;
    std::array<std::shared_ptr<void>, 3> d_pins;
    engine::cpu::thread_queue d_waiter; //!< last, so that it ends first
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
