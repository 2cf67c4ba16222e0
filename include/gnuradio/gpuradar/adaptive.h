// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <optional>

// Adaptive beams. The weights are a stream: a port for each beam, and for each CPI one row (MVDR)
// or a row for each Doppler bin (STAP). A row has a weight for each element, or with STAP for each
// element of one neighbouring bin after another. A beam is Σ conj(weight)·sample.
namespace gr::gpuradar {

//! The weights of one CPI, by beam, row and place in the row.
struct adapted_weights {
    uint64_t cpi = 0;
    int beams = 0, rows = 0;
    complex_taps values; //!< empty until a CPI has passed
};

/*!
 * \brief Finds the weights that keep interference out of each beam, from each CPI's own samples.
 *
 * Range profiles give MVDR, and complex maps give post-Doppler STAP. Range cells that stand out,
 * as a target's do, are left out of the training. With no interference the beams are the quiescent
 * ones, which are given as a beamformer's are.
 */
class GPURADAR_API adaptive_weights : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<adaptive_weights>;

    static constexpr int most_weights = 256; //!< in a row

    /*!
     * \param loading_db the diagonal loading, over the noise, which is estimated; by default
     *        usual_loading_db()
     * \param doppler_bins for maps, how many are weighed together; odd
     */
    static sptr make(const layout& input, double spacing = 0.0,
                     const std::vector<double>& angles_deg = {}, const std::string& window = "rect",
                     double sidelobe_db = 35.0, const std::vector<complex_taps>& weights = {},
                     std::optional<double> loading_db = {}, int doppler_bins = 3,
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double spacing, const std::vector<double>& angles_deg,
                        const std::string& window, double sidelobe_db,
                        const std::vector<complex_taps>& weights, std::optional<double> loading_db,
                        int doppler_bins);

    //! 10 dB for MVDR, so that a target's range sidelobes don't null it, and 0 for STAP, as clutter
    //! has many weak components. Behind a Doppler window those raise the noise's estimate, so it is
    //! −10.
    static double usual_loading_db(const layout& input);

    //! Those of the last CPI, or of one from the last 50 ms while the block has a backlog.
    virtual adapted_weights adapted() const = 0;
    //! The quiescent weights.
    virtual std::vector<complex_taps> weights() const = 0;
    //! Changes those, in the same shape, from a CPI on. Returns that CPI.
    virtual uint64_t set_weights(const std::vector<complex_taps>& weights,
                                 int64_t at_cpi = next_cpi) = 0;
};

//! \brief Forms beams with a stream of weights. Its inputs are the elements, and then the weights
//! that were found from them. Profiles give profiles, and complex maps give maps of power.
class GPURADAR_API beam_mixer : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<beam_mixer>;

    static sptr make(const std::vector<layout>& inputs, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const std::vector<layout>& inputs);
};

//! \brief Gives the plots in a fan of MVDR beams their objects' azimuths, by the adapted patterns.
//! Its inputs are the plots, and then the weights.
class GPURADAR_API beam_angles : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<beam_angles>;

    //! \param across_m each element's place, to the right
    //! \param polarity each element's sign, or empty
    static sptr make(const std::vector<layout>& inputs, const std::vector<double>& across_m,
                     const std::vector<int>& polarity = {}, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const std::vector<layout>& inputs, const std::vector<double>& across_m,
                        const std::vector<int>& polarity);
};

} // namespace gr::gpuradar
