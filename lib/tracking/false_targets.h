// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/measurement.h"
#include "tracking/point_tree.h"

#include <array>
#include <deque>
#include <vector>

namespace gr::gpuradar::tracking {

//! Where false targets fall, learnt from those that no confirmed track took in the last looks.
class false_targets
{
public:
    explicit false_targets(const tracker_settings& settings) : d_settings(settings) {}

    void add_look(std::vector<measurement> left_over);

    double per_look() const;
    //! How many a look has in a square metre around \p target.
    double density(const measurement& target) const;
    //! The probability density of their range rates at \p rate, in s/m.
    double rate_density(double rate) const;

private:
    static constexpr int rate_bins = 33; // odd, so that clutter at rest has one to itself
    int bin_of(double rate) const;
    double counted_per_look() const;

    tracker_settings d_settings;
    std::deque<std::vector<measurement>> d_looks;
    size_t d_count = 0;      //!< of the targets in d_looks
    double d_farthest = 0.0; //!< m
    point_tree d_tree;
    std::array<int, rate_bins> d_rates{};
    int d_with_rate = 0;
};

} // namespace gr::gpuradar::tracking
