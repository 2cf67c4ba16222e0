// SPDX-License-Identifier: GPL-3.0-or-later
#include "air.h"

#include <array>
#include <sstream>

namespace mock {

namespace {

constexpr double speed_of_light = 299792458.0;

double amplitude_of(double decibels) { return std::pow(10, decibels / 20); }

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

void air::transmit(int64_t tick, const std::vector<sample>& samples)
{
    if (d_echoes.empty())
        d_first_tick = std::max(d_first_tick, tick - half_filter);
    for (const path& way : d_paths)
        add_echo(way, tick, samples);
}

void air::add_echo(const path& way, int64_t tick, const std::vector<sample>& samples)
{
    const auto flight = [&](int64_t at) {
        return 2 * (way.range + way.range_rate * static_cast<double>(at) / rate) / speed_of_light;
    };
    const double delay = d_delay + flight(tick) * rate;
    const auto taps = delay_filter(delay - std::floor(delay));
    const int64_t first = tick + std::llround(std::floor(delay)) - half_filter - d_first_tick;
    const auto count = static_cast<int64_t>(samples.size());
    d_echoes.resize(std::max<int64_t>(d_echoes.size(), first + count + taps.size()));

    for (int64_t n = 0; n < count; ++n) {
        if (samples[n] == sample{})
            continue;
        const double turns = (tx_frequency - rx_frequency) * (tick + n + delay) / rate -
                             tx_frequency * flight(tick + n);
        const sample echo = samples[n] * sample(std::polar(way.amplitude, 2 * M_PI * turns));
        for (int64_t k = std::max<int64_t>(-first - n, 0); k < int64_t{taps.size()}; ++k)
            d_echoes[first + n + k] += echo * taps[k];
    }
}

std::vector<std::vector<sample>> air::receive(int64_t tick, size_t count,
                                              const std::vector<size_t>& channels)
{
    std::vector<std::vector<sample>> heard;
    const int64_t first = tick - d_first_tick;
    const auto held = static_cast<int64_t>(d_echoes.size());
    for (const size_t channel : channels) {
        const sample gain(std::polar(amplitude_of(entry(d_gains_db, channel)),
                                     entry(d_phases_deg, channel) * M_PI / 180));
        int64_t index = first;
        for (sample& value : heard.emplace_back(count)) {
            const sample echo = index >= 0 && index < held ? d_echoes[index] : sample{};
            value = gain * (echo + sample{d_noise(d_random), d_noise(d_random)});
            ++index;
        }
    }
    const int64_t past = std::max<int64_t>(first + static_cast<int64_t>(count), 0);
    d_echoes.erase(d_echoes.begin(), d_echoes.begin() + std::min(past, held));
    d_first_tick += past;
    return heard;
}

} // namespace mock
