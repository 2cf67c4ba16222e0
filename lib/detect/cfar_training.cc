// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_training.h"

#include "core/checks.h"
#include "dsp/noise_model.h"

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

using complex = std::complex<double>;

// A float32 map holds only rounding error this far under its strongest row.
constexpr double least_gain = 1e-12;
// White noise, about that of rounding, keeps an oversampled covariance positive definite.
constexpr double row_rounding = 4e-15;
constexpr double cell_rounding = 1e-10;

//! The Doppler covariance of the window's rows, turned so that it is real if it can be.
std::vector<complex_taps> row_covariance(const training_set& set)
{
    const int reach = set.window.doppler_reach();
    const int height = 2 * reach + 1;
    complex_taps turn(height, 1.0);
    for (int i = 1; i < height; ++i)
        turn[i] =
            turn[i - 1] * std::polar(1.0, -std::arg(set.between_rows(i - reach, i - 1 - reach)));
    std::vector<complex_taps> rows(height, complex_taps(height));
    for (int i = 0; i < height; ++i)
        for (int j = 0; j <= i; ++j) {
            rows[i][j] = turn[i] * set.between_rows(i - reach, j - reach) * std::conj(turn[j]);
            rows[j][i] = std::conj(rows[i][j]);
        }
    return rows;
}

int scaled(int count, double factor)
{
    return count == 0 ? 0 : std::max(1, static_cast<int>(std::lround(count * factor)));
}

//! What \p room columns beside the test cell become when \p from is reduced to \p to.
int reduced_room(int room, const training_set& from, const training_set& to)
{
    const int guarded = scaled(std::min(room, from.window.guard_range), 1.0 / to.range_stride);
    if (room <= from.window.guard_range)
        return std::min(guarded,
                        std::max(to.window.guard_range, to.window.train_doppler > 0 ? 1 : 0));
    const int training = scaled(room - from.window.guard_range, 1.0 / to.range_stride);
    return to.window.guard_range + std::min(training, to.window.train_range);
}

//! Thins the axis whose neighbours are most alike. False if both would lose information.
bool thin(training_set& set, const cfar_window& whole)
{
    const int step = set.doppler_stride + 1;
    const auto rows_alike = [&](int row) {
        return std::norm(set.noise->between_rows(row, row + step));
    };
    const double in_range =
        std::norm(set.noise->along_range(set.range_stride + 1)) * (set.window.range_reach() > 3);
    // Rows in a canceller's notch are alike although the rest of the window isn't oversampled.
    const double in_doppler =
        std::min(rows_alike(set.row), rows_alike(set.row + whole.doppler_reach())) *
        (set.window.doppler_reach() > 3);
    if (std::max(in_range, in_doppler) < 0.4)
        return false;
    ++(in_range > in_doppler ? set.range_stride : set.doppler_stride);
    set.window.train_range = scaled(whole.train_range, 1.0 / set.range_stride);
    set.window.guard_range = (2 * whole.guard_range + 1) / (2 * set.range_stride);
    set.window.train_doppler = scaled(whole.train_doppler, 1.0 / set.doppler_stride);
    set.window.guard_doppler = (2 * whole.guard_doppler + 1) / (2 * set.doppler_stride);
    return true;
}

void shorten(cfar_window& window)
{
    int* longest = &window.train_range;
    for (int* count : {&window.train_doppler, &window.guard_range, &window.guard_doppler}) {
        // In one dimension the guard adds no cells.
        const bool adds_cells = count != &window.guard_range || window.train_doppler > 0;
        if (adds_cells && *count > *longest)
            longest = count;
    }
    *longest -= 1 + *longest / 64;
}

} // namespace

map_noise::map_noise(const layout& map, int range_lags)
    : d_summed(map.summed * map.integrated),
      d_range(range_correlation(map.range, std::max(range_lags, 2))), d_doppler(map.doppler),
      d_first_bin(map.doppler.first_bin), d_gain(map.rows)
{
    const double slope = std::abs(d_range[1]) > 1e-9 ? std::arg(d_range[1]) : 0.0;
    for (size_t lag = 0; lag < d_range.size(); ++lag)
        d_range[lag] *= std::polar(1.0, -slope * lag);

    for (int row = 0; row < map.rows; ++row)
        d_gain[row] = d_doppler.covariance(d_first_bin + row, d_first_bin + row).real();
    d_greatest_gain = check_positive("the Doppler filters' noise gain",
                                     *std::max_element(d_gain.begin(), d_gain.end()));
    for (double& gain : d_gain)
        gain = std::max(gain / d_greatest_gain, least_gain);
    // That row holds only the rounding of still echoes, which levelling must not magnify.
    if (map.doppler.mean_removed)
        d_gain.at(-d_first_bin) = 1.0;
}

complex map_noise::along_range(int lag) const
{
    if (static_cast<size_t>(std::abs(lag)) >= d_range.size())
        return 0.0;
    return lag >= 0 ? d_range[lag] : std::conj(d_range[-lag]);
}

complex map_noise::between_rows(int first, int second)
{
    const int rows = static_cast<int>(d_gain.size());
    first = (first % rows + rows) % rows;
    second = (second % rows + rows) % rows;
    complex covariance =
        d_doppler.covariance(d_first_bin + first, d_first_bin + second) / d_greatest_gain;
    if (first == second)
        covariance = std::max(covariance.real(), 0.0) + row_rounding;
    return covariance / std::sqrt(d_gain[first] * d_gain[second]);
}

int training_set::size() const
{
    return window.side_cells(nearer) + window.side_cells(farther) +
           (compares_halves() ? 0 : window.own_range_cells());
}

std::vector<cell_offset> training_set::cells() const
{
    std::vector<cell_offset> cells;
    for (int range = -nearer; range <= farther; ++range) {
        if (range == 0 && compares_halves())
            continue;
        for (int doppler = -window.doppler_reach(); doppler <= window.doppler_reach(); ++doppler)
            if (std::abs(range) > window.guard_range || std::abs(doppler) > window.guard_doppler)
                cells.push_back({range, doppler});
    }
    return cells;
}

complex training_set::along_range(int lag) const { return noise->along_range(lag * range_stride); }

complex training_set::between_rows(int first, int second) const
{
    return noise->between_rows(row + first * doppler_stride, row + second * doppler_stride);
}

complex_taps training_set::covariance() const
{
    std::vector<cell_offset> all = cells();
    all.insert(all.begin(), cell_offset{0, 0});
    const std::vector<complex_taps> rows = row_covariance(*this);
    const int reach = window.doppler_reach();
    const size_t size = all.size();

    complex_taps matrix(size * size);
    for (size_t j = 0; j < size; ++j) {
        for (size_t i = 0; i < size; ++i)
            matrix[j * size + i] = along_range(all[i].range - all[j].range) *
                                   rows[all[i].doppler + reach][all[j].doppler + reach];
        matrix[j * size + j] += cell_rounding;
    }
    // In a row that passes no noise, the test cell counts as having the least gain.
    matrix[0] = std::max(matrix[0].real(), 1.0);
    return matrix;
}

training_set training_set::reduced(int most) const
{
    training_set set = *this;
    bool oversampled = true;
    while (set.size() > most) {
        oversampled = oversampled && thin(set, window);
        if (!oversampled)
            shorten(set.window);
        set.nearer = reduced_room(nearer, *this, set);
        set.farther = reduced_room(farther, *this, set);
    }
    return set;
}

} // namespace gr::gpuradar::design
