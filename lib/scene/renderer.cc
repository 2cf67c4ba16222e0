// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/renderer.h"

#include "core/checks.h"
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
    const double wavelength = speed_of_light / pulses.carrier_frequency;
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

// A target during one CPI.
struct lit_target {
    const target* seen;
    Eigen::RowVectorXcf mean_gains;
    Eigen::RowVectorXcf gains;
    random_stream random;
};

} // namespace

struct scene_renderer::parts {
    parts(const layout& stream, const waveform& pulse, const scene& described, const antenna& mount)
        : pulses(stream), shown(described), pointer(mount), clock(stream), beams(stream, described),
          converter(stream, described),
          echoes(shown.fmcw ? make_fmcw_echoes(stream, pulse, shown)
                            : make_pulsed_echoes(stream, pulse, shown.decimation)),
          duration(pulse.duration()), window(stream.cells, stream.channels)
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

    void draw_window(std::vector<lit_target>& targets, int64_t pulse, int row)
    {
        window.setZero();
        for (clutter_field& field : fields)
            field.add(row, clock.window_jitter(pulse), window);
        for (lit_target& lit : targets) {
            const int swerling = lit.seen->swerling;
            if (row == 0 || swerling == 2 || swerling == 4)
                lit.gains = lit.mean_gains * fluctuation(swerling, lit.random);
            echoes->add_target(*lit.seen, pulse, lit.gains, window);
        }
    }

    const layout pulses;
    const scene shown;
    const antenna pointer;
    const timing clock;
    const beam_pattern beams;
    front_end converter;
    std::unique_ptr<echo_model> echoes;
    const double duration; // s, of the pulse
    std::vector<clutter_field> fields;
    Eigen::MatrixXcf window;
};

scene_renderer::scene_renderer(const layout& pulses, const waveform& pulse, const scene& shown,
                               const antenna& pointing)
{
    check_scene(pulses, pulse, shown);
    d_parts = std::make_unique<parts>(pulses, pulse, shown, pointing);
}

scene_renderer::~scene_renderer() = default;

void scene_renderer::render(uint64_t cpi, const std::vector<void*>& channels)
{
    parts& radar = *d_parts;
    require(channels.size() == static_cast<size_t>(radar.pulses.channels),
            "there are {} channels to write, but the layout has {}", channels.size(),
            radar.pulses.channels);
    std::vector<lit_target> targets;
    for (const target_truth& present : truth(cpi))
        if (present.snr_db >= lowest_snr_db)
            targets.push_back(radar.light(present));
    for (size_t index = 0; index < radar.fields.size(); ++index)
        radar.fields[index].draw(*radar.echoes,
                                 {radar.shown.seed, cpi, random_use::clutter, index});

    random_stream noise(radar.shown.seed, cpi, random_use::noise, 0);
    for (int row = 0; row < radar.pulses.rows; ++row) {
        const uint64_t pulse = cpi * radar.pulses.rows + row;
        radar.draw_window(targets, static_cast<int64_t>(pulse), row);
        radar.converter.write(radar.window, pulse, row, noise, channels);
    }
}

double scene_renderer::pulse_duration() const { return d_parts->duration; }

std::vector<target_truth> scene_renderer::truth(uint64_t cpi, double duration) const
{
    const parts& radar = *d_parts;
    const double start = radar.pulses.time_s(cpi);
    const double middle = start + radar.pulses.time_s(1) / 2;
    const pointing looks = radar.pointer.at(radar.pulses, cpi);
    std::vector<target_truth> present;
    for (size_t index = 0; index < radar.shown.targets.size(); ++index) {
        const target& seen = radar.shown.targets[index];
        const double range = seen.range_m + seen.range_rate_mps * middle;
        if (start * (1 + 1e-12) < seen.start_time || range < 0.0)
            continue;
        present.push_back(
            {cpi, static_cast<int>(index), start, range,
             doppler_of(radar.pulses, seen.range_rate_mps), seen.range_rate_mps, seen.azimuth_deg,
             seen.elevation_deg,
             radar.boresight_snr_db(seen, range, duration) + radar.beams.gain_db(seen, looks)});
    }
    return present;
}

} // namespace gr::gpuradar
