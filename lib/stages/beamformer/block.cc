// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/beamformer.h>

#include "dsp/windows.h"
#include "pipeline/arguments.h"
#include "pipeline/stage_block.h"
#include "stages/beamformer/beams.h"
#include "stages/beamformer/spec.h"

namespace gr::gpuradar {

namespace {

//! The weights that were given, or else a line array's.
std::vector<complex_taps> chosen_weights(const layout& input, double spacing,
                                         const std::vector<double>& angles_deg,
                                         const std::string& window, double sidelobe_db,
                                         const std::vector<complex_taps>& weights)
{
    check_complex_pulses(input);
    std::vector<complex_taps> chosen = weights;
    if (chosen.empty()) {
        require(input.carrier_frequency > 0,
                "carrier_frequency is 0, but a line array's beams need it");
        chosen = design::line_array_weights(input.channels,
                                            check_positive("spacing", spacing) *
                                                input.carrier_frequency / input.wave_speed,
                                            angles_deg, window, sidelobe_db);
    }
    check_matrix("weights", chosen, input.channels, limits::channels);
    require(angles_deg.empty() || angles_deg.size() == chosen.size(),
            "angles_deg has {} values, but must have none or one for each of the {} beams",
            angles_deg.size(), chosen.size());
    return chosen;
}

class beamformer_impl : public beamformer, public stage_block
{
public:
    beamformer_impl(const layout& input, const layout& output,
                    const std::vector<complex_taps>& weights, const placement& where)
        : gr::block("beamformer", transport::no_ports(), transport::no_ports()),
          stage_block(where, input, output)
    {
        plan(engine::beam_spec{input, weights}, output);
    }

    std::vector<complex_taps> weights() const override
    {
        return latest_spec<engine::beam_spec>().weights;
    }

    uint64_t set_weights(const std::vector<complex_taps>& weights, int64_t at_cpi) override
    {
        const layout& input = inputs()[0].stream();
        const layout output = output_layout();
        check_matrix("weights", weights, input.channels, limits::channels);
        require(weights.size() == static_cast<size_t>(output.channels),
                "weights has {} rows, but must have {}, one for each output", weights.size(),
                output.channels);
        return plan_change(engine::beam_spec{input, weights}, output, at_cpi);
    }
};

} // namespace

layout beamformer::shape(const layout& input, double spacing, const std::vector<double>& angles_deg,
                         const std::string& window, double sidelobe_db,
                         const std::vector<complex_taps>& weights)
{
    layout output = input;
    output.channels = output.searched = static_cast<int>(
        chosen_weights(input, spacing, angles_deg, window, sidelobe_db, weights).size());
    output.beam_angles_deg = angles_deg;
    output.beam_taper.clear();
    if (weights.empty()) {
        output.beam_taper = design::window(window, input.channels, sidelobe_db);
        output.beam_spacing = spacing * input.carrier_frequency / input.wave_speed;
    }
    return output;
}

beamformer::sptr beamformer::make(const layout& input, double spacing,
                                  const std::vector<double>& angles_deg, const std::string& window,
                                  double sidelobe_db, const std::vector<complex_taps>& weights,
                                  const placement& where)
{
    return gnuradio::make_block_sptr<beamformer_impl>(
        input, shape(input, spacing, angles_deg, window, sidelobe_db, weights),
        chosen_weights(input, spacing, angles_deg, window, sidelobe_db, weights), where);
}

} // namespace gr::gpuradar
