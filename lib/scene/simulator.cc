// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/simulator.h>

#include "pipeline/schedule.h"
#include "scene/downloader.h"
#include "scene/flight.h"
#include "scene/gated_source.h"
#include "scene/renderer.h"
#include "scene/scene_checks.h"
#include "transport/slab.h"

namespace gr::gpuradar {

namespace {

// The processor that draws for a block on `lane`. On a GPU it isn't the lane's own, whose queue
// spends its time waiting for the framer's uploads, but one counted from the other end.
std::shared_ptr<engine::processor> drawing_processor(const engine::processor& lane,
                                                     const placement& where)
{
    constexpr int last_lane = 1023;
    return lane.gpu_memory() > 0
               ? engine::open_processor(lane.backend(), where.device, last_lane - where.lane)
               : engine::open_processor("cpu", 0, 0);
}

// What the setters change. Moving a jammer keeps the renderer, which is slow to make.
struct scene_setting {
    std::shared_ptr<scene_renderer> renderer;
    waveform pulse;
    std::shared_ptr<const scene> shown; //!< as the renderer was given it
    std::vector<jammer> jammers;
};

// A renderer is too large to keep once it is past. This is what the truth needs of it.
struct past_setting {
    double duration;
    std::shared_ptr<const scene> shown;
};

class simulator_impl : public simulator, public gated_source
{
public:
    simulator_impl(const layout& pulses, const waveform& pulse, const scene& shown,
                   antenna pointing, uint64_t cpis, bool paced, const placement& where)
        : gr::block("simulator", transport::no_ports(), transport::no_ports()),
          gated_source(where, pulses, cpis, paced), d_antenna(std::move(pointing)),
          d_size(pulses.sample_size()), d_drawer(drawing_processor(*processor(), where)),
          d_most_cpis(
              is_on_gpu() && !paced
                  ? transport::upload_cpis(d_drawer->gpu_memory(), transport::cpi_bytes(longest()))
                  : 1),
          d_group(engine::parts_of(d_most_cpis, 4)),
          d_settings(setting_for(pulse, std::make_shared<scene>(shown), shown.jammers))
    {
        if (is_on_gpu()) {
            d_downloader.emplace(d_drawer, longest(), d_most_cpis);
            return;
        }
        d_samples.resize(transport::cpi_bytes(longest()));
        for (int channel = 0; channel < pulses.channels; ++channel)
            d_channels.push_back(&d_samples[d_samples.size() / pulses.channels * channel]);
    }

    std::vector<target_truth> truth(uint64_t cpi) const override
    {
        const scene_setting due = d_settings.at(cpi);
        const std::lock_guard lock(d_mutex);
        if (cpi >= d_cpis_begun)
            return due.renderer->truth(cpi, due.shown->targets, due.renderer->pulse_duration());
        const past_setting& then = std::prev(d_past.upper_bound(cpi))->second;
        return due.renderer->truth(cpi, then.shown->targets, then.duration);
    }

    uint64_t set_waveform(const waveform& pulse, int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](const scene_setting& latest) {
            return setting_for(pulse, latest.shown, latest.jammers);
        });
    }

    uint64_t set_scene(const std::vector<target>& targets, const std::vector<clutter>& clutters,
                       int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](const scene_setting& latest) {
            const std::vector<target>& before = latest.shown->targets;
            const double now =
                output_layout().time_s(std::max(at_cpi, static_cast<int64_t>(d_cpis_begun)));
            scene changed = *latest.shown;
            changed.targets = targets;
            changed.clutters = clutters;
            for (size_t i = 0; i < targets.size(); ++i)
                changed.targets[i].time_zero =
                    i < before.size() && simulation::move_alike(targets[i], before[i])
                        ? before[i].time_zero
                        : now;
            return setting_for(latest.pulse, std::make_shared<scene>(std::move(changed)),
                               latest.jammers);
        });
    }

    uint64_t set_jammer(int index, std::optional<double> azimuth_deg, std::optional<double> jnr_db,
                        int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](scene_setting setting) {
            require(index >= 0 && static_cast<size_t>(index) < setting.jammers.size(),
                    "index is {}, but the scene has {} jammers, counted from 0", index,
                    setting.jammers.size());
            jammer& moved = setting.jammers[index];
            moved.azimuth_deg = azimuth_deg.value_or(moved.azimuth_deg);
            moved.jnr_db = jnr_db.value_or(moved.jnr_db);
            simulation::check_aim(moved, index);
            return setting;
        });
    }

private:
    bool is_on_gpu() const { return d_drawer->gpu_memory() > 0; }
    int most_cpis() const override { return d_most_cpis; }

    scene_setting setting_for(const waveform& pulse, const std::shared_ptr<const scene>& shown,
                              const std::vector<jammer>& jammers) const
    {
        engine::check_host_memory(4 * transport::cpi_bytes(longest()) * output_layout().entries());
        return {std::make_shared<scene_renderer>(output_layout(), pulse, *shown, d_antenna,
                                                 *d_drawer, d_group),
                pulse, shown, jammers};
    }

    void begin_run() override
    {
        gated_source::begin_run();
        if (d_downloader)
            d_downloader->start(*this);
    }

    void end_run() override
    {
        if (d_downloader)
            d_downloader->finish(); // a fault can leave copies queued
    }

    // Begins up to `most` CPIs, as far as they have one setting.
    engine::batch begin(uint64_t cpi, int most)
    {
        const std::lock_guard lock(d_mutex);
        const int count = d_settings.begin({cpi, 1, most});
        const scene_setting& now = d_settings.current();
        now.renderer->set_jammers(now.jammers);
        if (cpi == 0)
            d_past.clear();
        const double duration = now.renderer->pulse_duration();
        if (cpi == 0 || d_past.rbegin()->second.shown != now.shown ||
            d_past.rbegin()->second.duration != duration)
            d_past[cpi] = {duration, now.shown};
        d_cpis_begun = cpi + count;
        return {cpi, 1, count};
    }

    void fill(uint64_t cpi, size_t first, size_t count, const gr_vector_void_star& to) override
    {
        if (d_downloader)
            return fill_from_gpu(cpi, first, count, to);
        if (first == 0) {
            const engine::batch one = begin(cpi, 1);
            d_settings.current().renderer->render(d_channels, one);
        }
        for (size_t channel = 0; channel < to.size(); ++channel)
            std::copy_n(d_channels[channel] + first * d_size, count * d_size,
                        static_cast<std::byte*>(to[channel]));
    }

    // Each group of CPIs is downloaded while the next is planned and drawn. A CPI that goes out in
    // parts stays in the first slot.
    void fill_from_gpu(uint64_t cpi, size_t first, size_t count, const gr_vector_void_star& to)
    {
        if (first > 0)
            d_downloader->copy(first, count, to, 0);
        const uint64_t origin = first_sample(cpi);
        const uint64_t end = first > 0 ? cpi : cpi_of(origin + count - 1) + 1;
        while (cpi < end) {
            const engine::batch group = begin(cpi, std::min(d_group, static_cast<int>(end - cpi)));
            const size_t done = first_sample(cpi) - origin;
            cpi += group.count;
            d_settings.current().renderer->render(d_downloader->from(done), group);
            d_downloader->copy(done, std::min<size_t>(first_sample(cpi) - origin, count) - done, to,
                               done);
        }
        d_downloader->finish();
    }

    antenna d_antenna;
    size_t d_size;
    std::shared_ptr<engine::processor> d_drawer;
    int d_most_cpis;
    int d_group; //!< CPIs that are drawn together
    schedule<scene_setting> d_settings;
    std::optional<simulation::downloader> d_downloader; //!< on a GPU
    std::vector<std::byte> d_samples;                   //!< on the CPU
    std::vector<std::byte*> d_channels;                 //!< in d_samples

    mutable std::mutex d_mutex;
    std::map<uint64_t, past_setting> d_past; //!< by the CPI from which each held
    std::atomic<uint64_t> d_cpis_begun{0};
};

} // namespace

simulator::sptr simulator::make(const layout& pulses, const waveform& pulse, const scene& shown,
                                const antenna& pointing, uint64_t cpis, bool paced,
                                const placement& where)
{
    return gnuradio::make_block_sptr<simulator_impl>(pulses, pulse, shown, pointing, cpis, paced,
                                                     where);
}

} // namespace gr::gpuradar
