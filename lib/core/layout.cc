// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/layout.h>

#include "core/checks.h"
#include "core/records.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace gr::gpuradar {

namespace {

const std::vector<std::string_view>& type_names()
{
    static const std::vector<std::string_view> names{"complex64", "float32", "int16",
                                                     "complex_int16", "mask"};
    return names;
}

constexpr std::array kind_names{"pulses", "range profiles", "maps",  "detections",
                                "plots",  "targets",        "tracks"};

} // namespace

layout layout::pulses(double sample_rate, double prf, int pulses_per_cpi, int samples_per_pulse,
                      int channels, double carrier_frequency, double window_delay,
                      const std::string& type, bool gated, double system_delay)
{
    layout made;
    made.type = static_cast<sample_type>(
        check_choice("type", type, {type_names().begin(), type_names().end() - 1}));
    made.channels = made.searched = channels;
    made.rows = made.pulses_per_cpi = pulses_per_cpi;
    made.cells = check_range("samples_per_pulse", samples_per_pulse, 1, limits::cells);
    made.sample_rate = sample_rate;
    made.carrier_frequency = carrier_frequency;
    made.prf = prf;
    made.window_delay = window_delay;
    made.system_delay = system_delay;
    made.gated = gated;
    made.range_start = speed_of_light / 2 * (window_delay - system_delay);
    made.range_step = speed_of_light / 2 / sample_rate;
    made.validate();
    require(samples_per_pulse <= sample_rate / prf * (1 + 1e-9),
            "samples_per_pulse is {}, but must be at most sample_rate / prf, which is {:.1f}",
            samples_per_pulse, sample_rate / prf);
    return made;
}

layout layout::as_profiles() const
{
    layout made = *this;
    made.kind = stream_kind::profiles;
    return made;
}

layout layout::as_map(const std::string& type) const
{
    layout made = *this;
    made.kind = stream_kind::map;
    made.type = static_cast<sample_type>(check_choice("type", type, {"complex64", "float32"}));
    made.doppler = {};
    made.doppler.bins = rows;
    made.doppler.first_bin = -(rows / 2);
    return made;
}

layout layout::first_channels(int count) const
{
    layout made = *this;
    made.channels = check_range("count", count, 1, channels);
    made.searched = std::min(searched, count);
    if (!beam_angles_deg.empty())
        made.beam_angles_deg.resize(count);
    return made;
}

layout layout::searching(int count) const
{
    layout made = *this;
    made.searched = check_range("count", count, 1, channels);
    return made;
}

layout layout::searching_ranges(double min_range_m, double max_range_m) const
{
    const auto cell = [](double at) {
        return static_cast<int>(std::clamp<double>(at, 0, limits::cells));
    };
    require(min_range_m <= max_range_m, "min_range_m is {}, but must be at most max_range_m, {}",
            min_range_m, max_range_m);
    layout made = *this;
    made.search_begin = cell(std::ceil((min_range_m - range_start) / range_step - 1e-9));
    made.search_end = cell(std::floor((max_range_m - range_start) / range_step + 1e-9) + 1);
    return made;
}

layout layout::ignoring(const std::vector<zone>& zones) const
{
    check_range("the number of zones", zones.size(), 0, limits::zones);
    const auto check = [](std::string_view name, const zone::span& span, bool rises) {
        if (span)
            require(std::isfinite((*span)[1] - (*span)[0]) && (!rises || (*span)[0] <= (*span)[1]),
                    "a zone's {} is [{}, {}], but must go from a lower value to a higher one", name,
                    (*span)[0], (*span)[1]);
    };
    for (const zone& each : zones) {
        check("range_m", each.range_m, true);
        check("doppler_hz", each.doppler_hz, true);
        check("azimuth_deg", each.azimuth_deg, false);
    }
    layout made = *this;
    made.ignored = zones;
    return made;
}

layout layout::in_frames(double seconds) const
{
    layout made = *this;
    made.frame_period = check_range("frame_period", seconds, 0.0, 1 / limits::least_rate);
    require(seconds == 0 || round.empty(), "frame_period is {} s, but several PRFs have no pause",
            seconds);
    require(seconds == 0 || seconds >= cpi_duration_s() * (1 - 1e-9),
            "frame_period is {} s, but must be at least the {:g} s that a CPI takes", seconds,
            cpi_duration_s());
    return made;
}

layout layout::at_wave_speed(double metres_per_second) const
{
    layout made = *this;
    made.wave_speed = check_range("wave_speed", metres_per_second, 1.0, 3e8);
    made.range_start *= made.wave_speed / wave_speed;
    made.range_step *= made.wave_speed / wave_speed;
    return made;
}

layout layout::retuned(const std::vector<std::pair<uint64_t, double>>& carriers) const
{
    layout made = *this;
    made.retunes = carriers;
    for (const auto& [cpi, hertz] : carriers)
        check_range("a carrier", hertz, 0.0, limits::frequency);
    std::sort(made.retunes.begin(), made.retunes.end());
    return made;
}

layout layout::in_turn(const std::vector<double>& prfs, const std::vector<int>& samples_per_pulse,
                       const std::vector<double>& carriers) const
{
    require(carriers.empty() || carriers.size() == prfs.size(),
            "carriers has {} values, but must have one for each of the {} PRFs", carriers.size(),
            prfs.size());
    check_range("the length of prf", prfs.size(), 1, limits::prfs);
    require(samples_per_pulse.empty() || samples_per_pulse.size() == prfs.size(),
            "samples_per_pulse has {} values, but must have one for each of the {} PRFs",
            samples_per_pulse.size(), prfs.size());
    require(kind == stream_kind::pulses && share.cpi_step == 1 && share.whole_cells == 0 &&
                (frame_period == 0 || prfs.size() == 1),
            "several PRFs need whole pulses, with no pause between CPIs");
    layout made = *this;
    made.round.clear();
    for (size_t i = 0; i < prfs.size(); ++i) {
        const int samples = samples_per_pulse.empty() ? cells : samples_per_pulse[i];
        pulses(sample_rate, prfs[i], pulses_per_cpi, samples, channels); // for its refusals
        made.round.push_back({prfs[i], samples,
                              carriers.empty()
                                  ? 0.0
                                  : check_range("a carrier", carriers[i], 1.0, limits::frequency)});
    }
    if (!carriers.empty())
        made.carrier_frequency = carriers[0];
    made.prf = made.round[0].prf;
    made.cells = made.round[0].samples;
    if (prfs.size() == 1)
        made.round.clear();
    return made;
}

layout layout::cpi_share(int index, int count) const
{
    layout made = *this;
    made.share.cpi_step = check_range("count", count, 1, limits::channels);
    made.share.cpi_first = check_range("index", index, 0, count - 1);
    made.prf = prf_at(index);
    if (!round.empty() && round[0].carrier > 0)
        made.carrier_frequency = carrier_at(index);
    if (!round.empty() && kind == stream_kind::pulses && range.ddc.empty() &&
        share.whole_cells == 0)
        made.cells = samples_at(index);
    return made;
}

layout layout::range_share(int begin, int end, int own_begin, int own_end) const
{
    layout made = *this;
    if (share.whole_cells == 0)
        made.share.whole_cells = cells;
    made.share.first_cell += check_range("begin", begin, 0, cells - 1);
    made.cells = check_range("end", end, begin + 1, cells) - begin;
    made.share.own_begin = check_range("own_begin", own_begin, 0, limits::cells - 1);
    made.share.own_end = check_range("own_end", own_end, own_begin + 1, limits::cells);
    return made;
}

size_t layout::sample_size() const
{
    constexpr std::array<size_t, 5> sizes{8, 4, 2, 4, 1};
    return sizes.at(static_cast<size_t>(type));
}

size_t layout::item_size() const
{
    if (!is_report())
        return cells * sample_size();
    // Whole pages, or a stock block's ring would be rounded up to hundreds of reports.
    constexpr size_t page = 4096;
    const size_t record = record_kind_of(kind).size;
    return (sizeof(report_header) + capacity * record + page - 1) / page * page;
}

double layout::range_m(double cell, uint64_t cpi) const
{
    return range_m(cell) + (round.empty() ? 0.0 : round[cpi % round.size()].range_shift);
}

double layout::doppler_hz(double bin) const
{
    return doppler.bins > 0 ? bin * prf / doppler.bins : 0.0;
}

double layout::doppler_hz(double bin, uint64_t cpi) const
{
    return doppler.bins > 0 ? bin * prf_at(cpi) / doppler.bins : 0.0;
}

double layout::range_rate_mps(double bin) const
{
    if (carrier_frequency == 0.0)
        return std::numeric_limits<double>::quiet_NaN();
    return 0.0 - doppler_hz(bin) * wave_speed / carrier_frequency / 2; // never −0
}

double layout::range_rate_mps(double bin, uint64_t cpi) const
{
    const double carrier = carrier_at(cpi);
    return carrier == 0.0 ? NAN : 0.0 - doppler_hz(bin, cpi) * wave_speed / carrier / 2;
}

double layout::carrier_at(uint64_t cpi) const
{
    if (!round.empty() && round[0].carrier > 0)
        return round[cpi % round.size()].carrier;
    const auto later = std::partition_point(retunes.begin(), retunes.end(),
                                            [cpi](const auto& each) { return each.first <= cpi; });
    return later == retunes.begin() ? carrier_frequency : std::prev(later)->second;
}

int layout::samples_at(uint64_t cpi) const
{
    if (!round.empty())
        return round[cpi % round.size()].samples;
    return share.whole_cells > 0 ? share.whole_cells : cells;
}

double layout::time_s(uint64_t cpi) const
{
    if (!round.empty()) {
        double whole = 0, part = 0;
        const size_t place = cpi % round.size();
        for (size_t i = 0; i < round.size(); ++i) {
            part = i == place ? whole : part;
            whole += pulses_per_cpi / round[i].prf;
        }
        const uint64_t rounds = cpi / round.size();
        return static_cast<double>(rounds) * whole + part;
    }
    const auto count = static_cast<double>(cpi);
    return frame_period > 0 ? count * frame_period : count * pulses_per_cpi / prf;
}

double layout::span_s(uint64_t cpi) const
{
    return (integrated - 1) * time_s(entries()) + cpi_duration_s(cpi);
}

int layout::cpi_stride() const
{
    return share.cpi_step * (has_one_prf() && kind <= stream_kind::plots ? integrated : 1);
}

uint64_t layout::hash() const
{
    uint64_t sum = 0xcbf29ce484222325; // FNV-1a: the same on every machine
    const auto add = [&sum](double value) {
        std::array<unsigned char, sizeof value> bytes{};
        std::memcpy(bytes.data(), &value, sizeof value);
        for (const unsigned char byte : bytes)
            sum = (sum ^ byte) * 0x100000001b3;
    };
    // A block may read only some of its neighbour's channels, and a stock block between them may
    // change the type, which GNU Radio checks by size.
    for (const int count : {static_cast<int>(kind), rows, cells, pulses_per_cpi, share.cpi_first,
                            share.cpi_step, share.first_cell})
        add(count);
    for (const double axis : {sample_rate, carrier_frequency, prf, range_start, range_step})
        add(axis);
    if (doppler.bins > 0) {
        add(doppler.bins);
        add(doppler.first_bin);
    }
    if (integrated > 1)
        add(integrated);
    if (frame_period > 0)
        add(frame_period);
    for (const round_entry& each : round)
        add(each.prf);
    return sum;
}

std::string layout::describe() const
{
    return fmt::format("{} of {} × {} × {} {}", kind_names.at(static_cast<size_t>(kind)), channels,
                       rows, cells, type_names().at(static_cast<size_t>(type)));
}

void layout::validate() const
{
    check_range("channels", channels, 1, limits::channels);
    check_range("pulses_per_cpi", pulses_per_cpi, 1, limits::rows);
    check_range("rows", rows, 1, limits::rows);
    check_range("cells", cells, 1, limits::cells);
    check_range("searched", searched, 1, channels);
    check_range("channels × rows × cells", int64_t{channels} * rows * cells, 1,
                limits::cpi_samples);
    check_range("sample_rate", sample_rate, limits::least_rate, limits::most_rate);
    check_range("prf", prf, limits::least_rate, limits::most_rate);
    check_range("carrier_frequency", carrier_frequency, 0.0, limits::frequency);
    check_range("window_delay", window_delay, 0.0, limits::delay);
    check_range("system_delay", system_delay, -limits::delay, limits::delay);
    check_range("cpi_step", share.cpi_step, 1, limits::channels);
    check_range("cpi_first", share.cpi_first, 0, share.cpi_step - 1);
    if (is_report())
        check_range("capacity", capacity, 1, limits::report_records);
}

} // namespace gr::gpuradar
