// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/report.h>

#include <algorithm>
#include <cmath>
#include <vector>

// Evidence is the logarithm of each class's probability, less any constant.
namespace gr::gpuradar {

struct classed_target : target_record {
    std::vector<float> evidence; //!< empty without classes
};

//! Adds one observation's evidence to a sum, as if they were independent. Models are often too
//! sure, so one observation gives odds of 1000 at most. The sum's are bounded too, so that a few
//! observations can overturn it.
inline void add_evidence(std::vector<float>& sum, const std::vector<float>& one)
{
    constexpr float most_of_one = 6.9078F, most_of_sum = 3 * most_of_one;
    if (one.empty())
        return;
    sum.resize(one.size());
    const float best = *std::max_element(one.begin(), one.end());
    for (size_t i = 0; i < sum.size(); ++i)
        sum[i] += std::max(one[i] - best, -most_of_one);
    const float top = *std::max_element(sum.begin(), sum.end());
    for (float& each : sum)
        each = std::max(each - top, -most_of_sum);
}

struct verdict {
    size_t index; //!< of the likeliest class
    double score; //!< its probability
};

inline verdict verdict_of(const float* evidence, size_t classes)
{
    const float* best = std::max_element(evidence, evidence + classes);
    double sum = 0.0;
    for (size_t i = 0; i < classes; ++i)
        sum += std::exp(double{evidence[i]} - *best);
    return {static_cast<size_t>(best - evidence), 1 / sum};
}

} // namespace gr::gpuradar
