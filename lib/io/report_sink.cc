// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/report_sink.h>

#include "core/checks.h"
#include "core/clock.h"
#include "core/records.h"
#include "io/classes.h"
#include "io/columns.h"
#include "io/file.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

#include <mutex>

namespace gr::gpuradar {

namespace {

template <typename Record>
pmt::pmt_t make_pdu(const layout& reports, const report_header& report)
{
    using table = io::table<Record>;
    std::array<std::vector<double>, table::columns.size()> columns;
    for (uint64_t record = 0; record < report.stored; ++record) {
        const auto values = table::row(reports, report, records_of<Record>(&report)[record]);
        for (size_t i = 0; i < values.size(); ++i)
            columns[i].push_back(values[i]);
    }
    pmt::pmt_t meta = pmt::make_dict();
    const auto put = [&](const char* key, const pmt::pmt_t& value) {
        meta = pmt::dict_add(meta, pmt::intern(key), value);
    };
    for (size_t i = 0; i < columns.size(); ++i)
        put(table::columns[i].name, pmt::init_f64vector(columns[i].size(), columns[i]));
    if (const auto classes = io::classes_of(reports, report); !classes.empty()) {
        const pmt::pmt_t names = pmt::make_vector(classes.size(), pmt::PMT_NIL);
        std::vector<double> scores;
        for (const io::record_class& each : classes) {
            pmt::vector_set(names, scores.size(), pmt::intern(std::string(each.name)));
            scores.push_back(each.score);
        }
        put("class", names);
        put("class_score", pmt::init_f64vector(scores.size(), scores));
    }
    put("cpi", pmt::from_uint64(report.cpi));
    if (table::kind < stream_kind::targets)
        put("time_s", pmt::from_double(report.time_s));
    put("status", pmt::from_long(report.status));
    put("found", pmt::from_uint64(report.found));
    return pmt::cons(
        meta, pmt::init_u8vector(report.stored * sizeof(Record), records_of<uint8_t>(&report)));
}

template <typename Record>
class report_sink_impl : public report_sink<Record>, public transport::cpi_block
{
    static constexpr stream_kind kind = io::table<Record>::kind;
    static constexpr bool warns = kind == stream_kind::detections;

public:
    report_sink_impl(const layout& input, const std::string& path, int keep, const placement& where)
        : gr::block(std::string(record_kind_of(kind).name) + "_sink", transport::no_ports(),
                    transport::no_ports()),
          cpi_block(where, {check_reports(input, kind)}, {}), d_input(input),
          d_keep(check_range("keep", keep, -1, INT32_MAX))
    {
        message_port_register_out(d_port);
        if (!path.empty())
            d_file.emplace(path, io::file::mode::write).append(io::csv_heading<Record>());
    }

    sink_totals totals() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_totals;
    }

    std::vector<kept_report<Record>> take() override
    {
        const std::lock_guard lock(d_mutex);
        std::vector<kept_report<Record>> taken(std::make_move_iterator(d_kept.begin()),
                                               std::make_move_iterator(d_kept.end()));
        d_kept.clear();
        return taken;
    }

    bool may_be_escorted() const override { return !d_file; }

private:
    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        const double arrival = monotonic_seconds();
        const bool has_subscribers = !pmt::is_null(message_subscribers(d_port));
        for (int i = 0; i < cpis.count; ++i) {
            const report_header& report = read_report(in[0].row<std::byte>(0, i), d_input);
            if (d_file) {
                finish_heading(report);
                d_text.clear();
                io::append_csv<Record>(d_text, d_input, report);
                d_file->append(d_text);
            }
            if (has_subscribers && (kind != stream_kind::targets || report.stored > 0))
                message_port_pub(d_port, make_pdu<Record>(d_input, report));
            count(report, arrival);
        }
    }

    //! Adds the classes' columns to the heading, if the first report has classes.
    void finish_heading(const report_header& report)
    {
        if (std::exchange(d_has_heading, true) ||
            appendix_of(report, d_input, appendix_kind::evidence).width == 0)
            return;
        d_file->append("class,class_score\n");
        d_file->overwrite(io::csv_heading<Record>().size() - 1, ",");
    }

    void count(const report_header& report, double arrival)
    {
        const std::lock_guard lock(d_mutex);
        const bool spoilt = (report.status & status::not_finite) != 0;
        const int cpis =
            kind < stream_kind::targets ? d_input.integrated - inputs()[0].lacking() : 1;
        const bool is_first_spoilt = spoilt && d_totals.cpis_not_finite == 0;
        (spoilt ? d_totals.cpis_not_finite : d_totals.cpis) += cpis;
        if (is_first_spoilt && warns)
            d_logger->warn("CPI {:d} has a NaN or an infinity; such CPIs are dropped", report.cpi);
        if ((report.status & status::overflowed) != 0 && ++d_totals.cpis_overflowed == 1 && warns)
            d_logger->warn("CPI {:d} has {:d} detections, of which {:d} fit its report: raise the "
                           "detector's capacity, or lower its pfa",
                           report.cpi, report.found, report.stored);
        d_totals.cells_tested += report.cells_tested;
        d_totals.found += report.found;
        d_totals.stored += report.stored;
        d_totals.last_arrival = arrival;
        if constexpr (kind == stream_kind::tracks)
            if (report.stored > 0)
                d_totals.tracks =
                    std::max(d_totals.tracks, records_of<Record>(&report)[report.stored - 1].track);
        if (d_keep == 0)
            return;
        if (d_kept.size() == static_cast<size_t>(d_keep))
            d_kept.pop_front();
        const auto* records = records_of<Record>(&report);
        d_kept.push_back({report, arrival, {records, records + report.stored}});
        kept_report<Record>& kept = d_kept.back();
        if (const appendix evidence = appendix_of(report, d_input, appendix_kind::evidence);
            evidence.width > 0)
            kept.appendix.assign(reinterpret_cast<const char*>(records + report.stored),
                                 evidence.bytes(report.stored));
        for (const io::record_class& each : io::classes_of(d_input, report))
            kept.classes.emplace_back(each.name, each.score);
    }

    const pmt::pmt_t d_port = pmt::intern("pdus");
    layout d_input;
    int d_keep;
    std::optional<io::file> d_file;
    bool d_has_heading = false; //!< a whole one, which takes a report
    std::string d_text;

    mutable std::mutex d_mutex;
    sink_totals d_totals;
    std::deque<kept_report<Record>> d_kept;
};

} // namespace

template <typename Record>
typename report_sink<Record>::sptr report_sink<Record>::make(const layout& input,
                                                             const std::string& path, int keep,
                                                             const placement& where)
{
    return gnuradio::make_block_sptr<report_sink_impl<Record>>(input, path, keep, where);
}

template class report_sink<detection>;
template class report_sink<plot>;
template class report_sink<target_record>;
template class report_sink<track_record>;

} // namespace gr::gpuradar
