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

const layout& check_exported(const layout& reports)
{
    return check_input(reports, {stream_kind::plots, stream_kind::targets, stream_kind::tracks}, {},
                       "plots, from a plot extractor, or targets or tracks");
}

class encoding_sink : public transport::cpi_block
{
protected:
    encoding_sink(const layout& plots, const std::string& path, const placement& where)
        : cpi_block(where, {check_exported(plots)}, {}), d_plots(plots)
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
                      antenna pointing, std::optional<site> place, const placement& where)
        : gr::block("asterix_sink", transport::no_ports(), transport::no_ports()),
          encoding_sink(plots, path, where), d_radar(radar), d_antenna(std::move(pointing)),
          d_site(place), d_targets(plots)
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
        io::packets blocks;
        if (plots.kind == stream_kind::plots)
            add_plots(blocks, plots, report);
        else if (plots.kind == stream_kind::targets)
            add_targets(blocks, plots, report);
        else
            add_tracks(blocks, report);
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

    void add_plots(io::packets& blocks, const layout& plots, const report_header& report)
    {
        const std::vector<const plot*>& distinct = d_targets.of(report);
        d_totals.repeated += report.stored - distinct.size();
        for (const plot* each : distinct) {
            target_record found{};
            found.time_s = io::mid_time_s(plots, report);
            found.range_m = each->range_m;
            found.range_rate_mps = each->range_rate_mps;
            found.azimuth_deg = each->azimuth_deg;
            io::add_cat048(blocks, d_radar, found, d_totals);
        }
    }

    void add_targets(io::packets& blocks, const layout& targets, const report_header& report)
    {
        for (uint64_t i = 0; i < report.stored; ++i)
            io::add_cat048(blocks, d_radar, records_of<target_record>(&report)[i], d_totals);
        if (d_antenna.rpm() != 0 && std::exchange(d_marked_cpi, report.cpi) != report.cpi)
            io::add_cat034(blocks, d_radar, d_antenna, targets.time_s(report.cpi),
                           targets.time_s(report.cpi + 1));
    }

    void add_tracks(io::packets& blocks, const report_header& report)
    {
        for (uint64_t i = 0; i < report.stored; ++i) {
            const track_record& each = records_of<track_record>(&report)[i];
            io::add_cat062(blocks, d_radar, d_site, each, each.track > d_newest_track, d_totals);
            d_newest_track = std::max(d_newest_track, each.track);
        }
    }

    io::asterix_radar d_radar;
    antenna d_antenna;
    std::optional<site> d_site;
    uint64_t d_marked_cpi = UINT64_MAX, d_newest_track = 0;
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
    return make(plots, path, start_time, sac, sic, simulated, antenna(), std::nullopt, where);
}

asterix_sink::sptr asterix_sink::make(const layout& reports, const std::string& path,
                                      std::optional<double> start_time, int sac, int sic,
                                      bool simulated, const antenna& pointing,
                                      std::optional<site> place, const placement& where)
{
    if (place) {
        check_range("latitude_deg", place->latitude_deg, -90, 90);
        check_range("longitude_deg", place->longitude_deg, -180, 180);
    }
    const io::asterix_radar radar{check_range("sac", sac, 0, 255), check_range("sic", sic, 0, 255),
                                  simulated, check_start_time(start_time)};
    return gnuradio::make_block_sptr<asterix_sink_impl>(reports, path, radar, pointing, place,
                                                        where);
}

} // namespace gr::gpuradar
