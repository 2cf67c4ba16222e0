// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/echo_model.h"
#include "scene/scene_checks.h"
#include "scene/timing.h"
#include "scene/workspace.h"

namespace gr::gpuradar::simulation {

namespace {

// The sweep passes the carrier frequency at its middle.
class fmcw_echoes : public echo_model
{
public:
    fmcw_echoes(const layout& pulses, const waveform& sweep, const scene& shown)
        : d_pulses(pulses), d_timing(pulses), d_duration(sweep.duration()),
          d_slope(sweep.bandwidth() / sweep.duration()),
          d_most_beat(pulses.sample_rate / shown.decimation /
                      (is_real(pulses) && shown.decimation == 1 ? 2 : 1)),
          d_work(design::power_of_two_from(2 * pulses.cells + 2))
    {
    }

    void add_target(lit_target& lit, int64_t pulse, scene_plan& plan) const override
    {
        // The beat is taken as one tone, with its phase and frequency at the window's middle.
        const double rate = d_pulses.sample_rate;
        const double middle = (d_pulses.cells - 1) / 2.0;
        const double into_sweep = (d_timing.window_lag(pulse, pulse) + middle) / rate;
        const double time = d_timing.transmit_time(pulse) + into_sweep;
        const sighting seen = lit.at(time);
        const double delay = 2 * seen.range_m / d_pulses.wave_speed + d_pulses.system_delay;
        if (std::abs(d_slope) * delay >= d_most_beat)
            return;
        const double sent = d_pulses.carrier_frequency + d_slope * (into_sweep - d_duration / 2);
        const double cycles = delay * (sent - d_slope * delay / 2);
        const double step =
            (d_slope * delay + 2 * seen.range_rate_mps / d_pulses.wave_speed * sent) / rate;
        plan.echoes.push_back({0,
                               d_pulses.cells,
                               cycles - middle * step,
                               step,
                               std::sqrt(static_cast<float>(d_pulses.cells)),
                               false,
                               0,
                               {},
                               plan.add_factors(lit.gains_at(time).conjugate())});
    }

    scatterer_row scatterers() const override
    {
        const int size = d_work.size();
        const double metres = d_pulses.wave_speed / 2;
        const double first = -metres * d_pulses.system_delay;
        const double step = metres * d_pulses.sample_rate / size / std::abs(d_slope);
        const int count = static_cast<int>(std::ceil(d_most_beat / d_pulses.sample_rate * size));
        return {count,
                first,
                step,
                1.0 / size,
                metres / std::abs(d_slope * d_duration),
                first + count * step,
                false};
    }

    Eigen::VectorXf plan_clutter(const clutter& patch) const override
    {
        const int size = d_work.size();
        Eigen::VectorXf amplitudes = Eigen::VectorXf::Zero(size);
        for (int n = 0; n < size; ++n) {
            const double beat = d_pulses.sample_rate * n / size;
            const double range =
                d_pulses.wave_speed / 2 * (beat / std::abs(d_slope) - d_pulses.system_delay);
            if (beat < d_most_beat && range >= patch.min_range_m &&
                range <= patch.max_range_m.value_or(range))
                amplitudes[n] = 1 / std::sqrt(static_cast<float>(size));
        }
        return amplitudes;
    }

    Eigen::VectorXcf draw_clutter(const Eigen::VectorXf& amplitudes, random_stream& random) override
    {
        d_work.scatter(amplitudes, 1, random);
        if (d_slope > 0)
            d_work.backward();
        else
            d_work.forward();
        return d_work.values().head(d_pulses.cells + 2);
    }

private:
    layout d_pulses;
    timing d_timing;
    double d_duration;
    double d_slope;     // Hz/s
    double d_most_beat; // Hz; the receiver's filter removes what would alias
    workspace d_work;
};

} // namespace

std::unique_ptr<echo_model> make_fmcw_echoes(const layout& pulses, const waveform& sweep,
                                             const scene& shown)
{
    return std::make_unique<fmcw_echoes>(pulses, sweep, shown);
}

} // namespace gr::gpuradar::simulation
