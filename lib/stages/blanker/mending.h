// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/blanker/tiles.h"

namespace gr::gpuradar::engine::blanking {

//! A complex number in float64, for both back ends.
struct wide {
    double re = 0.0;
    double im = 0.0;

    GPURADAR_HOST_DEVICE wide conj() const { return {re, -im}; }
    GPURADAR_HOST_DEVICE wide operator*(double by) const { return {re * by, im * by}; }
    GPURADAR_HOST_DEVICE void add_product(const wide& a, const wide& b)
    {
        re += a.re * b.re - a.im * b.im;
        im += a.re * b.im + a.im * b.re;
    }
};

/*!
 * Fills a tile that was hit with a weighted sum of the same tile in the nearest clean pulses.
 *
 * Zeros would spread clutter and strong echoes over all Dopplers. The weights are those that best
 * predict clean pulses from pulses at the same distances, so they carry on whatever Dopplers are
 * there, and are near zero in noise. All channels share them, which keeps every direction.
 */
template <typename Cube>
class tile_mender
{
public:
    GPURADAR_HOST_DEVICE tile_mender(const tile_search& search, const Cube& in, size_t cpi,
                                     int pulse, int tile)
        : d_shape(search.shape), d_in(&in), d_tile(tile), d_pulse(pulse),
          d_first_row(cpi * d_shape.rows), d_hits(search.hits + search.place(cpi, 0, tile))
    {
    }

    GPURADAR_HOST_DEVICE void mend(const Cube& out)
    {
        int found = 0;
        for (int step = 1; step <= 2 * reach && found < most_taps; ++step)
            if (is_clean(d_pulse + outward(step)))
                d_offsets[found++] = outward(step);
        for (d_taps = found; d_taps > 0 && examples(d_taps, [](int, int) {}) < d_taps;)
            --d_taps;
        if (d_taps > 0)
            fit();
        else if (found >= 2)
            average();
        for_each_sample([&](int channel, int cell) {
            wide sum;
            for (int tap = 0; tap < d_taps; ++tap)
                sum.add_product(d_weights[tap], sample(channel, d_pulse + d_offsets[tap], cell));
            float* to =
                out.template row<float>(channel, d_first_row + d_pulse) + cell * d_shape.parts;
            to[0] = static_cast<float>(sum.re);
            if (d_shape.parts == 2)
                to[1] = static_cast<float>(sum.im);
        });
    }

private:
    static constexpr int most_taps = 6;
    static constexpr int reach = 64;           //!< pulses on each side that may be used
    static constexpr int enough_samples = 256; //!< to fit the weights to
    //! These two keep the equations solvable where there is no noise, or nothing at all.
    static constexpr double loading = 1e-10; //!< of their trace
    static constexpr double least_power = 1e-200;

    //! −1, 1, −2, 2 and so on, from a \p step of 1.
    GPURADAR_HOST_DEVICE static int outward(int step)
    {
        return step % 2 == 0 ? step / 2 : -(step + 1) / 2;
    }

    GPURADAR_HOST_DEVICE bool is_clean(int pulse) const
    {
        return pulse >= 0 && pulse < d_shape.rows && d_hits[pulse] == 0;
    }

    GPURADAR_HOST_DEVICE wide sample(int channel, int pulse, int cell) const
    {
        const float* at =
            d_in->template row<const float>(channel, d_first_row + pulse) + cell * d_shape.parts;
        return {at[0], d_shape.parts == 2 ? at[1] : 0.0};
    }

    template <typename Body>
    GPURADAR_HOST_DEVICE void for_each_sample(Body body) const
    {
        for (int channel = 0; channel < d_shape.channels; ++channel)
            for (int cell = d_shape.begin(d_tile); cell < d_shape.end(d_tile); ++cell)
                body(channel, cell);
    }

    //! Calls use(pulse, way) for up to \p most of the nearest clean pulses that also have clean
    //! ones at the taps' offsets times \c way, which is 1 or −1. Returns how many there were.
    template <typename Use>
    GPURADAR_HOST_DEVICE int examples(int most, Use use) const
    {
        int count = 0;
        for (int step = 1; step <= 2 * reach && count < most; ++step)
            for (int way = 1; way >= -1 && count < most; way -= 2) {
                const int pulse = d_pulse + outward(step);
                bool is_whole = is_clean(pulse);
                for (int tap = 0; tap < d_taps && is_whole; ++tap)
                    is_whole = is_clean(pulse + way * d_offsets[tap]);
                if (is_whole) {
                    use(pulse, way);
                    ++count;
                }
            }
        return count;
    }

    //! Finds the weights by least squares. Backwards in time, the conjugate has the same Dopplers.
    GPURADAR_HOST_DEVICE void fit()
    {
        wide sums[most_taps][most_taps + 1]; // the normal equations' upper half and right side
        const int each = d_shape.channels * d_shape.width(d_tile);
        examples(std::max(d_taps, (enough_samples + each - 1) / each), [&](int pulse, int way) {
            for_each_sample([&](int channel, int cell) {
                wide values[most_taps + 1];
                for (int n = 0; n <= d_taps; ++n) {
                    values[n] =
                        sample(channel, n < d_taps ? pulse + way * d_offsets[n] : pulse, cell);
                    values[n].im *= way;
                }
                for (int i = 0; i < d_taps; ++i)
                    for (int j = i; j <= d_taps; ++j)
                        sums[i][j].add_product(values[i].conj(), values[j]);
            });
        });
        double trace = 0.0;
        for (int i = 0; i < d_taps; ++i)
            trace += sums[i][i].re;
        for (int i = 0; i < d_taps; ++i) {
            sums[i][i].re += loading * trace + least_power;
            for (int j = i + 1; j < d_taps; ++j) {
                const wide factor = sums[i][j].conj() * (-1 / sums[i][i].re);
                for (int k = j; k <= d_taps; ++k)
                    sums[j][k].add_product(factor, sums[i][k]);
            }
        }
        for (int i = d_taps - 1; i >= 0; --i) {
            for (int j = i + 1; j < d_taps; ++j)
                sums[i][d_taps].add_product(sums[i][j] * -1, d_weights[j]);
            d_weights[i] = sums[i][d_taps] * (1 / sums[i][i].re);
        }
    }

    //! Takes the mean of the two nearest clean pulses, as far as they are alike. This is for hits
    //! so regular that they leave no example, as in every other pulse.
    GPURADAR_HOST_DEVICE void average()
    {
        wide alike;
        wide power{least_power, 0.0};
        for_each_sample([&](int channel, int cell) {
            const wide one = sample(channel, d_pulse + d_offsets[0], cell);
            const wide other = sample(channel, d_pulse + d_offsets[1], cell);
            alike.add_product(one.conj(), other);
            power.add_product(one.conj(), one);
            power.add_product(other.conj(), other);
        });
        d_taps = 2;
        d_weights[0] = d_weights[1] = {std::max(alike.re, 0.0) / power.re, 0.0};
    }

    tiling d_shape;
    const Cube* d_in;
    int d_tile;
    int d_pulse;
    size_t d_first_row;    // of the CPI
    const uint8_t* d_hits; // of this tile, in each pulse
    int d_taps = 0;
    int d_offsets[most_taps]{}; // in pulses
    wide d_weights[most_taps];
};

} // namespace gr::gpuradar::engine::blanking
