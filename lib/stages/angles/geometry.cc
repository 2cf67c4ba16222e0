// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/angles/geometry.h"

#include "core/checks.h"

#include <algorithm>
#include <numeric>

namespace gr::gpuradar {

namespace {

constexpr double same_place = 1e-3; // wavelengths

//! {uu, uv, vv} of the pseudo-inverse of the covariance of the elements' phases, and its rank.
std::pair<std::array<double, 3>, int> inverse_spread(const std::vector<engine::array_element>& all)
{
    double uu = 0.0;
    double uv = 0.0;
    double vv = 0.0;
    const auto count = static_cast<double>(all.size());
    for (const engine::array_element& each : all) {
        uu += each.phase.u * each.phase.u / count;
        uv += each.phase.u * each.phase.v / count;
        vv += each.phase.v * each.phase.v / count;
    }
    const double determinant = uu * vv - uv * uv;
    const double square = (uu + vv) * (uu + vv);
    if (determinant > 1e-6 * square)
        return {{vv / determinant, -uv / determinant, uu / determinant}, 2};
    return {{uu / square, uv / square, vv / square}, 1};
}

} // namespace

array_geometry::array_geometry(const layout& maps, const antenna_places& receivers,
                               antenna_places transmitters, const real_taps& polarity)
    : d_rows(maps.rows), d_turns(std::max(static_cast<int>(transmitters.size()), 1))
{
    transmitters.resize(d_turns);
    const size_t elements = receivers.size() * d_turns;
    const int channels = maps.range.triangle ? maps.channels / 2 : maps.channels;
    require(elements == static_cast<size_t>(channels),
            "{} receivers and {} transmitters make {} channels, but there are {}", receivers.size(),
            d_turns, elements, channels);
    require(polarity.empty() || polarity.size() == receivers.size(),
            "polarity has {} entries, but must have one for each of the {} receivers",
            polarity.size(), receivers.size());
    require(maps.carrier_frequency > 0, "carrier_frequency is 0, but angles need it");

    std::array<real_taps, 2> places;
    for (size_t side = 0; side < places.size(); ++side) {
        for (const auto& sender : transmitters)
            for (const auto& receiver : receivers)
                places[side].push_back(
                    check_finite("an antenna's place", sender[side] + receiver[side]) *
                    maps.carrier_frequency / maps.wave_speed);
        d_axes[side] = axis_of(places[side]);
        const double middle =
            std::accumulate(places[side].begin(), places[side].end(), 0.0) / channels;
        for (double& place : places[side])
            place = d_axes[side].steps > 0 ? 2 * M_PI * (place - middle) : 0.0;
    }
    for (size_t i = 0; i < elements; ++i) {
        const double sign = polarity.empty() ? 1 : polarity[i % receivers.size()];
        require(std::abs(sign) == 1, "polarity has {}, but must have only 1 and -1", sign);
        const size_t turn = i / receivers.size();
        d_elements.push_back({{static_cast<float>(places[0][i]), static_cast<float>(places[1][i])},
                              static_cast<float>(sign),
                              static_cast<float>(turn) / static_cast<float>(d_turns)});
    }
    require(has_width() || has_height(),
            "the antennas are all in one place, so they can't tell an angle; places are in metres");
    require(!has_width() || !has_height() || inverse_spread(d_elements).second == 2,
            "the antennas lie on one slanted line, which tells neither azimuth nor elevation");
    for (const axis& each : d_axes)
        require(
            each.period > 0.04,
            "the antennas are {:.0f} wavelengths apart, so their angles repeat every two degrees "
            "or less; places are in metres",
            1 / each.period);
    const double values = (2.0 * d_axes[0].steps + 1) * (2.0 * d_axes[1].steps + 1) * channels;
    require(
        values <= limits::steering_values,
        "the array is too many wavelengths across: its search needs {:.3g} values, and the most "
        "is {}; places are in metres",
        values, limits::steering_values);
}

array_geometry::axis array_geometry::axis_of(real_taps places)
{
    std::sort(places.begin(), places.end());
    const double length = places.empty() ? 0.0 : places.back() - places.front();
    if (length < same_place)
        return {INFINITY, 0};
    double spacing = length;
    for (size_t i = 1; i < places.size(); ++i)
        if (const double gap = places[i] - places[i - 1]; gap >= same_place)
            spacing = std::min(spacing, gap);
    const bool regular = std::all_of(places.begin(), places.end(), [&](double place) {
        return std::abs(std::remainder(place - places.front(), spacing)) < 0.02 * spacing;
    });
    axis made{regular ? 1 / spacing : INFINITY, 0};
    // Three points to a beamwidth.
    made.steps = static_cast<int>(std::min(std::ceil(3 * (length + spacing) * made.reach()), 1e8));
    return made;
}

std::array<double, 2> array_geometry::nearest_alias(engine::direction towards) const
{
    return {std::remainder(towards.u, d_axes[0].period),
            std::remainder(towards.v, d_axes[1].period)};
}

engine::angle_spec array_geometry::spec() const
{
    engine::angle_spec made{d_rows, {}, d_elements, {}, {}};
    const auto cosine = [](const axis& along, int step) {
        return static_cast<float>(along.reach() * step / std::max(along.steps, 1));
    };
    for (int up = -d_axes[1].steps; up <= d_axes[1].steps; ++up)
        for (int across = -d_axes[0].steps; across <= d_axes[0].steps; ++across)
            if (const engine::direction point{cosine(d_axes[0], across), cosine(d_axes[1], up)};
                std::hypot(point.u, point.v) < 1.1F)
                made.points.push_back(point);
    for (const engine::array_element& element : d_elements)
        for (const engine::direction& point : made.points)
            made.steering.push_back(
                engine::phasor_pair::at(element.phase.u * point.u + element.phase.v * point.v));

    engine::array_model& model = made.model;
    model.elements = static_cast<int>(d_elements.size());
    model.turns = d_turns;
    model.points = static_cast<int>(made.points.size());
    const auto [inverse, rank] = inverse_spread(d_elements);
    std::copy(inverse.begin(), inverse.end(), model.inverse);
    // A second target fits random errors this well in about one cell of a hundred.
    const int spare = model.elements - 1 - rank;
    model.unexplained =
        spare < 2 ? 0.0F : static_cast<float>(std::pow(0.01 / model.elements, 1.0 / spare));
    return made;
}

} // namespace gr::gpuradar
