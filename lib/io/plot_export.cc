// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/plot_export.h>

#include "core/checks.h"
#include "io/asterix.h"
#include "io/columns.h"
#include "io/distinct_targets.h"
#include "io/file.h"
#include "io/json_lines.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

#include <mutex>

namespace gr::gpuradar {

namespace {

class encoding_sink : public transport::cpi_block
{
protected:
    encoding_sink(const layout& plots, const std::string& path, const placement& where)
        : cpi_block(where, {check_reports(plots, stream_kind::plots)}, {}), d_plots(plots)
    {
        message_port_register_out(d_port);
        if (!path.empty())
            d_file.emplace(path, io::file::mode::write);
    }

    virtual io::packets encode(const layout& plots, const report_header& report) = 0;

private:
    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        const bool has_subscribers = !pmt::is_null(message_subscribers(d_port));
        for (int i = 0; i < cpis.count; ++i) {
            const report_header& report = read_report(in[0].row<std::byte>(0, i), d_plots);
            for (const std::string& packet : encode(d_plots, report)) {
                if (d_file)
                    d_file->append(packet);
                if (has_subscribers)
                    publish(packet, report.cpi);
            }
        }
    }

    void publish(const std::string& packet, uint64_t cpi)
    {
        const pmt::pmt_t meta =
            pmt::dict_add(pmt::make_dict(), pmt::intern("cpi"), pmt::from_uint64(cpi));
        message_port_pub(d_port, pmt::cons(meta, pmt::make_blob(packet.data(), packet.size())));
    }

    const pmt::pmt_t d_port = pmt::intern("pdus");
    layout d_plots;
    std::optional<io::file> d_file;
};

class json_sink_impl : public json_sink, public encoding_sink
{
public:
    json_sink_impl(const layout& plots, const std::string& path, std::optional<double> start_time,
                   const placement& where)
        : gr::block("json_sink", transport::no_ports(), transport::no_ports()),
          encoding_sink(plots, path, where), d_start_time(start_time)
    {
    }

private:
    io::packets encode(const layout& plots, const report_header& report) override
    {
        return io::json_lines(plots, report, d_start_time);
    }

    std::optional<double> d_start_time;
};

class asterix_sink_impl : public asterix_sink, public encoding_sink
{
public:
    asterix_sink_impl(const layout& plots, const std::string& path, io::asterix_radar radar,
                      const placement& where)
        : gr::block("asterix_sink", transport::no_ports(), transport::no_ports()),
          encoding_sink(plots, path, where), d_radar(radar), d_targets(plots)
    {
    }

    asterix_totals totals() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_totals;
    }

private:
    io::packets encode(const layout& plots, const report_header& report) override
    {
        const std::lock_guard lock(d_mutex);
        const asterix_totals before = d_totals;
        const std::vector<const plot*>& targets = d_targets.of(report);
        d_totals.repeated += report.stored - targets.size();
        io::packets blocks = io::cat048(d_radar, io::mid_time_s(plots, report), targets, d_totals);
        if (before.without_azimuth == 0 && d_totals.without_azimuth > 0)
            d_logger->warn(
                "CPI {:d} has a plot with no azimuth, which CAT048 needs; such plots are "
                "left out, so give the antenna's pointing",
                report.cpi);
        if (before.out_of_range == 0 && d_totals.out_of_range > 0)
            d_logger->warn("CPI {:d} has a plot outside CAT048's 0 to 256 NM; such plots are left "
                           "out",
                           report.cpi);
        return blocks;
    }

    io::asterix_radar d_radar;
    plots::distinct_targets d_targets;
    mutable std::mutex d_mutex;
    asterix_totals d_totals;
};

double check_start_time(std::optional<double> start_time)
{
    constexpr double year_1 = -62135596800;
    constexpr double year_10000 = 253402300800;
    return check_range("start_time", start_time.value_or(0.0), year_1, year_10000);
}

} // namespace

json_sink::sptr json_sink::make(const layout& plots, const std::string& path,
                                std::optional<double> start_time, const placement& where)
{
    check_start_time(start_time);
    return gnuradio::make_block_sptr<json_sink_impl>(plots, path, start_time, where);
}

asterix_sink::sptr asterix_sink::make(const layout& plots, const std::string& path,
                                      std::optional<double> start_time, int sac, int sic,
                                      bool simulated, const placement& where)
{
    const io::asterix_radar radar{check_range("sac", sac, 0, 255), check_range("sic", sic, 0, 255),
                                  simulated, check_start_time(start_time)};
    return gnuradio::make_block_sptr<asterix_sink_impl>(plots, path, radar, where);
}

} // namespace gr::gpuradar
