// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/waveform.h>

#include "core/checks.h"
#include "dsp/fourier.h"
#include "dsp/windows.h"

#include <algorithm>
#include <map>

namespace gr::gpuradar {

namespace {

using design::phasor;
using design::two_pi;

constexpr double rate_tolerance = 1e-9; // rates that were rounded to double still match

// By stationary phase: the sweep lingers at each frequency in proportion to the taper there.
// Frequencies are fractions of the bandwidth and times of the duration, both from −½ to ½.
class tapered_sweep
{
public:
    explicit tapered_sweep(double sidelobe_db) : d_taper(design::taylor_coefficients(sidelobe_db))
    {
    }

    //! The phase at \p time, in cycles per unit of time-bandwidth product.
    double cycles(double time) const
    {
        const double frequency = frequency_at(time);
        double sum = frequency * time - frequency * frequency / 2;
        for (size_t m = 1; m <= d_taper.size(); ++m) {
            const double rate = two_pi * m;
            sum += 2 * d_taper[m - 1] * (std::cos(rate * frequency) - 1) / (rate * rate);
        }
        return sum;
    }

private:
    double frequency_at(double time) const
    {
        // Bisection. The phase is stationary in the frequency, so 30 bits give it in full.
        double frequency = 0.0;
        for (int bit = 2; bit < 32; ++bit)
            frequency += std::ldexp(time_at(frequency) < time ? 1.0 : -1.0, -bit);
        return frequency;
    }

    double time_at(double frequency) const
    {
        double time = frequency;
        for (size_t m = 1; m <= d_taper.size(); ++m)
            time += d_taper[m - 1] * std::sin(two_pi * m * frequency) / (M_PI * m);
        return time;
    }

    real_taps d_taper;
};

// The fraction of the sample rate that holds 99% of the energy.
double occupied_fraction(const complex_taps& samples)
{
    const size_t size = design::power_of_two_from(4 * samples.size());
    const complex_taps bins = design::spectrum(samples, size);
    const double total = design::energy(bins);
    double below = 0.0;
    size_t occupied = 0;
    for (size_t k = 0; k < size; ++k) {
        const double before = below;
        below += std::norm(bins[(k + size / 2) % size]) / total;
        occupied += below > 0.005 && before < 0.995 ? 1 : 0;
    }
    return static_cast<double>(occupied) / size;
}

} // namespace

waveform::waveform(std::string kind, double duration, complex_taps chips)
    : d_kind(std::move(kind)), d_duration(check_positive("duration", duration)),
      d_bandwidth(chips.size() / duration), d_values(std::move(chips))
{
}

waveform waveform::lfm(double duration, double bandwidth)
{
    waveform made("lfm", duration, {});
    made.d_bandwidth = check_finite("bandwidth", bandwidth);
    require(bandwidth != 0.0, "bandwidth is 0, but a chirp needs one; a plain pulse is \"rect\"");
    return made;
}

waveform waveform::nlfm(double duration, double bandwidth, double sidelobe_db)
{
    waveform made = lfm(duration, bandwidth);
    made.d_kind = "nlfm";
    made.d_sidelobe_db = check_range("sidelobe_db", sidelobe_db, 13, 100);
    return made;
}

waveform waveform::in_turn(const std::vector<waveform>& entries, const std::string& each)
{
    const bool by_pulse = check_choice("each", each, {"cpi", "pulse"}) == 1;
    check_range("the number of waveforms", entries.size(), 1, limits::prfs);
    for (const waveform& one : entries) {
        require(one.entries() == 1, "an entry takes turns itself, but must be one waveform");
        require(!by_pulse || one.duration() == entries[0].duration(),
                "the waveforms last {:g} and {:g} s, but by pulse they share one map, and so one "
                "duration; let them take turns by CPI",
                entries[0].duration(), one.duration());
    }
    waveform made = entries[0];
    if (entries.size() > 1) {
        made.d_entries = entries;
        made.d_by_pulse = by_pulse;
    }
    return made;
}

std::vector<waveform> waveform::sent_in(uint64_t cpi) const
{
    return d_by_pulse ? d_entries : std::vector{entry(cpi)};
}

void waveform::check_turns(const layout& pulses) const
{
    require(!d_by_pulse || pulses.pulses_per_cpi % entries() == 0,
            "{} waveforms take turns by pulse, but their number must divide pulses_per_cpi, which "
            "is {}",
            entries(), pulses.pulses_per_cpi);
    require(d_by_pulse || entries() == 1 || entries() == pulses.entries(),
            "{} waveforms take turns by CPI, but the layout has {} entries; give its in_turn() a "
            "PRF for each",
            entries(), pulses.entries());
}

waveform waveform::barker(double duration, int chips)
{
    static const std::map<int, std::string_view> codes{
        {2, "+-"},      {3, "++-"},          {4, "++-+"},          {5, "+++-+"},
        {7, "+++--+-"}, {11, "+++---+--+-"}, {13, "+++++--++-+-+"}};
    require(codes.count(chips) == 1,
            "chips is {}, but a Barker code must have 2, 3, 4, 5, 7, 11 or 13", chips);
    complex_taps values;
    for (const char sign : codes.at(chips))
        values.emplace_back(sign == '+' ? 1.0 : -1.0);
    return {"barker", duration, values};
}

waveform waveform::frank(double duration, int chips)
{
    const auto side = std::lround(std::sqrt(check_range("chips", chips, 1, limits::chips)));
    require(side * side == chips, "chips is {}, but a Frank code must have a square, such as {}",
            chips, side * side);
    complex_taps values;
    for (int group = 0; group < side; ++group)
        for (int step = 0; step < side; ++step)
            values.push_back(phasor(static_cast<double>(group * step) / side));
    return {"frank", duration, values};
}

waveform waveform::p4(double duration, int chips)
{
    complex_taps values(check_range("chips", chips, 1, limits::chips));
    for (int chip = 0; chip < chips; ++chip)
        values[chip] = phasor(0.5 * chip * (chip - chips) / chips);
    return {"p4", duration, values};
}

waveform waveform::rect(double duration) { return {"rect", duration, {1.0}}; }

waveform waveform::measured(const complex_taps& samples, double sample_rate)
{
    check_taps("the replica", samples);
    waveform made("file", samples.size() / check_positive("sample_rate", sample_rate), samples);
    made.d_bandwidth = occupied_fraction(samples) * sample_rate;
    return made;
}

complex_taps waveform::samples(double sample_rate) const
{
    const double exact = d_duration * check_positive("sample_rate", sample_rate);
    if (d_kind == "file") {
        require(std::abs(exact / d_values.size() - 1) <= rate_tolerance,
                "the replica's sample_rate is {:g} Hz, but must be the receiver's after any "
                "decimation, which is {:g} Hz",
                d_values.size() / d_duration, sample_rate);
        return d_values;
    }
    require(exact >= 0.5 && exact <= limits::cells,
            "duration is {:g} s, which is {:g} samples at {:g} Hz, but must be from 1 to {}",
            d_duration, exact, sample_rate, limits::cells);
    require(std::abs(d_bandwidth) <= sample_rate * (1 + rate_tolerance),
            "{} is {:g} Hz, but must be at most the sample_rate after any decimation, {:g} Hz",
            d_values.empty()   ? "bandwidth"
            : d_kind == "rect" ? "1 / duration"
                               : "chips / duration",
            d_bandwidth, sample_rate);

    const auto length = static_cast<size_t>(std::llround(exact));
    const tapered_sweep sweep(d_kind == "nlfm" ? d_sidelobe_db : 35.0);
    const bool linear = d_kind == "lfm";
    complex_taps made(length);
    for (size_t m = 0; m < length; ++m) {
        const double time = (m - (length - 1) / 2.0) / exact;
        if (d_values.empty())
            made[m] =
                phasor(d_bandwidth * d_duration * (linear ? time * time / 2 : sweep.cycles(time)));
        else
            made[m] = d_values[(2 * m + 1) * d_values.size() / (2 * length)];
    }
    return made;
}

double waveform::ddc_lag(double sample_rate, int decimation) const
{
    if (d_kind == "file")
        return 0.0;
    const double sent = std::round(d_duration * (sample_rate * decimation));
    const double expected = std::round(d_duration * sample_rate);
    return ((sent - 1) / decimation - (expected - 1)) / 2 / sample_rate;
}

std::string waveform::usual_window() const
{
    return d_kind == "lfm" || d_kind == "file" ? "hamming" : "rect";
}

complex_taps waveform::radio_samples(double sample_rate, double if_frequency) const
{
    const double length = d_duration * check_positive("sample_rate", sample_rate);
    const double factor =
        d_kind == "file" ? std::max(std::round(length / d_values.size()), 1.0) : 1;
    complex_taps made = samples(sample_rate / factor);
    if (factor > 1) {
        check_range("the replica's samples at that rate", length, 1, limits::cells);
        made = design::interpolate(made, static_cast<size_t>(factor));
    }
    const double step = check_finite("if_frequency", if_frequency) / sample_rate;
    for (size_t m = 0; m < made.size(); ++m)
        made[m] *= phasor(step * m);
    return made;
}

} // namespace gr::gpuradar
