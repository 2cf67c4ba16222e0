// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/evidence.h"
#include "stages/targets/centroid.h"
#include "stages/targets/echo_finder.h"
#include "stages/targets/unfolder.h"

namespace gr::gpuradar::targets {

//! Plots to targets, CPI by CPI: echoes, then runs of echoes, then the objects that explain those.
class former
{
public:
    former(const layout& plots, const settings& given);
    former(const former&) = delete;
    former& operator=(const former&) = delete;

    void add(const report_header& plots);
    //! Appends the targets that the beam has left by \p now_s. Their looks aren't filled in.
    void complete(double now_s, std::vector<classed_target>& targets);
    //! The time of the oldest echo that isn't in a target yet; infinite if there is none.
    double oldest_s() const;
    //! Whether the PRFs have given so many objects speeds which don't fit that it can't be chance.
    bool do_prfs_disagree() const { return d_disputed >= 8 && 4 * d_disputed > d_sent; }

private:
    bool is_open(const run& each) const;
    void settle(candidate place, std::vector<classed_target>& targets);
    std::vector<run*> gathered(const candidate& place) const;
    void absorb(std::vector<run*> others, std::vector<sightings>& objects, bool is_disputed,
                std::vector<std::vector<run*>>& absorbed) const;
    classed_target target_of(const candidate& place, const sightings& object,
                             const std::vector<run*>& absorbed) const;

    settings d_given;
    echo_finder d_echoes;
    run_builder d_builder;
    unfolder d_unfolder;
    double d_now_s = 0.0;
    uint64_t d_sent = 0, d_disputed = 0;
    std::vector<run*> d_held; //!< used for now, as they wait for a run that is still open
};

} // namespace gr::gpuradar::targets
