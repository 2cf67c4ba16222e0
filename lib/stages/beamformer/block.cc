// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/beamformer.h>

#include "pipeline/arguments.h"
#include "pipeline/stage_block.h"
#include "stages/beamformer/beams.h"

namespace gr::gpuradar {

namespace {

class beamformer_impl : public beamformer, public stage_block
{
public:
    beamformer_impl(const layout& input, const layout& output,
                    const std::vector<complex_taps>& weights, const placement& where)
        : gr::block("beamformer", transport::no_ports(), transport::no_ports()),
          stage_block(where, input, output), d_spec{input, weights}
    {
        plan(d_spec, output);
    }

    std::vector<complex_taps> weights() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_spec.weights;
    }

    uint64_t set_weights(const std::vector<complex_taps>& weights, int64_t at_cpi) override
    {
        const std::lock_guard lock(d_mutex);
        check_matrix("weights", weights, d_spec.input.channels, limits::channels);
        require(weights.size() == d_spec.weights.size(),
                "weights has {} rows, but must have {}, one for each output", weights.size(),
                d_spec.weights.size());
        const uint64_t cpi =
            plan_change(engine::beam_spec{d_spec.input, weights}, output_layout(), at_cpi);
        d_spec.weights = weights;
        return cpi;
    }

private:
    mutable std::mutex d_mutex;
    engine::beam_spec d_spec;
};

} // namespace

beamformer::sptr beamformer::make(const layout& input, double spacing,
                                  const std::vector<double>& angles_deg, const std::string& window,
                                  double sidelobe_db, const std::vector<complex_taps>& weights,
                                  const placement& where)
{
    check_complex_pulses(input);
    std::vector<complex_taps> chosen = weights;
    if (chosen.empty()) {
        require(input.carrier_frequency > 0,
                "carrier_frequency is 0, but a line array's beams need it");
        chosen = design::line_array_weights(input.channels,
                                            check_positive("spacing", spacing) *
                                                input.carrier_frequency / speed_of_light,
                                            angles_deg, window, sidelobe_db);
    }
    check_matrix("weights", chosen, input.channels, limits::channels);
    require(angles_deg.empty() || angles_deg.size() == chosen.size(),
            "angles_deg has {} values, but must have none or one for each of the {} beams",
            angles_deg.size(), chosen.size());

    layout output = input;
    output.channels = output.searched = static_cast<int>(chosen.size());
    output.beam_angles_deg = angles_deg;
    return gnuradio::make_block_sptr<beamformer_impl>(input, output, chosen, where);
}

} // namespace gr::gpuradar
