// SPDX-License-Identifier: GPL-3.0-or-later
#include "air.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace mock {

namespace {

constexpr double speed_of_light = 299792458.0;

double amplitude_of(double decibels) { return std::pow(10, decibels / 20); }

sample turned(double turns) { return sample(std::polar(1.0, 2 * M_PI * std::fmod(turns, 1.0))); }

//! A setting such as "1/2/3". A device address keeps commas for itself.
std::vector<double> numbers(const uhd::device_addr_t& settings, const std::string& key)
{
    std::istringstream text(settings.get(key, ""));
    std::vector<double> found;
    for (std::string word; std::getline(text, word, '/');)
        found.push_back(std::stod(word));
    return found;
}

double entry(const std::vector<double>& list, size_t index)
{
    return index < list.size() ? list[index] : 0;
}

//! A Blackman-windowed sinc, which delays by its half length and \p fraction.
std::array<float, 2 * air::half_filter + 1> delay_filter(double fraction)
{
    std::array<float, 2 * air::half_filter + 1> taps{};
    for (size_t i = 0; i < taps.size(); ++i) {
        const double x = M_PI * (static_cast<double>(i) - air::half_filter - fraction);
        const double turn = x / (air::half_filter + 1);
        const double window = 0.42 + 0.5 * std::cos(turn) + 0.08 * std::cos(2 * turn);
        taps[i] = static_cast<float>(x == 0 ? 1 : window * std::sin(x) / x);
    }
    return taps;
}

} // namespace

air::air(const uhd::device_addr_t& settings)
    : d_delay(settings.cast("delay", 0.0)), d_paths{{0, 0,
                                                     amplitude_of(
                                                         settings.cast("leakage_db", -20.0))}},
      d_gains_db(numbers(settings, "gains_db")), d_phases_deg(numbers(settings, "phases_deg")),
      d_noise(0, static_cast<float>(amplitude_of(settings.cast("noise_db", -60.0)) * M_SQRT1_2)),
      d_random(settings.cast("seed", 1U))
{
    const auto rates = numbers(settings, "range_rates");
    const auto levels = numbers(settings, "echoes_db");
    size_t target = 0;
    for (const double range : numbers(settings, "ranges")) {
        d_paths.push_back({range, entry(rates, target), amplitude_of(entry(levels, target))});
        ++target;
    }
}

void air::transmit(double time, const std::vector<sample>& samples)
{
    for (size_t n = 0; n < samples.size(); ++n) {
        if (samples[n] == sample{})
            continue;
        const double at = time + static_cast<double>(n);
        const tuning tuned = transmitter.at(at + held_samples);
        if (n == 0 || samples[n - 1] == sample{})
            d_pulses.push_back({at, tuned.synthesiser, {}});
        d_pulses.back().samples.push_back(samples[n] *
                                          turned(tuned.digital * (at - tuned.started) / rate));
    }
}

double air::flight(const path& way, double time) const
{
    return 2 * (way.range + way.range_rate * time / rate) / speed_of_light;
}

bool air::add_echo(const path& way, const pulse& sent, double time, std::vector<sample>& to) const
{
    const double delay = d_delay + flight(way, sent.time) * rate;
    const double place = sent.time - time + delay;
    const int64_t first = std::llround(std::floor(place)) - half_filter;
    const auto count = static_cast<int64_t>(sent.samples.size());
    const auto room = static_cast<int64_t>(to.size());
    constexpr int64_t length = 2 * half_filter + 1;
    if (first + count + length <= 0)
        return false;
    if (first >= room)
        return true;

    const tuning hearing = receiver.at(sent.time + delay + held_samples);
    if (std::abs(sent.synthesiser - hearing.synthesiser) > 20e6 + rate)
        return true;
    const auto taps = delay_filter(place - std::floor(place));
    for (int64_t n = std::max<int64_t>(-first - length, 0); n < std::min(count, room - first);
         ++n) {
        const double at = sent.time + static_cast<double>(n);
        // The digital oscillator's share of the Doppler is in the samples' own delay.
        const double turns = (sent.synthesiser - hearing.synthesiser) * (at + delay) / rate -
                             hearing.digital * (at + delay - hearing.started) / rate -
                             sent.synthesiser * flight(way, at);
        const sample echo = sent.samples[n] * turned(turns) * static_cast<float>(way.amplitude);
        for (int64_t k = std::max<int64_t>(-first - n, 0); k < std::min(length, room - first - n);
             ++k)
            to[first + n + k] += echo * taps[k];
    }
    return true;
}

std::vector<std::vector<sample>> air::receive(double time, size_t count,
                                              const std::vector<size_t>& channels)
{
    std::vector<sample> echoes(count);
    for (timed_tuning* side : {&transmitter, &receiver})
        side->settle(time - rate / 100);
    const auto add_or_forget = [&](const pulse& sent) {
        bool over = true;
        for (const path& way : d_paths)
            over = !add_echo(way, sent, time, echoes) && over;
        return over;
    };
    d_pulses.erase(std::remove_if(d_pulses.begin(), d_pulses.end(), add_or_forget), d_pulses.end());

    std::vector<std::vector<sample>> heard;
    for (const size_t channel : channels) {
        const sample gain(std::polar(amplitude_of(entry(d_gains_db, channel)),
                                     entry(d_phases_deg, channel) * M_PI / 180));
        for (sample& value : heard.emplace_back(echoes))
            value = gain * (value + sample{d_noise(d_random), d_noise(d_random)});
    }
    return heard;
}

} // namespace mock
