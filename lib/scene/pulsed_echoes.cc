// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/checks.h"
#include "dsp/windows.h"
#include "scene/echo_model.h"
#include "scene/timing.h"
#include "scene/workspace.h"

#include <algorithm>

namespace gr::gpuradar::simulation {

namespace {

constexpr int kernel_reach = 32;    // replica samples on each side of the interpolator
constexpr double kernel_beta = 9.0; // images are 90 dB down beyond 0.545 of the replica's rate
constexpr int least_phases = 16;    // a replica sample; cubics between them err by under −89 dB
constexpr int cubic_margin = 2;

// The replica interpolated to `factor` points a sample, from kernel_reach samples before its start.
std::vector<std::complex<float>> interpolated(const complex_taps& replica, int factor, double scale)
{
    const int middle = kernel_reach * factor;
    real_taps kernel = design::kaiser_window(2 * middle + 1, kernel_beta);
    for (int n = -middle; n <= middle; ++n) {
        const double angle = M_PI * n / factor;
        kernel[middle + n] *= scale * (n == 0 ? 1.0 : std::sin(angle) / angle);
    }
    std::vector<std::complex<float>> points((replica.size() - 1) * factor + kernel.size() +
                                            2 * cubic_margin);
    for (size_t m = 0; m < replica.size(); ++m)
        for (size_t n = 0; n < kernel.size(); ++n)
            points[cubic_margin + m * factor + n] += std::complex<float>(replica[m] * kernel[n]);
    return points;
}

// Σ|r|² over all lags of a unit-energy replica: how many scatterers one matched cell sees.
double cell_width(const complex_taps& replica)
{
    const size_t size = design::power_of_two_from(2 * replica.size());
    double sum = 0.0;
    for (const auto& bin : design::spectrum(replica, size))
        sum += std::norm(bin) * std::norm(bin);
    return sum / size;
}

class pulsed_echoes : public echo_model
{
public:
    pulsed_echoes(const layout& pulses, const std::vector<complex_taps>& replicas, int decimation,
                  bool cluttered)
        : d_pulses(pulses), d_timing(pulses), d_decimation(decimation),
          d_phases((least_phases + decimation - 1) / decimation), d_lead(kernel_reach * decimation),
          d_span((static_cast<int>(replicas[0].size()) - 1) * decimation + 2 * d_lead),
          d_turns(static_cast<int64_t>(replicas.size())), d_cell_width(cell_width(replicas[0]))
    {
        for (const complex_taps& replica : replicas) {
            const auto points =
                interpolated(replica, decimation * d_phases, 1 / std::sqrt(decimation));
            d_shape.insert(d_shape.end(), points.begin(), points.end());
        }
        if (cluttered)
            plan_convolution();
    }

    pulse_shape shape() const override { return {d_shape, d_phases}; }

    void add_target(lit_target& lit, int64_t pulse, scene_plan& plan) const override
    {
        const double rate = d_pulses.sample_rate;
        const double speed = d_pulses.wave_speed;
        // The pulses whose echoes can touch this window.
        const sighting now = lit.at(d_timing.transmit_time(pulse));
        const double late = 2 * now.range_m / speed + d_pulses.system_delay - d_pulses.window_delay;
        const double stretch = 1 + 2 * now.range_rate_mps / speed;
        const int64_t first = d_timing.pulse_before(pulse, (late + d_span / rate) / stretch);
        const int64_t last =
            d_timing.pulse_before(pulse, (late - (d_pulses.cells + d_lead) / rate) / stretch);
        for (int64_t sent = first; sent <= last; ++sent) {
            const double time = d_timing.transmit_time(sent);
            const sighting then = sent == pulse ? now : lit.at(time);
            const double delay = 2 * then.range_m / speed;
            add_echo((delay + d_pulses.system_delay) * rate - d_timing.window_lag(pulse, sent),
                     -delay * d_pulses.carrier_frequency,
                     doppler_of(d_pulses, then.range_rate_mps) / rate, lit, time, shape_of(sent),
                     plan);
        }
    }

    scatterer_row scatterers() const override
    {
        const double metres = d_pulses.wave_speed / 2;
        const double step = metres * d_decimation / d_pulses.sample_rate;
        return {(first_scatterer() + d_pulses.cells) / d_decimation + 1,
                metres * delay_at(-first_scatterer()),
                step,
                1 / d_cell_width,
                step * std::round(d_cell_width),
                metres * delay_at(d_pulses.cells - 0.5),
                true};
    }

    Eigen::VectorXf plan_clutter(const clutter& patch) const override
    {
        const double slack = 1e-6 / d_pulses.sample_rate;
        const double nearest = 2 * patch.min_range_m / d_pulses.wave_speed - slack;
        const double farthest = patch.max_range_m
                                    ? 2 * *patch.max_range_m / d_pulses.wave_speed + slack
                                    : delay_at(d_pulses.cells - 0.5);
        Eigen::VectorXf amplitudes(scatterers().count);
        for (int n = 0; n < amplitudes.size(); ++n) {
            // Clutter a whole number of pulse intervals away folds onto the same cell.
            const double delay = delay_at(n * d_decimation - first_scatterer());
            const double trips = std::floor((farthest - delay) * d_pulses.prf) -
                                 std::ceil((nearest - delay) * d_pulses.prf) + 1;
            amplitudes[n] = static_cast<float>(std::sqrt(std::max(trips, 0.0) / d_cell_width));
        }
        return amplitudes;
    }

    void take_turn(size_t turn) override { d_turn = turn; }

    Eigen::VectorXcf draw_clutter(const Eigen::VectorXf& amplitudes, random_stream& random) override
    {
        d_work->scatter(amplitudes, d_decimation, random);
        d_work->forward();
        d_work->values().array() *= d_spectra[d_turn].array();
        d_work->backward();
        return d_work->values().segment(first_scatterer() + d_lead - 1, d_pulses.cells + 2);
    }

private:
    // Where the points of a pulse's waveform begin.
    size_t shape_of(int64_t pulse) const
    {
        return cubic_margin + d_shape.size() / d_turns * ((pulse % d_turns + d_turns) % d_turns);
    }

    // The delay of an echo that starts at a sample of its own pulse's window.
    double delay_at(double sample) const
    {
        return (d_timing.window_lag(0, 0) + sample) / d_pulses.sample_rate - d_pulses.system_delay;
    }

    // How many samples before the window the first scatterer that reaches into it lies.
    int first_scatterer() const { return d_span - d_lead + d_decimation; }

    void plan_convolution()
    {
        d_work = std::make_unique<workspace>(
            design::power_of_two_from(first_scatterer() + d_lead + d_pulses.cells + 2));
        for (int turn = 0; turn < d_turns; ++turn) {
            d_work->values().setZero();
            for (int n = 0; n <= d_span; ++n)
                d_work->values()[n] = d_shape[shape_of(turn) + size_t{1} * n * d_phases];
            d_work->forward();
            d_spectra.emplace_back(d_work->values() / static_cast<float>(d_work->size()));
        }
    }

    // An echo that starts at sample `start` with a phase of `cycles`, which gains `step` a sample.
    void add_echo(double start, double cycles, double step, lit_target& lit, double sent_s,
                  size_t shape, scene_plan& plan) const
    {
        const double origin = start - d_lead;
        const double first = std::max(std::ceil(origin), 0.0);
        const double last = std::min(std::floor(origin + d_span), d_pulses.cells - 1.0);
        if (last < first)
            return;
        const double point = (first - origin) * d_phases;
        const auto x = static_cast<float>(point - std::floor(point));
        const std::array weights{-x * (x - 1) * (x - 2) / 6, (x + 1) * (x - 1) * (x - 2) / 2,
                                 -(x + 1) * x * (x - 2) / 2, (x + 1) * x * (x - 1) / 6};
        plan.echoes.push_back({static_cast<int>(first), static_cast<int>(last - first) + 1,
                               cycles + (first - start) * step, step, 1.0F, true,
                               shape + static_cast<size_t>(point) - 1, weights,
                               plan.add_factors(lit.gains_at(sent_s))});
    }

    layout d_pulses;
    timing d_timing;
    int d_decimation;
    int d_phases; // points of d_shape in a sample
    int d_lead;   // samples of d_shape before the pulse starts
    int d_span;   // samples from d_shape's first point to its last
    int64_t d_turns;
    std::vector<std::complex<float>> d_shape; // of each turn's waveform, one after another
    double d_cell_width;
    std::unique_ptr<workspace> d_work;
    std::vector<Eigen::VectorXcf> d_spectra;
    size_t d_turn = 0;
};

} // namespace

std::unique_ptr<echo_model>
make_pulsed_echoes(const layout& pulses, const std::vector<waveform>& turns, const scene& shown)
{
    const waveform& pulse = turns[0];
    const int decimation = shown.decimation;
    check_range("duration × sample_rate, in a simulation,", pulse.duration() * pulses.sample_rate,
                0, 1 << 22);
    // Echoes are drawn from the replica, and put where a pulse sent at the full rate would be.
    layout lagging = pulses;
    lagging.system_delay += pulse.ddc_lag(pulses.sample_rate / decimation, decimation);
    std::vector<complex_taps> replicas;
    for (const waveform& each : turns)
        replicas.push_back(design::with_unit_energy(each.samples(pulses.sample_rate / decimation)));
    return std::make_unique<pulsed_echoes>(lagging, replicas, decimation, !shown.clutters.empty());
}

} // namespace gr::gpuradar::simulation
