// SPDX-License-Identifier: GPL-3.0-or-later
// Simulates one target, and prints the CPI, range and range rate of each plot.
#include <gnuradio/gpuradar/cfar.h>
#include <gnuradio/gpuradar/faults.h>
#include <gnuradio/gpuradar/mtd.h>
#include <gnuradio/gpuradar/plot_extractor.h>
#include <gnuradio/gpuradar/pulse_compression.h>
#include <gnuradio/gpuradar/pulse_framer.h>
#include <gnuradio/gpuradar/report_sink.h>
#include <gnuradio/gpuradar/simulator.h>
#include <gnuradio/top_block.h>

#include <iostream>

using namespace gr::gpuradar;

int main()
{
    const auto pulses = layout::pulses(10e6, 5000, 64, 512, 1, 3e9);
    const auto chirp = waveform::lfm(8.5e-6, 8e6);
    scene shown;
    shown.targets.push_back({3000.0, 40.0, 30.0, {}});

    const auto source = simulator::make(pulses, chirp, shown, {}, 4);
    const auto framer = pulse_framer::make(pulses);
    const auto compression = pulse_compression::make(framer->output_layout(), chirp);
    const auto doppler = mtd::make(compression->output_layout());
    const auto detector = cfar::make(doppler->output_layout(), "go", 1e-9);
    const auto extractor = plot_extractor::make(detector->output_layout());
    const auto sink = plot_sink::make(extractor->output_layout(), "", -1);

    const auto graph = gr::make_top_block("find_target");
    const gr::block_vector_t chain{source, framer, compression, doppler, detector, extractor, sink};
    for (size_t i = 1; i < chain.size(); ++i)
        graph->connect(chain[i - 1], 0, chain[i], 0);
    graph->run();

    for (const auto& report : sink->take())
        for (const plot& found : report.records)
            std::cout << "plot " << report.header.cpi << ' ' << found.range_m << ' '
                      << found.range_rate_mps << '\n';
    return take_faults().empty() ? 0 : 1;
}
