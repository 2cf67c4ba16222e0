// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/targets/last_turns.h"
#include "stages/targets/runs.h"

namespace gr::gpuradar::targets {

//! A true range and rate, which hold at the time of the run that they were found from.
struct candidate {
    run* seed = nullptr;
    double range_m = 0.0; //!< the seed's, in its fold, with no correction for the rate's fold
    double rate_mps = 0.0;
    int support = 0;     //!< the PRFs that have a run there
    int needed = 0;      //!< the support that makes it a target
    double misfit = 0.0; //!< of those runs, in squared standard deviations
    bool is_only_rate = false;
    bool is_disputed = false; //!< a PRF has as strong a run there, but only at other rates

    bool beats(const candidate& other) const
    {
        return support != other.support ? support > other.support : misfit < other.misfit;
    }
};

//! Finds the range and rate at which most PRFs see what one run sees.
class unfolder
{
public:
    unfolder(const layout& plots, const settings& given, run_builder& builder);

    //! The best of all folds. Its support is 0 if too few PRFs agree.
    candidate best_for(run& seed);
    //! The same in the fold of range that is nearest to \p range_m.
    candidate best_near(run& seed, double range_m);

    //! Appends the unused runs that lie at \p place's range, whatever their rates and angles, or
    //! up to \p beyond_m from it.
    void runs_at(const candidate& place, double beyond_m, std::vector<run*>& found) const;
    bool fits(const candidate& place, const run& other) const;
    //! \p one with the folds that bring it nearest to \p place.
    echo unfolded(const candidate& place, int entry, echo one) const;
    void remember(const target_record& made) { d_earlier.add(made); }

private:
    struct offsets {
        double range, rate; //!< in standard deviations
    };

    int fewest() const { return d_given.excuses_blind ? 1 : d_given.agree; }
    offsets offsets_of(const candidate& place, const run& other) const;
    candidate best_rate(run& seed, double range_m, int least_support);
    void weigh(candidate& tried) const;

    settings d_given;
    run_builder& d_builder;
    std::vector<double> d_folds_m;      //!< by PRF; infinite where range isn't unfolded
    std::vector<double> d_blind_ratios; //!< each entry's PRF over its carrier
    double d_notch;                     //!< as a share of a PRF
    bool d_unfolds_rate;
    last_turns d_earlier;
    std::vector<run*> d_near;
    std::vector<double> d_rates_since; //!< for the seed in hand
};

} // namespace gr::gpuradar::targets
