// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/renderer.h"

#include "scene/clutter_field.h"
#include "scene/front_end.h"
#include "scene/interference.h"

#include <map>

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

} // namespace

// The planner and the engine of the CPIs that have one PRF.
struct scene_renderer::parts : planner {
    parts(const layout& entry, const std::vector<waveform>& sent, const scene& described,
          const antenna& mount)
        : pulses(entry), shown(described), clock(entry), beams(entry, described, mount),
          converter(entry, described), echoes(shown.fmcw ? make_fmcw_echoes(entry, sent[0], shown)
                                                         : make_pulsed_echoes(entry, sent, shown)),
          duration(sent[0].duration()), fields(sent.size()),
          others(entry, sent[0], described, converter.matched_noise_amplitude(), beams)
    {
        for (size_t index = 0; index < shown.clutters.size(); ++index)
            for (std::vector<clutter_field>& of_turn : fields)
                of_turn.emplace_back(pulses, shown, index, converter.matched_noise_amplitude(),
                                     beams, *echoes);
        for (size_t index = 0; index < shown.targets.size(); ++index)
            if (!shown.targets[index].rotor_rps.empty())
                blades.try_emplace(index, shown.targets[index],
                                   pulses.wave_speed / pulses.carrier_frequency,
                                   random_stream(shown.seed, 0, random_use::rotors, index));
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

    std::vector<target_truth> truths(uint64_t cpi, const std::vector<target>& all,
                                     double pulse_duration) const
    {
        const double start = pulses.time_s(cpi);
        const double middle = pulses.mid_time_s(cpi);
        const pointing looks = beams.looks(cpi);
        std::vector<target_truth> present;
        for (size_t index = 0; index < all.size(); ++index) {
            const target& seen = all[index];
            if (const double due = start * (1 + 1e-12);
                due < seen.start_time || due >= seen.end_time.value_or(INFINITY))
                continue;
            const sighting now = sighting_at(seen, middle);
            if (now.range_m < 0.0)
                continue;
            const auto [place, velocity, height] = location_at(seen, middle);
            present.push_back({cpi, static_cast<int>(index), start, now.range_m,
                               doppler_of(pulses, now.range_rate_mps), now.range_rate_mps,
                               now.azimuth_deg, now.elevation_deg,
                               boresight_snr_db(seen, now.range_m, pulse_duration) +
                                   beams.gain_db(offsets_of(now, looks)),
                               middle, place.real(), place.imag(), height, velocity.real(),
                               velocity.imag()});
        }
        return present;
    }

    // Adds a target to those of the CPI, unless it is faint even where the beam comes nearest.
    void light(const target_truth& truth)
    {
        const target& seen = shown.targets[truth.target];
        const echo_level level{boresight_snr_db(seen, truth.range_m, duration),
                               converter.matched_noise_amplitude(), pulses.rows};
        offsets nearest = offsets_of(sighting_at(seen, truth.mid_time_s), beams.looks(truth.cpi));
        const double swept = std::abs(beams.sweep_deg_s()) * pulses.cpi_duration_s() / 2;
        nearest.azimuth = std::max(std::abs(nearest.azimuth) - swept, 0.0);
        if (level.boresight_snr_db + beams.gain_db(nearest) < lowest_snr_db)
            return;
        const auto own = blades.find(truth.target);
        targets.emplace_back(seen, truth, level, beams,
                             own == blades.end() ? nullptr : &own->second, shown.seed);
    }

    void begin(uint64_t cpi, scene_plan& plan) override
    {
        next_pulse = cpi * pulses.rows;
        targets.clear();
        for (const target_truth& present : truths(cpi, shown.targets, duration))
            light(present);
        for (size_t turn = 0; turn < fields.size(); ++turn) {
            echoes->take_turn(turn);
            for (clutter_field& field : fields[turn])
                field.draw(cpi, pulses.mid_time_s(cpi), *echoes, plan);
        }
        others.begin(cpi);
    }

    // Silences the samples of a window during which any pulse is sent.
    void blank(int64_t pulse, scene_plan& plan) const
    {
        const double rate = pulses.sample_rate;
        const double late = pulses.system_delay - pulses.window_delay;
        const int64_t last = clock.pulse_before(pulse, late - pulses.cells / rate);
        for (int64_t sent = clock.pulse_before(pulse, late + duration); sent <= last; ++sent) {
            const double start = pulses.system_delay * rate - clock.window_lag(pulse, sent);
            const int first = samples_before(start, pulses.cells);
            const int end = samples_before(start + duration * rate, pulses.cells);
            if (first < end)
                plan.silences.push_back({plan.windows.size(), first, end - first});
        }
    }

    void add_window(scene_plan& plan) override
    {
        const auto pulse = static_cast<int64_t>(next_pulse++);
        const auto row = static_cast<int>(pulse % pulses.rows);
        const size_t first_echo = plan.echoes.size();
        const size_t first_mixture = plan.mixtures.size();
        for (const clutter_field& field : fields[row % fields.size()])
            field.add(row, clock.window_jitter(pulse), plan);
        for (lit_target& lit : targets) {
            lit.begin_window(row);
            echoes->add_target(lit, pulse, plan);
        }
        others.add_window(pulse, plan);
        if (shown.blanking)
            blank(pulse, plan);
        plan.windows.push_back({first_echo, plan.echoes.size(), first_mixture, plan.mixtures.size(),
                                plan.add_factor(converter.turn(pulse))});
    }

    const layout pulses;
    const scene shown;
    const timing clock;
    const beam_pattern beams;
    const front_end converter;
    std::unique_ptr<echo_model> echoes;
    const double duration; // s, of the pulse
    // For each waveform that pulses take in turn. They all draw the same scatterers.
    std::vector<std::vector<clutter_field>> fields;
    interference others;
    std::map<size_t, rotors> blades; // by target
    std::vector<lit_target> targets; // of the CPI that is being planned
    uint64_t next_pulse = 0;
    std::unique_ptr<engine::scene_engine> drawer;
};

scene_renderer::scene_renderer(const layout& pulses, const waveform& pulse, const scene& shown,
                               const antenna& pointing, engine::processor& where, int most_cpis)
{
    check_scene(pulses, pulse, shown);
    for (int index = 0; index < pulses.entries(); ++index) {
        auto entry =
            std::make_unique<parts>(entry_of(pulses, index), pulse.sent_in(index), shown, pointing);
        const front_end& converter = entry->converter;
        entry->drawer = make_engine(
            where, engine::scene_spec{entry->pulses, entry->echoes->shape(), converter.oscillator(),
                                      shown.seed, converter.noise_deviation(),
                                      pulses.round.empty() ? most_cpis : 1});
        d_entries.push_back(std::move(entry));
    }
}

scene_renderer::~scene_renderer() = default;

void scene_renderer::render(std::vector<std::byte*> out, const engine::batch& cpis)
{
    // CPIs of different PRFs have different shapes, so each goes to its own engine.
    const int together = d_entries.size() == 1 ? cpis.count : 1;
    for (int done = 0; done < cpis.count; done += together) {
        parts& entry = *d_entries[cpis.index(done) % d_entries.size()];
        engine::cube rows{{}, entry.pulses.item_size()};
        for (std::byte*& channel : out) {
            rows.channel.push_back(channel);
            channel += rows.pitch * entry.pulses.rows * together;
        }
        entry.drawer->run(entry, rows, {cpis.index(done), cpis.step, together});
    }
}

void scene_renderer::set_jammers(const std::vector<jammer>& jammers)
{
    for (const std::unique_ptr<parts>& entry : d_entries)
        entry->others.set_jammers(jammers);
}

double scene_renderer::pulse_duration() const { return d_entries[0]->duration; }

std::vector<target_truth> scene_renderer::truth(uint64_t cpi, const std::vector<target>& targets,
                                                double duration) const
{
    const parts& entry = *d_entries[cpi % d_entries.size()];
    return entry.truths(cpi, targets, duration * (entry.duration / pulse_duration()));
}

} // namespace gr::gpuradar
