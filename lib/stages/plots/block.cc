// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/plot_extractor.h>

#include "core/clock.h"
#include "detect/slow_rows.h"
#include "device/cpu/thread_queue.h"
#include "dsp/tables.h"
#include "pipeline/arguments.h"
#include "pipeline/bearings.h"
#include "pipeline/schedule.h"
#include "stages/plots/plot_finder.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

class plot_extractor_impl : public plot_extractor, public transport::cpi_block
{
public:
    plot_extractor_impl(const layout& input, double resolve_db, bool reject_sidelobes,
                        antenna pointing, const placement& where)
        : gr::block("plot_extractor", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {input}, {shape(input, resolve_db, reject_sidelobes, pointing)}),
          d_input(input), d_resolve_db(resolve_db), d_reject_sidelobes(reject_sidelobes),
          d_antenna(std::move(pointing)), d_zones(input, d_antenna),
          d_finders(finder_for(input.range))
    {
    }

    uint64_t set_range_filters(const range_filters& filters, int64_t at_cpi) override
    {
        return d_finders.change(at_cpi, [&](const auto&) { return finder_for(filters); });
    }

private:
    struct fitted_finder {
        layout map;
        std::shared_ptr<plot_finder> finder;
        uint64_t pulse_id;
    };

    struct helper {
        fitted_finder kept;
        engine::cpu::thread_queue thread;
    };

    fitted_finder finder_for(const range_filters& filters) const
    {
        layout changed = d_input;
        changed.range = filters;
        return {changed, std::make_shared<plot_finder>(changed, d_resolve_db, d_reject_sidelobes),
                transport::changed_pulse::id_of(filters)};
    }

    int admit(const engine::batch& cpis) override
    {
        const int count = d_finders.begin(cpis);
        if (const auto& pulse = inputs()[0].pulse();
            pulse && pulse->id != d_finders.current().pulse_id)
            d_finders.amend(finder_for(pulse->applied_to(d_input.range)));
        return count;
    }

    //! A GPU can make detections faster than one core makes plots of them. So CPIs that have piled
    //! up are shared among a few threads, where that is worth waking them.
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        constexpr double least_share = 50e-6; // s
        static const size_t most = std::clamp(std::thread::hardware_concurrency() / 4, 2U, 4U);
        const int shares = static_cast<int>(std::clamp<double>(
            d_cpi_seconds * cpis.count / least_share, 1, std::min<size_t>(most, cpis.count)));
        const fitted_finder& own = d_finders.current();
        const auto take = [&, shares](plot_finder& finder, int share) {
            for (int i = share; i < cpis.count; i += shares)
                extract(finder, in[0], out[0], i);
        };
        while (static_cast<int>(d_helpers.size()) < shares - 1)
            d_helpers.emplace_back();
        for (int share = 1; share < shares; ++share)
            d_helpers[share - 1].thread.add([&, share, &kept = d_helpers[share - 1].kept] {
                if (!kept.finder || kept.pulse_id != own.pulse_id)
                    kept = finder_for(own.map.range);
                take(*kept.finder, share);
            });

        // Even after an error, all must have finished with the rings.
        std::exception_ptr error;
        const auto attempt = [&](const auto& work) {
            try {
                work();
            } catch (const std::exception&) {
                error = std::current_exception();
            }
        };
        const double began = monotonic_seconds();
        attempt([&] { take(*own.finder, 0); });
        d_cpi_seconds = (monotonic_seconds() - began) / engine::parts_of(cpis.count, shares);
        for (int share = 1; share < shares; ++share)
            attempt([&] { d_helpers[share - 1].thread.drain(); });
        if (error)
            std::rethrow_exception(error);
        if (cpis.count == 1)
            keep_for_rehearsal(read_report(in[0].row<std::byte>(0, 0), d_input));
    }

    //! Only as many as can be rehearsed in the moment before the next CPI ends.
    void keep_for_rehearsal(const report_header& report)
    {
        constexpr uint64_t most = 128;
        d_last_cells.assign(records_of<detection>(&report),
                            records_of<detection>(&report) + std::min(report.stored, most));
        d_last_surveys.assign(design::surveys_of(report),
                              design::surveys_of(report) +
                                  std::min(design::survey_count(report), most));
    }

    void rehearse() override
    {
        if (!d_last_cells.empty())
            d_finders.current().finder->find(d_last_cells.data(), d_last_cells.size(),
                                             d_last_surveys.data(), d_last_surveys.size(), 0);
    }

    void extract(plot_finder& finder, const engine::cube& in, const engine::cube& out, int i) const
    {
        const report_header& detections = read_report(in.row<std::byte>(0, i), d_input);
        if (!d_zones.empty())
            finder.heed(d_zones, detections.cpi);
        const std::vector<plot>& plots = finder.find(
            records_of<detection>(&detections), detections.stored, design::surveys_of(detections),
            design::survey_count(detections), slowest_bin(detections));
        report_header& report = *out.row<report_header>(0, i);
        report = detections;
        report.magic = plots_magic;
        report.found = report.stored = plots.size();
        design::clear_surveys(report);
        note_slowest_bin(report, 0);
        const pointing looking = d_antenna.at(d_input, report.cpi);
        std::transform(plots.begin(), plots.end(), records_of<plot>(&report), [&](plot target) {
            target.range_rate_mps = d_input.range_rate_mps(target.doppler_bin, report.cpi);
            target.azimuth_deg = looking.azimuth_deg;
            target.elevation_deg = looking.elevation_deg;
            if (target.channel < d_input.beam_angles_deg.size())
                target.azimuth_deg =
                    offset_angle(target.azimuth_deg, d_input.beam_angles_deg[target.channel]);
            return target;
        });
        mark_bearings(report, !std::isnan(looking.azimuth_deg));
        mark_coupling(report, finder.coupling());
        wrap_bearings(report);
    }

    layout d_input;
    double d_resolve_db;
    bool d_reject_sidelobes;
    antenna d_antenna;
    zone_map d_zones;
    schedule<fitted_finder> d_finders;
    std::vector<detection> d_last_cells;
    std::vector<design::survey> d_last_surveys;
    double d_cpi_seconds = 0.0;
    std::deque<helper> d_helpers;
};

} // namespace

int plot_extractor::noise_reach(int pulse_samples)
{
    return design::survey_reach(check_range("pulse_samples", pulse_samples, 0, limits::cells));
}

layout plot_extractor::shape(const layout& input, double resolve_db, bool /*reject_sidelobes*/,
                             const antenna& /*pointing*/)
{
    layout plots = check_reports(input, stream_kind::detections);
    check_range("resolve_db", resolve_db, 0.0, 200.0);
    plots.kind = stream_kind::plots;
    return plots;
}

plot_extractor::sptr plot_extractor::make(const layout& input, double resolve_db,
                                          bool reject_sidelobes, const antenna& pointing,
                                          const placement& where)
{
    return gnuradio::make_block_sptr<plot_extractor_impl>(input, resolve_db, reject_sidelobes,
                                                          pointing, where);
}

} // namespace gr::gpuradar
