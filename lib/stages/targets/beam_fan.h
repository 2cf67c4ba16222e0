// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::targets {

//! Finds the objects in one range-Doppler cell from their amplitudes in a fan of beams.
class beam_fan
{
public:
    struct source {
        double sine; //!< of its angle from boresight
        double amplitude;
    };

    //! Without a taper in the layout, the beams are taken as Gaussian: \p beamwidth_deg wide, or
    //! if that is 0 a little wider than their spacing.
    beam_fan(const layout& plots, double beamwidth_deg);

    double width_deg() const;
    int nearest_beam(double sine) const;

    //! \param amplitudes by beam, and 0 where there is no plot
    //! \param noise the rms amplitude of noise
    std::vector<source> sources(const std::vector<double>& amplitudes, double noise) const;

private:
    struct sample {
        double sine, amplitude;
    };

    double gain(double offset) const;
    double envelope(double offset) const;
    double explained(const std::vector<source>& known, double sine) const;
    source one_source(const std::vector<sample>& near, double centre, double floor) const;
    std::vector<source> two_sources(const std::vector<sample>& near, double centre) const;

    std::vector<double> d_sines; //!< of the beams
    // Both by the offset in sine, in steps of d_step. The gain is signed.
    std::vector<double> d_gain, d_envelope;
    double d_step = 0.0;
    double d_width = 0.0; //!< in sine, at 3 dB
};

} // namespace gr::gpuradar::targets
