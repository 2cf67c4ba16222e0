// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/simulator.h>

#include "pipeline/schedule.h"
#include "scene/gated_source.h"
#include "scene/renderer.h"
#include "transport/slab.h"

namespace gr::gpuradar {

namespace {

class simulator_impl : public simulator, public gated_source
{
public:
    simulator_impl(const layout& pulses, const waveform& pulse, scene shown, antenna pointing,
                   uint64_t cpis, bool paced, const placement& where)
        : gr::block("simulator", transport::no_ports(), transport::no_ports()),
          gated_source(where, pulses, cpis, paced), d_scene(std::move(shown)),
          d_antenna(std::move(pointing)), d_size(pulses.sample_size()),
          d_renderers(renderer_for(pulse)), d_samples(transport::cpi_bytes(pulses))
    {
        for (int channel = 0; channel < pulses.channels; ++channel)
            d_channels.push_back(&d_samples[channel * cpi_samples() * d_size]);
    }

    std::vector<target_truth> truth(uint64_t cpi) const override
    {
        const std::shared_ptr<scene_renderer> due = d_renderers.at(cpi);
        const std::lock_guard lock(d_mutex);
        if (cpi >= d_cpis_begun)
            return due->truth(cpi);
        return due->truth(cpi, std::prev(d_durations.upper_bound(cpi))->second);
    }

    uint64_t set_waveform(const waveform& pulse, int64_t at_cpi) override
    {
        return d_renderers.change(at_cpi, [&](const auto&) { return renderer_for(pulse); });
    }

private:
    std::shared_ptr<scene_renderer> renderer_for(const waveform& pulse) const
    {
        engine::check_host_memory(4 * transport::cpi_bytes(output_layout()));
        return std::make_shared<scene_renderer>(output_layout(), pulse, d_scene, d_antenna);
    }

    void begin(uint64_t cpi)
    {
        const std::lock_guard lock(d_mutex);
        d_renderers.begin({cpi, 1, 1});
        const double duration = d_renderers.current()->pulse_duration();
        if (cpi == 0)
            d_durations.clear();
        if (cpi == 0 || d_durations.rbegin()->second != duration)
            d_durations[cpi] = duration;
        d_cpis_begun = cpi + 1;
    }

    void fill(uint64_t cpi, size_t first, size_t count, const gr_vector_void_star& to) override
    {
        if (first == 0) {
            begin(cpi);
            d_renderers.current()->render(cpi, d_channels);
        }
        for (size_t channel = 0; channel < to.size(); ++channel)
            std::copy_n(static_cast<const std::byte*>(d_channels[channel]) + first * d_size,
                        count * d_size, static_cast<std::byte*>(to[channel]));
    }

    scene d_scene;
    antenna d_antenna;
    size_t d_size;
    schedule<std::shared_ptr<scene_renderer>> d_renderers;
    std::vector<std::byte> d_samples;
    std::vector<void*> d_channels;

    // A renderer is too large to keep once it is past. Of its pulse, the truth needs the duration.
    mutable std::mutex d_mutex;
    std::map<uint64_t, double> d_durations; //!< by the CPI from which each was sent
    uint64_t d_cpis_begun = 0;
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
