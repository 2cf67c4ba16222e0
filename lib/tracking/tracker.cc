// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/tracker.h>

#include "core/checks.h"
#include "core/evidence.h"
#include "tracking/assignment.h"
#include "tracking/false_targets.h"
#include "tracking/gate.h"
#include "tracking/share_rows.h"

#include <atomic>
#include <tuple>
#include <utility>

namespace gr::gpuradar {
namespace tracking {

// A track's score is the odds that its object is there.
constexpr double new_objects_per_look = 0.2; // over the false targets, it is the first score
constexpr double confirming_odds = 20.0;
constexpr double highest_odds = 500.0;  // before a look, as any object may have gone since the last
constexpr double shown_odds = 1.0;      // under which a confirmed track is lost
constexpr double lowest_odds = 1e-3;    // at which a lost track may end
constexpr double tentative_fall = 0.03; // since its last target, at which a tentative track ends
constexpr double hopeless_odds = 2e-5;  // at which it ends too, which in dense clutter is sooner

constexpr double wrong_rates = 0.01; // the share of an object's targets whose range rate is wrong
constexpr int most_candidates = 64;  // of a track in a look

struct held_track {
    motion_filter filter; //!< as of its last target
    double odds;
    double hit_odds = odds; //!< as of its last target
    uint64_t number = 0;    //!< 0 while tentative
    uint64_t targets = 1, misses = 0;
    bool hit = false; //!< in this look
    std::vector<float> evidence{};
};

//! A look's targets while they are handed out.
struct look_targets {
    std::vector<measurement> all;
    point_tree tree;
    std::vector<bool> taken;
    std::vector<std::atomic<double>> false_density; //!< 0 until a thread needs it
    std::vector<tracker_target> given;
};

namespace {

tracker_settings checked(tracker_settings given)
{
    check_range("look_s", given.look_s, 1e-9, 1e9);
    check_range("range_sigma_m", given.range_sigma_m, 1e-6, 1e7);
    check_range("azimuth_sigma_deg", given.azimuth_sigma_deg, 1e-4, 45);
    check_range("range_rate_sigma_mps", given.range_rate_sigma_mps, 1e-6, 1e5);
    check_range("max_speed_mps", given.max_speed_mps, 1e-3, 1e5);
    check_range("max_turn_deg_s", given.max_turn_deg_s, 1e-3, 1e4);
    check_range("max_acceleration_mps2", given.max_acceleration_mps2, 1e-9, 1e8);
    check_range("max_gap_s", given.max_gap_s, 2 * given.look_s, 1e11);
    check_range("detection_probability", given.detection_probability, 0.1, 1);
    check_range("false_targets_per_look", given.false_targets_per_look.value_or(0), 0,
                tracker::most_targets);
    // Crossing north costs a look now and then, so no single miss may end a track.
    given.detection_probability = std::min(given.detection_probability, 0.97);
    return given;
}

look_targets indexed(std::vector<tracker_target> targets)
{
    const auto order = [](const tracker_target& each) {
        const bool known = !std::isnan(each.range_rate_mps);
        return std::tuple(each.time_s, each.range_m, each.azimuth_deg, known,
                          known ? each.range_rate_mps : 0.0);
    };
    std::sort(targets.begin(), targets.end(),
              [&](const auto& a, const auto& b) { return order(a) < order(b); });
    std::vector<measurement> all(targets.begin(), targets.end());
    std::vector<point_tree::point> points;
    points.reserve(all.size());
    for (const measurement& each : all)
        points.push_back({{each.position().x(), each.position().y(), each.time},
                          static_cast<int>(points.size())});
    return {std::move(all), point_tree(std::move(points)), std::vector<bool>(targets.size()),
            std::vector<std::atomic<double>>(targets.size()), std::move(targets)};
}

//! Targets at one place differ only in their Doppler, as a body's and its rotors' do. Without range
//! rates nothing could keep two tracks of them apart, so all but the first are taken out.
void take_out_twins(look_targets& targets, const tracker_settings& settings)
{
    constexpr double sigmas = 1.5, same_time = 0.1; // of a look
    for (size_t index = 0; index < targets.all.size(); ++index) {
        const measurement& first = targets.all[index];
        if (first.has_rate() || targets.taken[index])
            continue;
        const Eigen::Vector2d centre = first.position();
        const double along = sigmas * settings.range_sigma_m;
        const double across = sigmas * std::sqrt(across_variance(settings, first.range));
        const auto is_near = [&](const point_tree::box& box) {
            const auto gap = [&](const Eigen::Vector2d& axis) {
                return std::abs(axis.dot(box.middle.head<2>() - centre)) -
                       axis.cwiseAbs().dot(box.half.head<2>());
            };
            return gap(first.outward) < along && gap(to_right(first.outward)) < across &&
                   std::abs(box.middle.z() - first.time) - box.half.z() <
                       same_time * settings.look_s;
        };
        targets.tree.search(centre, is_near, [&](const point_tree::point& point) {
            if (static_cast<size_t>(point.index) > index && !targets.all[point.index].has_rate() &&
                is_near({point.at, Eigen::Vector3d::Zero()}))
                targets.taken[point.index] = true;
        });
    }
}

} // namespace
} // namespace tracking

using tracking::held_track;
using tracking::look_targets;
using tracking::measurement;

class tracker::engine
{
public:
    explicit engine(const tracker_settings& settings)
        : d_settings(tracking::checked(settings)), d_missed(1 - d_settings.detection_probability),
          d_false(d_settings)
    {
    }

    void look(double end, std::vector<tracker_target> given)
    {
        check(end, given);
        look_targets targets = tracking::indexed(std::move(given));
        tracking::take_out_twins(targets, d_settings);
        const double look_s = d_settings.look_s;
        d_end = end;
        forget_the_old();

        // Confirmed tracks choose first, so that a new track can't take over an old one's object.
        associate(d_confirmed, targets, -look_s, false);
        // A beam meets an object twice in a look if that crosses north against it.
        associate(d_confirmed, targets, 0.8 * look_s, true);
        std::vector<bool> of_confirmed = targets.taken;
        // Targets on both sides of a look's end may be of one echo, which proves nothing.
        associate(d_tentative, targets, 0.25 * look_s, false);
        count_misses(d_confirmed);
        count_misses(d_tentative);
        confirm();

        std::vector<measurement> left_over;
        for (size_t each = 0; each < targets.all.size(); ++each)
            if (!of_confirmed[each])
                left_over.push_back(targets.all[each]);
        d_false.add_look(std::move(left_over));
        for (size_t each = 0; each < targets.all.size(); ++each)
            if (!targets.taken[each])
                start(targets.all[each], targets.given[each].evidence);
    }

    std::vector<track> tracks_at(double time) const
    {
        require(std::isfinite(time) && time >= d_end,
                "time_s is {}, but must be finite and not before the last look's end, {}", time,
                d_end);
        const double fall = std::pow(d_missed, std::round((time - d_end) / d_settings.look_s));
        std::vector<track> shown;
        for (const held_track& each : d_confirmed) {
            const double odds = fall < 1 ? before_look(each.odds) * fall : each.odds;
            if (odds < tracking::shown_odds || time - each.filter.time() > d_settings.max_gap_s)
                continue;
            tracking::motion_filter filter = each.filter;
            filter.predict(d_settings, time);
            const auto [mean, covariance] = filter.combined();
            shown.push_back(
                {each.number, mean[0], mean[1], mean[2], mean[3], mean[4] / tracking::degree,
                 std::sqrt(covariance(0, 0) + covariance(1, 1)), each.targets, each.misses});
        }
        return shown;
    }

    std::vector<float> evidence_of(uint64_t number) const
    {
        const auto found =
            std::partition_point(d_confirmed.begin(), d_confirmed.end(),
                                 [&](const held_track& each) { return each.number < number; });
        return found != d_confirmed.end() && found->number == number ? found->evidence
                                                                     : std::vector<float>();
    }

    size_t held() const { return d_confirmed.size() + d_tentative.size(); }

private:
    static double before_look(double odds) { return odds / (1 + odds / tracking::highest_odds); }

    void check(double end, const std::vector<tracker_target>& targets) const
    {
        require(std::isfinite(end) && end > d_end,
                "end_s is {}, but must be finite and after the last look's, {}", end, d_end);
        check_range("the number of a look's targets", targets.size(), 0, most_targets);
        for (const tracker_target& each : targets) {
            check_range("a target's time_s", each.time_s, end - 2 * d_settings.look_s,
                        end + d_settings.look_s);
            check_range("a target's range_m", each.range_m, 0, most_range_m);
            check_finite("a target's azimuth_deg", each.azimuth_deg);
            require(!std::isinf(each.range_rate_mps),
                    "a target's range_rate_mps is {}, but must be finite or NaN",
                    each.range_rate_mps);
        }
    }

    template <typename Ended>
    static void drop(std::vector<held_track>& tracks, const Ended& ended)
    {
        tracks.erase(std::remove_if(tracks.begin(), tracks.end(), ended), tracks.end());
    }

    //! Ends the tracks that this look comes too late for, and readies the others.
    void forget_the_old()
    {
        const double begin = d_end - d_settings.look_s;
        drop(d_confirmed, [&](const held_track& each) {
            if (begin - each.filter.time() > d_settings.max_gap_s)
                return true;
            // Where looks are short, an object may fade for many and yet be where it was expected.
            return each.odds <= tracking::lowest_odds &&
                   each.misses * d_settings.look_s >
                       tracking::agility(d_settings, each.filter.combined().velocity().norm())
                           .turn_time;
        });
        drop(d_tentative, [&](const held_track& each) {
            const double gap = begin - each.filter.time() - each.misses * d_settings.look_s;
            return each.odds < std::max(tracking::tentative_fall * each.hit_odds,
                                        tracking::hopeless_odds) ||
                   gap > 3 * d_settings.look_s;
        });
        for (held_track& each : d_confirmed)
            each.odds = before_look(each.odds);
    }

    //! Moves \p filter on to a target. Gives how much likelier that is as its object's than as
    //! false.
    double take(tracking::motion_filter& filter, bool confirmed, look_targets& targets,
                int index) const
    {
        const measurement& target = targets.all[index];
        filter.predict(d_settings, target.time);
        double likelihood = 0.0;
        if (!target.has_rate()) {
            likelihood = filter.update(d_settings, target, false);
        } else if (!confirmed) {
            likelihood =
                filter.update(d_settings, target, true) / d_false.rate_density(target.rate);
        } else {
            // A wrong range rate, such as a folded one, leaves the position good.
            tracking::motion_filter other = filter;
            const double without = tracking::wrong_rates * other.update(d_settings, target, false);
            likelihood =
                filter.update(d_settings, target, true) / d_false.rate_density(target.rate);
            if (without > likelihood) {
                likelihood = without;
                filter = other;
            }
        }
        if (likelihood == 0.0)
            return 0.0;
        double density = targets.false_density[index];
        if (density == 0.0)
            targets.false_density[index] = density = d_false.density(target);
        return d_settings.detection_probability * likelihood / density;
    }

    bool too_fast(const tracking::estimate& state) const
    {
        const Eigen::Vector2d heading = state.velocity().normalized();
        const double sigma = std::sqrt(heading.dot(state.covariance.block<2, 2>(2, 2) * heading));
        return state.velocity().norm() - 2 * sigma > d_settings.max_speed_mps;
    }

    //! The free targets that a track may take, which are at least \p wait seconds after its last.
    std::vector<tracking::offer> offers(const held_track& each, look_targets& targets,
                                        double wait) const
    {
        const bool confirmed = each.number > 0;
        const tracking::gate gate(d_settings, each.filter, !confirmed);
        std::vector<tracking::offer> found;
        int left = tracking::most_candidates;
        const auto wanted = [&](const tracking::point_tree::box& box) {
            return left > 0 && box.middle.z() + box.half.z() - each.filter.time() >= wait &&
                   gate.overlaps(box);
        };
        const auto visit = [&](const tracking::point_tree::point& point) {
            if (!wanted({point.at, Eigen::Vector3d::Zero()}) || targets.taken[point.index])
                return;
            const measurement& target = targets.all[point.index];
            if (!confirmed && target.has_rate() && !gate.allows_rate(target))
                return;
            --left;
            tracking::motion_filter filter = each.filter;
            const double ratio = take(filter, confirmed, targets, point.index);
            // The odds of this pair, against the target being false and the track missed or gone.
            const double odds = each.odds * ratio / (1 + each.odds * d_missed);
            // A tentative track has nothing to lose, and takes whatever raises its score.
            if (confirmed ? !(odds > 1) : !(ratio > 1) || too_fast(filter.combined()))
                return;
            found.push_back(
                {point.index, confirmed ? std::log(odds) : std::log1p(odds / first_odds())});
        };
        targets.tree.search(gate.centre(d_end - d_settings.look_s / 2), wanted, visit);
        return found;
    }

    //! Hands out free targets by global nearest neighbour: with \p again, to the tracks that have
    //! one of this look already, and otherwise to those that don't.
    void associate(std::vector<held_track>& tracks, look_targets& targets, double wait, bool again)
    {
        if (targets.all.empty())
            return;
        std::vector<std::vector<tracking::offer>> rows(tracks.size());
        tracking::share_rows(tracks.size(), [&](size_t row) {
            if (tracks[row].hit == again &&
                targets.all.back().time - tracks[row].filter.time() >= wait)
                rows[row] = offers(tracks[row], targets, wait);
        });
        const auto chosen = tracking::best_pairs(rows, static_cast<int>(targets.all.size()));
        for (size_t row = 0; row < tracks.size(); ++row) {
            if (chosen[row] < 0)
                continue;
            held_track& each = tracks[row];
            each.odds *= d_missed + take(each.filter, each.number > 0, targets, chosen[row]);
            each.hit_odds = each.odds;
            each.hit = true;
            ++each.targets;
            add_evidence(each.evidence, targets.given[chosen[row]].evidence);
            targets.taken[chosen[row]] = true;
        }
    }

    void count_misses(std::vector<held_track>& tracks) const
    {
        for (held_track& each : tracks) {
            if (std::exchange(each.hit, false)) {
                each.misses = 0;
            } else {
                ++each.misses;
                each.odds = std::max(each.odds * d_missed, each.number ? tracking::lowest_odds : 0);
            }
        }
    }

    void confirm()
    {
        for (held_track& each : d_tentative) {
            if (each.odds >= tracking::confirming_odds) {
                each.number = ++d_last_number;
                d_confirmed.push_back(each);
            }
        }
        drop(d_tentative, [](const held_track& each) { return each.number > 0; });
    }

    double first_odds() const
    {
        return std::clamp(tracking::new_objects_per_look / d_false.per_look(), 1e-4, 0.1);
    }

    void start(const measurement& target, const std::vector<float>& evidence)
    {
        const double fastest = d_settings.max_speed_mps + 3 * d_settings.range_rate_sigma_mps;
        if (target.has_rate() && std::abs(target.rate) > fastest)
            return;
        d_tentative.push_back({{d_settings, target}, first_odds()});
        add_evidence(d_tentative.back().evidence, evidence);
    }

    tracker_settings d_settings;
    double d_missed; //!< the probability that an object gives no target in a look
    tracking::false_targets d_false;
    std::vector<held_track> d_confirmed, d_tentative;
    uint64_t d_last_number = 0;
    double d_end = -std::numeric_limits<double>::infinity(); //!< of the last look
};

tracker::tracker(const tracker_settings& settings) : d_engine(std::make_unique<engine>(settings)) {}
tracker::tracker(tracker&&) noexcept = default;
tracker& tracker::operator=(tracker&&) noexcept = default;
tracker::~tracker() = default;

std::vector<track> tracker::look(double end_s, std::vector<tracker_target> targets)
{
    d_engine->look(end_s, std::move(targets));
    return d_engine->tracks_at(end_s);
}

std::vector<track> tracker::tracks_at(double time_s) const { return d_engine->tracks_at(time_s); }

std::vector<float> tracker::evidence_of(uint64_t number) const
{
    return d_engine->evidence_of(number);
}

size_t tracker::held() const { return d_engine->held(); }

} // namespace gr::gpuradar
