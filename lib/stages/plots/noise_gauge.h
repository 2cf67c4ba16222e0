// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/plots/spread.h"

namespace gr::gpuradar::plots {

/*!
 * Gives the noise and clutter at a peak, without the targets' own echoes. That is the detector's
 * estimate, lowered towards what the peak's survey found, but by no more than the targets can have
 * put in the training cells. So a weak target, or one in a patch of clutter, keeps that estimate.
 * Behind a range FFT, though, a row holds the sidelobes of all that has its Doppler, so there a
 * surveyed peak always has the other rows' noise.
 */
class noise_gauge
{
public:
    //! \p targets must outlive this.
    noise_gauge(const layout& map, spread& targets);

    //! \p peaks are one channel's targets. Their order changes.
    void consider(std::vector<peak>& peaks);

    //! The noise and clutter at \p top, which is at \p index in the order that consider() left.
    float noise(const peak& top, size_t index);

private:
    struct block {
        float power; // levelled to the peak's row
        int cells;
    };

    void choose_sources(const peak& top, size_t index);
    void add_spill(const detection& cell, int rows_on, int first, int step, int count);
    float training_spill(const detection& cell, const design::cfar_window& window);
    float surveyed(const detection& cell, const design::survey& survey);
    int bin_at(const detection& cell, int rows_on) const;
    float levelling(const detection& cell, int rows_on) const;

    spread& d_targets;
    bool d_by_other_rows;
    int d_rows, d_first_bin;
    int d_first_cell, d_last_cell;
    std::vector<source> d_strongest; // of the channel
    std::vector<source> d_sources;   // around the peak
    std::vector<float> d_spill;      // the power that those put in some cells
    std::vector<block> d_own_row, d_other_rows, d_spoilt;
};

} // namespace gr::gpuradar::plots
