// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/beamformer.h>

#include "pipeline/arguments.h"
#include "pipeline/fixed_beams.h"
#include "pipeline/stage_block.h"
#include "stages/beamformer/spec.h"

namespace gr::gpuradar {

namespace {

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
        check_new_weights(weights, input.channels, output.channels);
        return plan_change(engine::beam_spec{input, weights}, output, at_cpi);
    }
};

} // namespace

layout beamformer::shape(const layout& input, double spacing, const std::vector<double>& angles_deg,
                         const std::string& window, double sidelobe_db,
                         const std::vector<complex_taps>& weights)
{
    return fixed_beams(check_complex_pulses(input), spacing, angles_deg, window, sidelobe_db,
                       weights)
        .output;
}

beamformer::sptr beamformer::make(const layout& input, double spacing,
                                  const std::vector<double>& angles_deg, const std::string& window,
                                  double sidelobe_db, const std::vector<complex_taps>& weights,
                                  const placement& where)
{
    const fixed_beams beams(check_complex_pulses(input), spacing, angles_deg, window, sidelobe_db,
                            weights);
    return gnuradio::make_block_sptr<beamformer_impl>(input, beams.output, beams.weights, where);
}

} // namespace gr::gpuradar
