// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/targets/former.h"

#include <algorithm>
#include <bitset>
#include <queue>

namespace gr::gpuradar::targets {

namespace {

int prfs_in(const sightings& object)
{
    std::bitset<limits::prfs> seen;
    for (const sighting& each : object)
        seen.set(each.entry);
    return static_cast<int>(seen.count());
}

bool is_stronger(const run* a, const run* b) { return a->mean.power > b->mean.power; }

//! Moves a target to the middle of its object's points, each weighted by its amplitude.
void centre_on_points(target_record& made, double own_power, const std::vector<run*>& points)
{
    double weights = std::sqrt(own_power), range = 0.0, turn = 0.0;
    for (const run* each : points) {
        const double weight = std::sqrt(each->mean.power);
        weights += weight;
        range += weight * (each->mean.range_m - made.range_m);
        turn +=
            each->mean.measured ? weight * turn_deg(made.azimuth_deg, each->mean.azimuth_deg) : 0;
    }
    made.range_m += range / weights;
    made.azimuth_deg += turn / weights;
}

} // namespace

former::former(const layout& plots, const settings& given)
    : d_given(given), d_echoes(plots, given),
      d_builder(plots, given, d_echoes.measuring_width_deg()), d_unfolder(plots, given, d_builder)
{
}

void former::add(const report_header& plots) { d_builder.add(plots.cpi, d_echoes.of(plots)); }

double former::oldest_s() const
{
    double oldest = INFINITY;
    for (const std::vector<run>& runs : d_builder.runs())
        for (const run& each : runs)
            oldest = std::min(oldest, each.echoes.front().time_s);
    return oldest;
}

bool former::is_open(const run& each) const
{
    return each.closes_s > d_now_s && d_now_s - each.echoes.front().time_s < d_builder.longest_s();
}

// The best-supported candidate goes first, and each run is used once.
void former::complete(double now_s, std::vector<classed_target>& targets)
{
    d_now_s = now_s;
    const auto is_worse = [](const candidate& a, const candidate& b) {
        if (a.beats(b) || b.beats(a))
            return b.beats(a);
        return a.seed->mean.power < b.seed->mean.power;
    };
    std::priority_queue<candidate, std::vector<candidate>, decltype(is_worse)> queue(is_worse);
    std::vector<run*> closed;
    for (std::vector<run>& runs : d_builder.runs())
        for (run& each : runs)
            if (!is_open(each))
                closed.push_back(&each);
    if (closed.empty())
        return;
    for (run* each : closed)
        if (const candidate best = d_unfolder.best_for(*each); best.support > 0)
            queue.push(best);

    d_held.clear();
    while (!queue.empty()) {
        const candidate was = queue.top();
        queue.pop();
        if (was.seed->used)
            continue;
        const candidate now = d_unfolder.best_for(*was.seed);
        if (now.support > 0 && was.beats(now)) {
            queue.push(now);
        } else if (now.support > 0) {
            settle(now, targets);
            if (!now.seed->used) // a stronger object at its range went first
                queue.push(now);
        }
    }
    for (run* each : closed)
        each->used = true;
    for (run* each : d_held)
        each->used = false;
    d_builder.drop_used();
}

//! The runs at a candidate's range that its seed reaches through neighbours in angle. A large
//! object's points must each be near the seed itself.
std::vector<run*> former::gathered(const candidate& place) const
{
    std::vector<run*> runs{place.seed};
    d_unfolder.runs_at(place, d_given.size_m, runs);
    runs.erase(std::remove(runs.begin() + 1, runs.end(), place.seed), runs.end());
    ptrdiff_t reached = 1;
    for (ptrdiff_t next = 0; next < (place.seed->mean.measured ? 1 : reached); ++next) {
        const run& from = *runs[next];
        reached = std::stable_partition(
                      runs.begin() + reached, runs.end(),
                      [&](const run* other) { return d_builder.together(from, *other); }) -
                  runs.begin();
    }
    runs.resize(reached);
    return runs;
}

void former::settle(candidate place, std::vector<classed_target>& targets)
{
    std::vector<run*> runs = gathered(place);
    const auto any = [&](auto holds) { return std::any_of(runs.begin(), runs.end(), holds); };
    const bool is_overdue = any([&](const run* each) {
        return d_now_s - each->echoes.front().time_s >= d_builder.longest_s() || each->closes_s < 0;
    });
    if (!is_overdue && any([&](const run* each) { return is_open(*each); })) {
        for (run* each : runs)
            d_held.emplace_back(each)->used = true;
        return;
    }
    // A rotor's line may have more support than the body, which is the strongest.
    run* strongest = *std::min_element(runs.begin(), runs.end(), is_stronger);
    if (!d_unfolder.fits(place, *strongest))
        if (const candidate body = d_unfolder.best_near(*strongest, place.range_m);
            body.support > 0)
            runs = gathered(place = body);

    sightings echoes;
    std::vector<run*> others;
    for (run* each : runs) {
        // Two azimuths that were measured in one CPI are two objects, however close.
        const bool is_twin = each != place.seed && each->mean.measured &&
                             each->entry == place.seed->entry &&
                             each->mean.time_s == place.seed->mean.time_s;
        each->used = each == place.seed || (!is_twin && d_unfolder.fits(place, *each));
        if (!each->used)
            others.push_back(each);
        for (size_t i = 0; each->used && i < each->echoes.size(); ++i)
            echoes.push_back(
                {d_unfolder.unfolded(place, each->entry, each->echoes[i]), each->entry});
    }
    std::vector<sightings> objects = objects_in(std::move(echoes), d_given.beamwidth_deg);
    std::vector<std::vector<run*>> absorbed(objects.size());
    absorb(others, objects, place.is_disputed, absorbed);
    for (size_t i = 0; i < objects.size(); ++i) {
        const classed_target made = target_of(place, objects[i], absorbed[i]);
        const auto prfs = static_cast<int>(made.prfs);
        if (prfs < place.needed || static_cast<int>(made.plots) < d_given.min_plots)
            continue;
        d_unfolder.remember(made);
        // With too few PRFs and a guess for its speed, it waits for the next turn to confirm it.
        if (prfs >= d_given.agree || place.is_only_rate || place.is_disputed) {
            targets.push_back(made);
            ++d_sent;
            d_disputed += place.is_disputed ? 1 : 0;
        }
    }
}

// Runs at an object's place but at other rates are its rotors' lines, or other points of it. A lone
// one that is nearly as strong is another object, unless no rate fits the PRFs.
void former::absorb(std::vector<run*> others, std::vector<sightings>& objects, bool is_disputed,
                    std::vector<std::vector<run*>>& absorbed) const
{
    constexpr double much_weaker = 0.1, no_stronger = 2.0;
    for (size_t i = 0; i < objects.size() && !others.empty(); ++i) {
        const sighting& peak = objects[i][0];
        double best_snr = 0.0;
        for (const sighting& each : objects[i])
            best_snr = std::max(best_snr, each.snr);
        const auto near = std::stable_partition(others.begin(), others.end(), [&](const run* each) {
            return each->mean.power > no_stronger * peak.power ||
                   each->mean.snr > no_stronger * best_snr ||
                   !explains(peak, each->mean, d_given.beamwidth_deg);
        });
        std::array<int, limits::prfs> lines{};
        for (auto each = near; each != others.end(); ++each)
            ++lines.at((*each)->entry);
        const bool is_spread =
            is_disputed || d_given.size_m > 0 || *std::max_element(lines.begin(), lines.end()) > 1;
        for (auto each = near; each != others.end(); ++each)
            if (is_spread || (*each)->mean.power < much_weaker * peak.power)
                absorbed[i].emplace_back(*each)->used = true;
        others.erase(std::remove_if(near, others.end(), [](const run* each) { return each->used; }),
                     others.end());
    }
}

classed_target former::target_of(const candidate& place, const sightings& object,
                                 const std::vector<run*>& absorbed) const
{
    const sighting& peak = object[0];
    classed_target made{};
    made.prfs = prfs_in(object);
    const bool has_one_rate = d_given.max_speed_mps > 0; // or else each PRF has its own fold
    double weights = 0.0, rate_weights = 0.0, powers = 0.0, snr = 0.0;
    for (const sighting& each : object) {
        const double weight = 1 / squared(each.range_sigma_m);
        weights += weight;
        made.time_s += weight * (each.time_s - peak.time_s);
        made.range_m += weight * each.range_m;
        if (each.has_rate && (has_one_rate || each.entry == peak.entry)) {
            rate_weights += 1 / squared(each.rate_sigma_mps);
            made.range_rate_mps += each.rate_mps / squared(each.rate_sigma_mps);
        }
        powers += each.power;
        made.elevation_deg += each.power * each.elevation_deg;
        made.plots += each.plots;
        if (each.evidence)
            add_evidence(made.evidence, *each.evidence);
        snr = std::max(snr, each.snr);
    }
    made.time_s = peak.time_s + made.time_s / weights;
    made.range_m /= weights;
    made.range_rate_mps = rate_weights > 0 ? made.range_rate_mps / rate_weights : NAN;
    made.unfolded = place.is_only_rate && rate_weights > 0 && !do_prfs_disagree() ? 1 : 0;
    made.elevation_deg /= powers;
    made.snr_db = static_cast<float>(10 * std::log10(snr));
    made.azimuth_deg = azimuth_of(object, d_given.beamwidth_deg);
    if (const double rpm = d_given.pointing.rpm(); rpm != 0 && !peak.measured) {
        // The object is where the beam's middle meets it.
        const double later =
            turn_deg(d_given.pointing.azimuth_at(made.time_s), made.azimuth_deg) / (6 * rpm);
        made.time_s += later;
        made.range_m += made.unfolded != 0 ? later * made.range_rate_mps : 0.0;
    }
    for (const run* each : absorbed)
        made.plots += each->mean.plots;
    if (d_given.size_m > 0 && d_given.max_range_m == 0)
        centre_on_points(made, peak.power, absorbed);
    return made;
}

} // namespace gr::gpuradar::targets
