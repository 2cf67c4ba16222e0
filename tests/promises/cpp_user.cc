// SPDX-License-Identifier: GPL-3.0-or-later
// Each block's make(), with all the arguments of 1.0.0. It is compiled, and never run.
#include <gnuradio/gpuradar/beamformer.h>
#include <gnuradio/gpuradar/cfar.h>
#include <gnuradio/gpuradar/clutter_map.h>
#include <gnuradio/gpuradar/cpi_merger.h>
#include <gnuradio/gpuradar/cpi_packets.h>
#include <gnuradio/gpuradar/ddc.h>
#include <gnuradio/gpuradar/file_source.h>
#include <gnuradio/gpuradar/leakage_lock.h>
#include <gnuradio/gpuradar/map_probe.h>
#include <gnuradio/gpuradar/map_sink.h>
#include <gnuradio/gpuradar/monopulse.h>
#include <gnuradio/gpuradar/mtd.h>
#include <gnuradio/gpuradar/mtd_fir.h>
#include <gnuradio/gpuradar/mti.h>
#include <gnuradio/gpuradar/plot_export.h>
#include <gnuradio/gpuradar/plot_extractor.h>
#include <gnuradio/gpuradar/pulse_compression.h>
#include <gnuradio/gpuradar/pulse_framer.h>
#include <gnuradio/gpuradar/pulse_train.h>
#include <gnuradio/gpuradar/radio_monitor.h>
#include <gnuradio/gpuradar/range_fft.h>
#include <gnuradio/gpuradar/range_merger.h>
#include <gnuradio/gpuradar/repeat_source.h>
#include <gnuradio/gpuradar/report_joiner.h>
#include <gnuradio/gpuradar/report_sink.h>
#include <gnuradio/gpuradar/sigmf_sink.h>
#include <gnuradio/gpuradar/simulator.h>
#include <gnuradio/gpuradar/stream_ddc.h>

void make_every_block(const gr::gpuradar::layout& in, const gr::gpuradar::waveform& pulse,
                      const gr::gpuradar::placement& where)
{
    using namespace gr::gpuradar;
    asterix_sink::make(in, "path", 0.0, 0, 0, false, where)->totals();
    beamformer::make(in, 0.05, {0.0}, "rect", 35.0, {}, where)->set_weights({{1.0}}, next_cpi);
    cfar::make(in, "go", 1e-6, 16, 3, 0, 0, "exact", 0.75, 0, false, false, where)->set_pfa(0.1, 0);
    cfar::make(in)->set_range_filters(in.range, 0);
    clutter_map::make(in, 1e-6, 0.125, 2, 8, 0, antenna(), 0, where)->set_frozen(true, 0);
    cpi_merger::make({in, in}, {}, false, where);
    cpi_packer::make(in, where);
    cpi_unpacker::make(in, where)->totals();
    ddc::make(in, 1e6, 4, 0.0, {}, "continuous", where);
    file_source::make({{extent{"path", 0, -1, 0}}}, 8, 1e6, where)->finish();
    json_sink::make(in, "path", 0.0, where);
    leakage_lock::make(in, pulse, "fc32", 20.0, 0.0, where);
    map_probe::make(in, 256, 1024, 0.05, where)->frame();
    map_sink::make(in, "path", "index", where);
    monopulse::make(in, 0.5, 0.5, {}, {}, 1.0, 1.0, where);
    mtd::make(in, "hamming", 35.0, 0, 0, {}, "power", -1, true, where);
    mtd_fir::make(in, 1.0, 50.0, 35.0, 0, {}, 0, {}, "power", where);
    mti::make(in, 3, {}, where)->set_layout_check(false);
    plot_extractor::make(in, 3.0, true, antenna(), where)->set_range_filters(in.range, 0);
    pulse_compression::make(in, pulse, "hann", 35.0, 0, 0, 0, true, where)->set_waveform(pulse, 0);
    pulse_framer::make(in, "", "ports", false, {}, 0, 0, where)->set_time_origin(0.0);
    pulse_train::make(in, pulse, "bursts", 0.0, 0.7, 0, "fc32", "", where)->set_waveform(pulse, 0);
    radio_monitor::make(in, "sc16", -1.0, 0, 10.0, where)->totals();
    range_fft::make(in, pulse, "hamming", 35.0, where);
    range_merger::make({in, in}, where);
    repeat_source::make(in, &in, sizeof in, 0, false, false, where);
    report_joiner::make({in, in}, where);
    detection_sink::make(in, "path", 0, where)->totals();
    plot_sink::make(in, "path", 0, where)->take();
    sigmf_sink::make(in, "path", "sc16", where);
    simulator::make(in, pulse, scene(), antenna(), 0, false, where)->truth(0);
    stream_ddc::make(1e6, 1e5, 4, "float32", 0.0, {}, 1, where);
}
