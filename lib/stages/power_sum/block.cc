// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/power_sum.h>

#include "pipeline/arguments.h"
#include "pipeline/stage_block.h"
#include "stages/power_sum/spec.h"

namespace gr::gpuradar {

layout power_sum::shape(const layout& input, int channels)
{
    require(check_map(input).channels % check_range("channels", channels, 1, input.channels) == 0,
            "channels is {}, but must divide the input's {}", channels, input.channels);
    layout output = input;
    output.type = sample_type::float32;
    output.channels = output.searched = channels;
    output.summed = input.summed * (input.channels / channels);
    output.beam_angles_deg.clear();
    output.doppler.mtd_canceller.clear();
    return output;
}

power_sum::sptr power_sum::make(const layout& input, int channels, const placement& where)
{
    return gnuradio::make_block_sptr<fixed_stage_block<power_sum>>(
        "power_sum", where, input, shape(input, channels), [&](int) {
            return engine::power_sum_spec{input, channels};
        });
}

} // namespace gr::gpuradar
