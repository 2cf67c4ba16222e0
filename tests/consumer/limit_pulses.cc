// SPDX-License-Identifier: GPL-3.0-or-later
// Saves noise from before and from behind the limiter, which runs on the back end that is named.
#include "limiter.h"

#include <gnuradio/gpuradar/array_sink.h>
#include <gnuradio/gpuradar/faults.h>
#include <gnuradio/gpuradar/pulse_framer.h>
#include <gnuradio/gpuradar/simulator.h>
#include <gnuradio/top_block.h>

using namespace gr::gpuradar;

int main(int count, char** arguments)
{
    const placement where{count > 1 ? arguments[1] : "auto"};
    const auto pulses = layout::pulses(10e6, 5000, 16, 100, 2, 3e9);
    const auto source = simulator::make(pulses, waveform::rect(1e-6), {}, {}, 20);
    const auto framer = pulse_framer::make(pulses);
    const auto stage = limiter(pulses, 0.002F, where);
    const auto before = array_sink::make(pulses, "before.npy");
    const auto behind = array_sink::make(stage->output_layout(), "behind.npy");

    const auto graph = gr::make_top_block("limit_pulses");
    for (int channel = 0; channel < pulses.channels; ++channel) {
        graph->connect(source, channel, framer, channel);
        graph->connect(framer, channel, before, channel);
        graph->connect(framer, channel, stage, channel);
        graph->connect(stage, channel, behind, channel);
    }
    graph->run();
    return take_faults().empty() ? 0 : 1;
}
