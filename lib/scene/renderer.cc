// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/renderer.h"

#include "dsp/fourier.h"
#include "scene/clutter_field.h"
#include "scene/front_end.h"

namespace gr::gpuradar {

using namespace simulation;

namespace {

constexpr double highest_snr_db = 250.0; // the radar equation has no limit as the range closes
constexpr double lowest_snr_db = -250.0; // far off the beam: not worth drawing

// The SNR of 1 m² at 1 m, with `listening` seconds of echo in each pulse.
double reference_snr_db(const layout& pulses, const radar_equation& terms, double listening)
{
    constexpr double thermal_noise = 1.380649e-23 * 290; // W/Hz
    const double wavelength = pulses.wave_speed / pulses.carrier_frequency;
    const double energy = terms.peak_power_w * listening * pulses.rows;
    return 10 * std::log10(energy * wavelength * wavelength / std::pow(4 * M_PI, 3) /
                           thermal_noise) +
           2 * terms.antenna_gain_db - terms.noise_figure_db - terms.losses_db;
}

// Of unit mean power: exponential in Swerling 1 and 2, chi-square of 4 degrees in 3 and 4.
std::complex<float> fluctuation(int swerling, random_stream& random)
{
    if (swerling == 0)
        return 1.0F;
    double power = -std::log(random.uniform());
    if (swerling >= 3)
        power = (power - std::log(random.uniform())) / 2;
    return std::complex<float>(std::sqrt(power) * design::phasor(random.uniform()));
}

} // namespace

struct scene_renderer::parts : planner {
    // A target during one CPI.
    struct lit_target {
        const target* seen;
        Eigen::RowVectorXcf mean_gains;
        Eigen::RowVectorXcf gains;
        random_stream random;
    };

    parts(const layout& stream, const waveform& pulse, const scene& described, const antenna& mount)
        : pulses(stream), shown(described), pointer(mount), clock(stream), beams(stream, described),
          converter(stream, described),
          echoes(shown.fmcw ? make_fmcw_echoes(stream, pulse, shown)
                            : make_pulsed_echoes(stream, pulse, shown.decimation)),
          duration(pulse.duration())
    {
        for (const clutter& patch : shown.clutters)
            fields.emplace_back(pulses, patch, shown.fmcw, converter.matched_noise_amplitude(),
                                beams, *echoes);
    }

    double boresight_snr_db(const target& seen, double range_m, double pulse_duration) const
    {
        if (seen.snr_db)
            return *seen.snr_db;
        const double listening = shown.fmcw ? pulses.cells / pulses.sample_rate : pulse_duration;
        return std::min(reference_snr_db(pulses, shown.equation, listening) +
                            10 * std::log10(*seen.rcs_m2) - 40 * std::log10(range_m),
                        highest_snr_db);
    }

    std::vector<target_truth> truths(uint64_t cpi, double pulse_duration) const
    {
        const double start = pulses.time_s(cpi);
        const double middle = start + pulses.cpi_duration_s() / 2;
        const pointing looks = pointer.at(pulses, cpi);
        std::vector<target_truth> present;
        for (size_t index = 0; index < shown.targets.size(); ++index) {
            const target& seen = shown.targets[index];
            const double range = seen.range_m + seen.range_rate_mps * middle;
            if (start * (1 + 1e-12) < seen.start_time || range < 0.0)
                continue;
            present.push_back(
                {cpi, static_cast<int>(index), start, range,
                 doppler_of(pulses, seen.range_rate_mps), seen.range_rate_mps, seen.azimuth_deg,
                 seen.elevation_deg,
                 boresight_snr_db(seen, range, pulse_duration) + beams.gain_db(seen, looks)});
        }
        return present;
    }

    lit_target light(const target_truth& truth) const
    {
        const target& seen = shown.targets[truth.target];
        const double amplitude = converter.matched_noise_amplitude() *
                                 std::pow(10.0, truth.snr_db / 20) / std::sqrt(pulses.rows);
        return {&seen,
                beams.channel_gains(seen, pointer.at(pulses, truth.cpi)) *
                    static_cast<float>(amplitude),
                {},
                random_stream(shown.seed, truth.cpi, random_use::fluctuation, truth.target)};
    }

    void begin(uint64_t cpi, scene_plan& plan) override
    {
        next_pulse = cpi * pulses.rows;
        targets.clear();
        for (const target_truth& present : truths(cpi, duration))
            if (present.snr_db >= lowest_snr_db)
                targets.push_back(light(present));
        for (size_t index = 0; index < fields.size(); ++index)
            fields[index].draw(*echoes, {shown.seed, cpi, random_use::clutter, index}, plan);
    }

    void add_window(scene_plan& plan) override
    {
        const auto pulse = static_cast<int64_t>(next_pulse++);
        const auto row = static_cast<int>(pulse % pulses.rows);
        const size_t first_echo = plan.echoes.size();
        const size_t first_mixture = plan.mixtures.size();
        for (const clutter_field& field : fields)
            field.add(row, clock.window_jitter(pulse), plan);
        for (lit_target& lit : targets) {
            const int swerling = lit.seen->swerling;
            if (row == 0 || swerling == 2 || swerling == 4)
                lit.gains = lit.mean_gains * fluctuation(swerling, lit.random);
            echoes->add_target(*lit.seen, pulse, lit.gains, plan);
        }
        plan.windows.push_back({first_echo, plan.echoes.size(), first_mixture, plan.mixtures.size(),
                                plan.add_factor(converter.turn(pulse))});
    }

    const layout pulses;
    const scene shown;
    const antenna pointer;
    const timing clock;
    const beam_pattern beams;
    const front_end converter;
    std::unique_ptr<echo_model> echoes;
    const double duration; // s, of the pulse
    std::vector<clutter_field> fields;
    std::vector<lit_target> targets; // of the CPI that is being planned
    uint64_t next_pulse = 0;
};

scene_renderer::scene_renderer(const layout& pulses, const waveform& pulse, const scene& shown,
                               const antenna& pointing, engine::processor& where, int most_cpis)
{
    check_scene(pulses, pulse, shown);
    d_parts = std::make_unique<parts>(pulses, pulse, shown, pointing);
    const front_end& converter = d_parts->converter;
    d_engine = make_engine(where, engine::scene_spec{pulses, d_parts->echoes->shape(),
                                                     converter.oscillator(), shown.seed,
                                                     converter.noise_deviation(), most_cpis});
}

scene_renderer::~scene_renderer() = default;

void scene_renderer::render(const engine::cube& out, const engine::batch& cpis)
{
    d_engine->run(*d_parts, out, cpis);
}

double scene_renderer::pulse_duration() const { return d_parts->duration; }

std::vector<target_truth> scene_renderer::truth(uint64_t cpi, double duration) const
{
    return d_parts->truths(cpi, duration);
}

} // namespace gr::gpuradar
