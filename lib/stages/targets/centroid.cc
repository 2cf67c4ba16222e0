// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/targets/centroid.h"

#include <algorithm>
#include <array>

namespace gr::gpuradar::targets {

namespace {

constexpr double beam_db = 24.08; // lost out and back, one beamwidth off a Gaussian beam's middle

//! The weighted sums for a straight line through some points.
struct line_sums {
    double weight = 0.0, x = 0.0, y = 0.0, xx = 0.0, xy = 0.0, yy = 0.0;

    void add(double at, double value, double its_weight)
    {
        weight += its_weight;
        x += its_weight * at;
        y += its_weight * value;
        xx += its_weight * at * at;
        xy += its_weight * at * value;
        yy += its_weight * value * value;
    }

    //! Adds the spread of \p other's points about their own mean.
    void add_spread(const line_sums& other)
    {
        xx += other.xx - other.x * other.x / other.weight;
        xy += other.xy - other.x * other.y / other.weight;
        yy += other.yy - other.y * other.y / other.weight;
    }
};

const sighting& strongest_of(const sightings& echoes)
{
    return *std::max_element(echoes.begin(), echoes.end(),
                             [](const echo& a, const echo& b) { return a.power < b.power; });
}

//! In beamwidths from \p centre. With the beam's curvature added back, the levels in dB lie on a
//! line whose slope is the offset. Each PRF's filter has a gain of its own, as a random effect.
double fitted_offset(const sightings& object, double centre, double beamwidth_deg)
{
    constexpr double fading_db = 2.0, filters_db = 2.5, centroid_error = 0.12;
    constexpr double main_lobe = 0.01; // under which a real beam is far from Gaussian
    const sighting& peak = strongest_of(object);
    std::array<line_sums, limits::prfs> by_prf{};
    int points = 0;
    for (const sighting& each : object) {
        const double off = turn_deg(centre, each.azimuth_deg) / beamwidth_deg;
        if (each.power < main_lobe * peak.power || std::abs(off) > 1.1)
            continue;
        by_prf.at(each.entry)
            .add(off, each.power_db - peak.power_db + beam_db * off * off,
                 1 / (squared(fading_db) + 37.7 / each.snr));
        ++points;
    }
    line_sums between, all;
    for (const line_sums& each : by_prf)
        if (each.weight > 0) {
            all.add_spread(each);
            between.add(each.x / each.weight, each.y / each.weight,
                        1 / (1 / each.weight + squared(filters_db)));
        }
    if (points < 2)
        return 0.0;
    all.add_spread(between);
    // An object that fades leaves a poor fit, which then counts for less against the centroid.
    const double left = all.yy - all.xy * all.xy / std::max(all.xx, 1e-12);
    const double scatter = points > 2 ? std::max((left + 0.2) / (points - 2), 0.05) : 1.0;
    const double slope = all.xy / (all.xx + scatter / squared(2 * beam_db * centroid_error));
    return std::clamp(slope / (2 * beam_db), -0.5, 0.5);
}

} // namespace

bool explains(const echo& peak, const echo& other, double beamwidth_deg)
{
    // The strongest echo may be off the beam's middle, and may have faded itself.
    constexpr double off_middle = 0.45, faded_db = 10, sidelobes_db = -25, nearest = 1.2;
    if (beamwidth_deg == 0 || peak.measured)
        return true;
    const double widths = length_of(turn_deg(peak.azimuth_deg, other.azimuth_deg),
                                    turn_deg(peak.elevation_deg, other.elevation_deg)) /
                          beamwidth_deg;
    return widths < nearest ||
           other.power_db - peak.power_db <
               std::max(faded_db - beam_db * squared(widths - off_middle), sidelobes_db);
}

double azimuth_of(const sightings& object, double beamwidth_deg)
{
    const sighting& peak = strongest_of(object);
    double weights = 0.0, sum = 0.0;
    for (const sighting& each : object) {
        weights += each.power;
        sum += each.power * turn_deg(peak.azimuth_deg, each.azimuth_deg);
    }
    const double centre = peak.azimuth_deg + sum / weights;
    if (beamwidth_deg == 0 || peak.measured || std::isnan(centre))
        return centre;
    return centre + beamwidth_deg * fitted_offset(object, centre, beamwidth_deg);
}

std::vector<sightings> objects_in(sightings echoes, double beamwidth_deg)
{
    std::stable_sort(echoes.begin(), echoes.end(),
                     [](const echo& a, const echo& b) { return a.power > b.power; });
    std::vector<const sighting*> peaks;
    for (const sighting& each : echoes)
        if (std::none_of(peaks.begin(), peaks.end(), [&](const sighting* peak) {
                return explains(*peak, each, beamwidth_deg);
            }))
            peaks.push_back(&each);
    if (peaks.size() == 1)
        return {std::move(echoes)};

    // Each echo goes to the nearest object, and the objects move to their echoes' middles.
    std::vector<pointing> middles;
    middles.reserve(peaks.size());
    for (const sighting* peak : peaks)
        middles.push_back({peak->azimuth_deg, peak->elevation_deg, 0});
    const auto squared_deg = [](const auto& a, const auto& b) {
        return squared(turn_deg(a.azimuth_deg, b.azimuth_deg)) +
               squared(turn_deg(a.elevation_deg, b.elevation_deg));
    };
    std::vector<sightings> objects;
    std::vector<double> apart;
    for (int round = 0;; ++round) {
        objects.resize(middles.size());
        for (sightings& each : objects)
            each.clear();
        for (const sighting& each : echoes) {
            apart.resize(middles.size());
            std::transform(middles.begin(), middles.end(), apart.begin(),
                           [&](const pointing& middle) { return squared_deg(middle, each); });
            objects[std::min_element(apart.begin(), apart.end()) - apart.begin()].push_back(each);
        }
        objects.erase(std::remove_if(objects.begin(), objects.end(),
                                     [](const sightings& each) { return each.empty(); }),
                      objects.end());
        if (round == 2)
            return objects;
        middles.clear();
        for (const sightings& each : objects) {
            const pointing middle{azimuth_of(each, beamwidth_deg), each[0].elevation_deg, 0};
            // The halves of one object that fades lie closer together than two objects do.
            if (round != 1 ||
                std::none_of(middles.begin(), middles.end(), [&](const pointing& known) {
                    return squared_deg(known, middle) < squared(1.1 * beamwidth_deg);
                }))
                middles.push_back(middle);
        }
    }
}

} // namespace gr::gpuradar::targets
