// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/targets/unfolder.h"

#include "stages/targets/notch.h"

#include <algorithm>
#include <bitset>

namespace gr::gpuradar::targets {

namespace {

constexpr double widest_sigmas = 5; // of the weakest echo's range error, over the strongest's
constexpr double lone_energy = 50;  // 17 dB, which noise doesn't reach
constexpr double clear_lead = 4; // in misfit: the best fold is then 7 times as likely as the next

//! An object's level changes little from PRF to PRF, unless it fades or is near a blind speed.
double level_misfit(const echo& a, const echo& b)
{
    return std::min(squared((a.power_db - b.power_db) / 4), 6.0);
}

//! The multiple of \p step that is nearest to \p value; 0 if the step is infinite.
double folds_in(double value, double step) { return value - folded(value, step); }

} // namespace

unfolder::unfolder(const layout& plots, const settings& given, run_builder& builder)
    : d_given(given), d_builder(builder), d_notch(notch_of(plots)),
      d_unfolds_rate(given.max_speed_mps > 0 && plots.entries() > 1), d_earlier(given)
{
    for (int entry = 0; entry < plots.entries(); ++entry) {
        const double prf = plots.prf_at(entry);
        d_blind_ratios.push_back(prf / std::max(plots.carrier_at(entry), 1.0));
        d_folds_m.push_back(
            given.max_range_m > 0 && plots.entries() > 1 ? plots.wave_speed / 2 / prf : INFINITY);
    }
}

echo unfolder::unfolded(const candidate& place, int entry, echo one) const
{
    const bool folds = d_unfolds_rate || entry == place.seed->entry;
    const double faster = folds ? folds_in(place.rate_mps - one.rate_mps, one.blind_mps) : 0.0;
    one.rate_mps += faster;
    one.range_m +=
        folds_in(place.range_m - one.range_m, d_folds_m[entry]) + one.coupling_s * faster;
    return one;
}

unfolder::offsets unfolder::offsets_of(const candidate& place, const run& other) const
{
    const echo seed = unfolded(place, place.seed->entry, place.seed->mean);
    const echo seen = unfolded(place, other.entry, other.mean);
    const double apart = seen.range_m - seed.range_m - place.rate_mps * (seen.time_s - seed.time_s);
    const double range = apart / length_of(seed.range_sigma_m, seen.range_sigma_m);
    if (!d_unfolds_rate && other.entry != place.seed->entry)
        return {range / 1.5, 0.0}; // the fold of the rate isn't known, and it moves the range
    return {range,
            (seen.rate_mps - place.rate_mps) / length_of(seed.rate_sigma_mps, seen.rate_sigma_mps)};
}

bool unfolder::fits(const candidate& place, const run& other) const
{
    const offsets off = offsets_of(place, other);
    return std::max(std::abs(off.range), std::abs(off.rate)) <= gate_sigmas;
}

void unfolder::runs_at(const candidate& place, double beyond_m, std::vector<run*>& found) const
{
    const echo& seed = place.seed->mean;
    for (std::vector<run>& runs : d_builder.runs()) {
        if (runs.empty())
            continue;
        // Unknown folds of the rate move a range by the coupling, and by the motion between runs.
        const double fastest = d_unfolds_rate ? d_given.max_speed_mps : std::abs(seed.rate_mps);
        const double coupled =
            std::abs(seed.coupling_s) * (d_unfolds_rate ? 2 * seed.blind_mps : 0);
        const double widest = beyond_m + coupled + fastest * d_builder.span_s() +
                              gate_sigmas * widest_sigmas * seed.range_sigma_m;
        const double fold = d_folds_m[runs[0].entry];
        double centre = place.range_m;
        if (std::isfinite(fold))
            centre -= fold * std::floor((centre + widest - runs[0].mean.range_m) / fold);
        for (; centre - widest <= runs.back().mean.range_m; centre += std::max(fold, 2 * widest)) {
            auto near = std::partition_point(runs.begin(), runs.end(), [&](const run& each) {
                return each.mean.range_m < centre - widest;
            });
            for (; near != runs.end() && near->mean.range_m < centre + widest; ++near) {
                const echo& seen = near->mean;
                const double reach =
                    gate_sigmas * length_of(seed.range_sigma_m, seen.range_sigma_m) + coupled +
                    fastest * std::abs(seen.time_s - seed.time_s);
                if (!near->used && std::abs(seen.range_m - centre) <= std::max(reach, beyond_m))
                    found.push_back(&*near);
            }
        }
    }
}

//! Gives \p tried its support and misfit, from the run of each PRF that fits it best.
void unfolder::weigh(candidate& tried) const
{
    const echo& seed = tried.seed->mean;
    double weights = 1 / squared(seed.rate_sigma_mps), sum = 0.0, squares = 0.0;
    std::bitset<limits::prfs> seen;
    seen.set(tried.seed->entry);
    bool has_rate = seed.has_rate;
    for (auto next = d_near.begin(); next != d_near.end();) {
        const int entry = (*next)->entry;
        const run* best = nullptr;
        double least = INFINITY, rest = 0.0;
        bool has_rival = false;
        for (; next != d_near.end() && (*next)->entry == entry; ++next) {
            const offsets off = offsets_of(tried, **next);
            has_rival = has_rival ||
                        ((*next)->energy >= lone_energy && (*next)->mean.power >= 0.1 * seed.power);
            const double others = squared(off.range) + level_misfit(seed, (*next)->mean);
            if (std::max(std::abs(off.range), std::abs(off.rate)) <= gate_sigmas &&
                others + squared(off.rate) < least) {
                best = *next;
                rest = others;
                least = others + squared(off.rate);
            }
        }
        if (best == nullptr) {
            tried.is_disputed = tried.is_disputed || (has_rival && d_unfolds_rate);
            continue;
        }
        seen.set(entry);
        has_rate = has_rate || best->mean.has_rate;
        tried.misfit += rest;
        if (d_unfolds_rate) {
            const double off = folded(best->mean.rate_mps - tried.rate_mps, best->mean.blind_mps);
            const double weight = 1 / squared(best->mean.rate_sigma_mps);
            weights += weight;
            sum += weight * off;
            squares += weight * off * off;
        }
    }
    tried.misfit += squares - sum * sum / weights; // about the rates' mean, and not the seed's
    tried.support = static_cast<int>(seen.count());
    tried.needed = d_given.agree;
    if (!d_unfolds_rate)
        return;

    // A PRF that has seen nothing speaks against a rate, unless it is blind there.
    const double rate = tried.rate_mps + sum / weights;
    int able = tried.support;
    for (size_t entry = 0; entry < d_blind_ratios.size(); ++entry) {
        if (seen[entry])
            continue;
        const double blind =
            seed.blind_mps * d_blind_ratios[entry] / d_blind_ratios[tried.seed->entry];
        const double depth = std::abs(folded(rate, blind)) / blind / d_notch;
        tried.misfit += 6 * std::min(squared(depth), 1.5);
        able += depth < 1 ? 0 : 1;
    }
    // What one PRF alone sees in the first fold may be clutter.
    const bool may_be_alone = d_given.excuses_blind && std::abs(rate) > seed.blind_mps / 2;
    if (may_be_alone && tried.seed->energy >= lone_energy)
        tried.needed = std::min(tried.needed, able);
    if (std::any_of(d_rates_since.begin(), d_rates_since.end(),
                    [&](double since) { return std::abs(since - rate) < seed.blind_mps / 5; })) {
        tried.misfit -= 5 * clear_lead;
        if (may_be_alone && tried.seed->energy >= lone_energy / 2)
            tried.needed = 1;
    }
    // It is there, but is faster than the bound, or else the PRFs are out of turn.
    if (tried.is_disputed && d_given.excuses_blind && tried.seed->energy >= lone_energy)
        tried.needed = 1;
    if (!has_rate)
        tried.support = 0;
}

candidate unfolder::best_rate(run& seed, double range_m, int least_support)
{
    const echo& mean = seed.mean;
    candidate best{&seed, range_m, mean.rate_mps};
    d_near.clear();
    if (d_folds_m.size() > 1)
        runs_at(best, 0.0, d_near);
    d_near.erase(std::remove_if(d_near.begin(), d_near.end(),
                                [&](const run* other) {
                                    return other->entry == seed.entry ||
                                           !d_builder.together(seed, *other);
                                }),
                 d_near.end());
    if (static_cast<int>(d_near.size()) + 1 < least_support)
        return best;

    const double bound = d_given.max_speed_mps + gate_sigmas * mean.rate_sigma_mps;
    const int folds = d_unfolds_rate ? static_cast<int>(bound / mean.blind_mps) + 1 : 0;
    d_earlier.rates_to(mean, range_m, d_rates_since);
    candidate second;
    for (int turn = 0; turn <= 2 * folds; ++turn) { // the slowest first, so that it wins a tie
        const int fold = turn % 2 == 0 ? turn / 2 : -(turn + 1) / 2;
        candidate tried{&seed, range_m, mean.rate_mps + fold * mean.blind_mps};
        if (d_unfolds_rate && std::abs(tried.rate_mps) > bound)
            continue;
        weigh(tried);
        if (tried.beats(best))
            second = std::exchange(best, tried);
        else if (tried.beats(second))
            second = tried;
    }
    if (d_unfolds_rate)
        best.is_only_rate = !best.is_disputed && (second.support < best.support ||
                                                  second.misfit > best.misfit + clear_lead);
    else if (d_given.max_speed_mps >
             0) // a rate beyond the first fold is one that range walk has told
        best.is_only_rate = mean.blind_mps - std::abs(mean.rate_mps) >= d_given.max_speed_mps ||
                            std::abs(mean.rate_mps) > 0.55 * mean.blind_mps;
    if (best.support < std::max(best.needed, least_support))
        best.support = 0;
    return best;
}

candidate unfolder::best_near(run& seed, double range_m)
{
    const double farther = folds_in(range_m - seed.mean.range_m, d_folds_m[seed.entry]);
    return best_rate(seed, seed.mean.range_m + farther, fewest());
}

candidate unfolder::best_for(run& seed)
{
    candidate best = best_rate(seed, seed.mean.range_m, fewest());
    const double fold = d_folds_m[seed.entry];
    for (int folds = 1; seed.mean.range_m + folds * fold <= d_given.max_range_m; ++folds) {
        const candidate tried =
            best_rate(seed, seed.mean.range_m + folds * fold, std::max(fewest(), best.support));
        if (tried.support > 0 && tried.beats(best))
            best = tried;
    }
    return best;
}

} // namespace gr::gpuradar::targets
