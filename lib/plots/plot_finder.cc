// SPDX-License-Identifier: GPL-3.0-or-later
#include "plots/plot_finder.h"

#include "design/fourier.h"
#include "plots/clusters.h"
#include "plots/interpolation.h"
#include "plots/sidelobes.h"

#include <cstring>
#include <optional>
#include <tuple>

namespace gr::gpuradar {

using namespace plots;

namespace {

std::array<doppler_response, 2> doppler_responses(const layout& map)
{
    const int finest =
        std::max({map.pulses_per_cpi, map.doppler.bins, map.clutter_map_doppler.bins});
    const auto points = static_cast<int>(design::power_of_two_from(size_t{8} * finest));
    return {{{map.doppler, points}, {map.clutter_map_doppler, points}}};
}

float lobe_drop(const doppler_response& doppler)
{
    return doppler.neighbour_gain() > 0 ? drop(1.0F, doppler.neighbour_gain()) : 0.0F;
}

} // namespace

struct plot_finder::parts {
    parts(const layout& detections, double resolve_db, bool reject_sidelobes)
        : map(detections),
          doppler(doppler_responses(map)), lobe_drops{lobe_drop(doppler[0]), lobe_drop(doppler[1])},
          clusters(map, resolve_db, lobe_drops)
    {
        if (reject_sidelobes)
            sidelobes.emplace(map, doppler);
    }

    double doppler_bin(const detection& cell) const
    {
        const float apparent = doppler_offset(cell, lobe_drops[map_of(cell)]);
        const double bin = cell.doppler_bin +
                           double{doppler[map_of(cell)].true_offset(cell.doppler_bin, apparent)};
        const int bins = map.doppler.bins;
        return 2 * bin < -bins ? bin + bins : 2 * bin >= bins ? bin - bins : bin;
    }

    plot measure(const peak& top) const
    {
        const detection& cell = *top.cell;
        plot made{};
        made.range_cell = cell.range_cell + double{range_offset(cell)};
        made.doppler_bin = doppler_bin(cell);
        made.range_m = map.range_m(made.range_cell);
        made.doppler_hz = map.doppler_hz(made.doppler_bin);
        made.range_rate_mps = map.range_rate_mps(made.doppler_bin);
        made.azimuth_deg = made.elevation_deg = NAN;
        made.power = cell.power;
        made.snr_db = 10 * std::log10(cell.power / cell.noise);
        std::memcpy(made.ratios, cell.ratios, sizeof made.ratios);
        made.cells = top.cells;
        made.channel = cell.channel;
        made.detector = cell.detector;
        return made;
    }

    void add_channel(const detection* cells, uint32_t count)
    {
        clusters.find(cells, count, peaks);
        if (sidelobes)
            sidelobes->apply(peaks);
        for (const peak& top : peaks)
            found.push_back(measure(top));
    }

    const layout map;
    const std::array<doppler_response, 2> doppler;
    const std::array<float, 2> lobe_drops;
    cluster_finder clusters;
    std::optional<sidelobe_filter> sidelobes;
    std::vector<peak> peaks;
    std::vector<plot> found;
};

plot_finder::plot_finder(const layout& detections, double resolve_db, bool reject_sidelobes)
    : d_parts(std::make_unique<parts>(detections, resolve_db, reject_sidelobes))
{
}

plot_finder::~plot_finder() = default;

const std::vector<plot>& plot_finder::find(const detection* detections, size_t count)
{
    std::vector<plot>& found = d_parts->found;
    found.clear();
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && detections[end].channel == detections[begin].channel)
            ++end;
        d_parts->add_channel(detections + begin, static_cast<uint32_t>(end - begin));
    }
    std::sort(found.begin(), found.end(), [](const plot& first, const plot& second) {
        return std::tie(first.channel, first.range_cell, first.doppler_bin) <
               std::tie(second.channel, second.range_cell, second.doppler_bin);
    });
    return found;
}

} // namespace gr::gpuradar
