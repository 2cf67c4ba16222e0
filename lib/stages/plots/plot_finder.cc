// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/plot_finder.h"

#include "detect/slow_rows.h"
#include "pipeline/bearings.h"
#include "stages/plots/clusters.h"
#include "stages/plots/interpolation.h"
#include "stages/plots/noise_gauge.h"
#include "stages/plots/sidelobes.h"

#include <cstring>
#include <optional>
#include <tuple>

namespace gr::gpuradar {

using namespace plots;

namespace {

template <typename Record>
std::tuple<int, int, int> place_of(const Record& record)
{
    return {record.channel, record.doppler_bin, record.range_cell};
}

} // namespace

struct plot_finder::parts {
    parts(const layout& detections, double resolve_db, bool reject_sidelobes)
        : map(detections), targets(map), clusters(map, resolve_db, targets), gauge(map, targets)
    {
        if (reject_sidelobes || targets.is_unfolded())
            sidelobes.emplace(map, targets, !reject_sidelobes);
    }

    const design::survey* survey_of(const detection& cell) const
    {
        const auto at = std::partition_point(surveys.begin(), surveys.end(), [&](const auto* made) {
            return place_of(*made) < place_of(cell);
        });
        const bool has_one = at != surveys.end() && place_of(**at) == place_of(cell);
        return has_one && cell.detector == detector_kind::cfar ? *at : nullptr;
    }

    plot measure(const peak& top, float noise)
    {
        const detection& cell = *top.cell;
        plot made{};
        made.doppler_bin = targets.doppler_bin(top, noise);
        made.doppler_hz = map.doppler_hz(made.doppler_bin);
        made.range_rate_mps = map.range_rate_mps(made.doppler_bin);
        made.range_cell = cell.range_cell + double{range_offset(cell)};
        if (!std::isnan(made.doppler_hz))
            made.range_cell -= targets.range().coupling() * made.doppler_hz;
        // The CPI's middle is half an interval after its middle pulse. A sweep's own is about
        // there.
        if (targets.is_unfolded() && map.range.fft_window.empty())
            made.range_cell +=
                design::walk_bands(map).walk(cell.doppler_bin) / (2 * map.pulses_per_cpi);
        made.range_m = map.range_m(made.range_cell);
        made.azimuth_deg = made.elevation_deg = NAN;
        made.power = cell.power;
        made.snr_db = 10 * std::log10(cell.power / noise);
        std::memcpy(made.ratios, cell.ratios, sizeof made.ratios);
        if (map.summed > 1)
            note_strongest_cell(made, static_cast<float>(cell.doppler_bin),
                                static_cast<float>(cell.range_cell));
        made.cells = top.cells;
        made.channel = cell.channel;
        made.detector = cell.detector;
        return made;
    }

    //! A beat of 0 Hz is an FMCW radar's own leakage, or its converter's offset. In a complex FFT
    //! it also lies in the last cells. With each sweep's mean taken out, its peak moves to cell 1.
    bool is_leakage(const detection& peak) const
    {
        const auto period = static_cast<int>(map.range.fft_window.size());
        return period > 4 && (peak.range_cell <= (peak.doppler_bin == 0 ? 1 : 0) ||
                              peak.range_cell >= period - 2);
    }

    //! Whether this is only the slope of a peak outside the cells or the rows that are searched.
    bool is_off_limits(const detection& peak) const
    {
        for (int side = 0; side < 4 && zones != nullptr; ++side) {
            const int step = 2 * (side % 2) - 1;
            if (peak.neighbours[side] > peak.power &&
                zones->covers(zones->active(cpi, peak.channel), peak.doppler_bin + side / 2 * step,
                              peak.range_cell + (1 - side / 2) * step))
                return true;
        }
        for (int side = 0; side < 2 && slowest_bin > 0 && map_of(peak) == 0; ++side)
            if (is_too_slow(peak.doppler_bin + 2 * side - 1, map.doppler.bins, slowest_bin) &&
                peak.neighbours[2 + side] > peak.power)
                return true;
        return (peak.range_cell == map.search_begin && peak.neighbours[0] > peak.power) ||
               (peak.range_cell == map.search_end - 1 && peak.neighbours[1] > peak.power);
    }

    void add_channel(const detection* cells, uint32_t count)
    {
        clusters.find(cells, count, peaks);
        for (peak& top : peaks)
            top.survey = survey_of(*top.cell);
        for (const detection& cell : hidden)
            if (cell.channel == cells->channel)
                peaks.push_back({&cell, 0, cell.power,
                                 cell.power / targets.doppler(0).noise_gain(cell.doppler_bin),
                                 0.0F});
        if (sidelobes)
            sidelobes->apply(peaks);
        peaks.erase(std::remove_if(peaks.begin(), peaks.end(),
                                   [](const peak& top) { return top.cells == 0; }),
                    peaks.end());
        gauge.consider(peaks);
        for (size_t index = 0; index < peaks.size(); ++index)
            if (!is_leakage(*peaks[index].cell) && !is_off_limits(*peaks[index].cell))
                found.push_back(measure(peaks[index], gauge.noise(peaks[index], index)));
    }

    const layout map;
    spread targets;
    cluster_finder clusters;
    noise_gauge gauge;
    std::optional<sidelobe_filter> sidelobes;
    int slowest_bin = 0;
    const zone_map* zones = nullptr;
    uint64_t cpi = 0;
    std::vector<const design::survey*> surveys; // in report order
    std::vector<detection> hidden;              // peaks of no cells, which only explain others
    std::vector<peak> peaks;
    std::vector<plot> found;
};

plot_finder::plot_finder(const layout& detections, double resolve_db, bool reject_sidelobes)
    : d_parts(std::make_unique<parts>(detections, resolve_db, reject_sidelobes))
{
}

plot_finder::~plot_finder() = default;

float plot_finder::coupling() const
{
    return static_cast<float>(d_parts->targets.range().coupling());
}

void plot_finder::heed(const zone_map& zones, uint64_t cpi)
{
    d_parts->zones = &zones;
    d_parts->cpi = cpi;
}

const std::vector<plot>& plot_finder::find(const detection* detections, size_t count,
                                           const design::survey* surveys, size_t survey_count,
                                           int slowest_bin)
{
    d_parts->slowest_bin = slowest_bin;
    std::vector<const design::survey*>& sorted = d_parts->surveys;
    sorted.clear();
    std::vector<detection>& hidden = d_parts->hidden;
    hidden.clear();
    std::for_each_n(surveys, survey_count, [&](const design::survey& made) {
        if (made.is_hidden_peak())
            hidden.push_back(made.as_detection());
        else
            sorted.push_back(&made);
    });
    // Lanes that share the range may each have found the same one.
    std::stable_sort(hidden.begin(), hidden.end(), [](const auto& one, const auto& other) {
        return place_of(one) < place_of(other);
    });
    hidden.erase(std::unique(hidden.begin(), hidden.end(),
                             [](const auto& one, const auto& other) {
                                 return place_of(one) == place_of(other);
                             }),
                 hidden.end());
    std::sort(sorted.begin(), sorted.end(),
              [](const auto* one, const auto* other) { return place_of(*one) < place_of(*other); });

    std::vector<plot>& found = d_parts->found;
    found.clear();
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && detections[end].channel == detections[begin].channel)
            ++end;
        d_parts->add_channel(detections + begin, static_cast<uint32_t>(end - begin));
    }
    const auto order = [](const plot& made) {
        const double bin = std::isnan(made.doppler_bin) ? 0.0 : made.doppler_bin;
        return std::make_tuple(made.channel, made.range_cell, bin, made.power);
    };
    std::sort(found.begin(), found.end(),
              [&](const plot& one, const plot& other) { return order(one) < order(other); });
    return found;
}

} // namespace gr::gpuradar
