// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <functional>

namespace gr::gpuradar {

/*!
 * \brief Cuts a chip of the map around each plot, and passes the plots on with their chips.
 *
 * A chip is in dB over the plot's noise, with the plot's strongest cell at [rows / 2, cells / 2].
 * Doppler wraps if the map has every bin once. Otherwise it repeats its ends, as range does.
 */
class GPURADAR_API chip_cutter : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<chip_cutter>;
    static constexpr int most_side = 1024;

    //! \param inputs the plots, the CFAR's maps, and any clutter map's maps
    static sptr make(const std::vector<layout>& inputs, int rows, int cells,
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const std::vector<layout>& inputs, int rows, int cells);
};

//! \brief Writes a chip_cutter's chips as a .npy file of [plot, 1, row, cell].
class GPURADAR_API chip_sink : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<chip_sink>;

    static sptr make(const layout& input, const std::string& path, int rows, int cells,
                     const placement& where = {});
};

//! The chips of one CPI's plots, on the host, as [plot, row, cell].
struct chip_array {
    const float* values;
    size_t plots;
    int rows;
    int cells;
};

/*!
 * \brief Gives each of a chip_cutter's plots a class, by a model of your own.
 *
 * The model's evidence travels with the plots. Targets and tracks add it up, and sinks give the
 * likeliest class and its probability.
 */
class GPURADAR_API plot_classifier : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<plot_classifier>;
    //! Writes the logits of some chips, as [plot, class].
    using model = std::function<void(const chip_array& chips, float* logits)>;
    static constexpr int most_classes = 64;
    static constexpr int most_name_bytes = 64;

    static sptr make(const layout& input, model logits, const std::vector<std::string>& classes,
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, const std::vector<std::string>& classes);
};

} // namespace gr::gpuradar
