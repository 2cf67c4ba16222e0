// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Forms simultaneous beams from channels: beam b is Σ conj(weights[b][n])·x[n].
class GPURADAR_API beamformer : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<beamformer>;

    /*!
     * \param spacing m between the elements of a uniform line array
     * \param angles_deg of each beam from broadside. With \p weights they only label the beams
     * \param window the array's taper
     * \param weights a row for each beam, used as given, in place of the line array's
     */
    static sptr make(const layout& input, double spacing = 0.0,
                     const std::vector<double>& angles_deg = {}, const std::string& window = "rect",
                     double sidelobe_db = 35.0, const std::vector<complex_taps>& weights = {},
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double spacing, const std::vector<double>& angles_deg,
                        const std::string& window, double sidelobe_db,
                        const std::vector<complex_taps>& weights);

    virtual std::vector<complex_taps> weights() const = 0;
    //! Changes the weights, in the same shape, from a CPI on. Returns that CPI.
    virtual uint64_t set_weights(const std::vector<complex_taps>& weights,
                                 int64_t at_cpi = next_cpi) = 0;
};

} // namespace gr::gpuradar
