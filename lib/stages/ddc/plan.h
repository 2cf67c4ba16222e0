// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"
#include "stages/ddc/spec.h"

#include <optional>

namespace gr::gpuradar {

struct ddc_band {
    real_taps low_pass; //!< of unit gain
    //! Hz from the IF to the last FMCW beat that passes; none if the band is centred on the IF.
    std::optional<double> beats;
};

//! Checks a DDC's arguments and returns what it passes.
ddc_band ddc_filter(const layout& input, double if_frequency, int decimation, double bandwidth,
                    const real_taps& taps, const std::string& sweep);

//! What a DDC runs. The engines' filters are real, so a band beside the IF is mixed to zero to be
//! filtered, and then mixed back.
struct ddc_plan {
    //! The oscillators restart in each row.
    ddc_plan(const layout& input, double if_frequency, int decimation, const ddc_band& band);

    engine::ddc_spec down;
    std::optional<engine::oscillator> back; //!< at the output's rate

    std::unique_ptr<engine::transform> make(engine::processor& processor) const;
};

} // namespace gr::gpuradar
