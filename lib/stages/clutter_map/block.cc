// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/clutter_map.h>

#include "detect/reports.h"
#include "detect/zones.h"
#include "device/map_cells.h"
#include "pipeline/arguments.h"
#include "pipeline/schedule.h"
#include "stages/clutter_map/multipliers.h"
#include "stages/clutter_map/spec.h"
#include "transport/stream_block.h"

#include <optional>
#include <utility>

namespace gr::gpuradar {

namespace {

std::vector<float> multipliers_for(double weight, double pfa, int scan_cpis)
{
    return design::clutter_map_multipliers(
        weight, check_range("pfa", pfa, limits::least_pfa, limits::most_pfa), scan_cpis);
}

//! How many CPIs are averaged into one scan. For a beam that dwells it is 1: its CPIs see much the
//! same clutter, so their mean would be less steady than the multipliers assume. For a beam that
//! turns it is all that cross the sector, as each sees different ground.
int scan_cpis_of(const antenna& pointing, const layout& stream)
{
    return std::min<int>(pointing.sector_cpis(stream), limits::scans);
}

//! A spec with all that sets the map's size, and nothing else.
engine::clutter_map_spec sized_spec(const layout& input, int doppler_bins, const antenna& pointing)
{
    check_range("doppler_bins", doppler_bins, 0, limits::rows);
    const int zero_row = -check_map(input).doppler.first_bin;
    engine::clutter_map_spec spec{};
    spec.input = input;
    spec.first_row = std::max(zero_row - doppler_bins, 0);
    spec.rows = std::min(zero_row + doppler_bins + 1, input.rows) - spec.first_row;
    spec.positions = pointing.positions(input);
    spec.rule.scan_cpis = scan_cpis_of(pointing, input);
    return spec;
}

class clutter_map_impl : public clutter_map, public transport::cpi_block
{
public:
    clutter_map_impl(engine::clutter_map_spec spec, double weight, const layout& reports,
                     antenna pointing, const placement& where)
        : gr::block("clutter_map", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {spec.input}, {reports}), d_reports(reports), d_weight(weight),
          d_antenna(std::move(pointing)), d_zones(spec.input, d_antenna),
          d_cells(searched_cells(spec.input, spec.rows)),
          d_tuned(std::make_shared<std::vector<float>>(spec.multipliers)),
          d_settings({d_tuned, false}), d_scan_cpis(spec.rule.scan_cpis), d_progress(spec.positions)
    {
        const engine::map_shape shape(spec.input);
        for (const zone_map::set active : d_zones.possible())
            for (int row = 0; active != 0 && row < spec.rows; ++row)
                for (int cell = shape.own_begin; cell < shape.own_end; ++cell)
                    d_ignored_cells[active] += static_cast<uint64_t>(d_zones.covers(
                        active, shape.first_bin + spec.first_row + row, shape.first_cell + cell));
        spec.max_cpis = max_cpis();
        d_engine = make_engine(*processor(), spec);
    }

    uint64_t set_pfa(double pfa, int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](const setting& before) {
            auto table =
                std::make_shared<std::vector<float>>(multipliers_for(d_weight, pfa, d_scan_cpis));
            const float steady = table->back();
            table->resize(before.multipliers->size(), steady);
            table->back() = steady;
            return setting{table, before.frozen};
        });
    }

    uint64_t set_frozen(bool frozen, int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](const setting& before) {
            return setting{before.multipliers, frozen};
        });
    }

private:
    struct setting {
        std::shared_ptr<const std::vector<float>> multipliers;
        bool frozen;
    };

    //! How far a beam position's first scan has come.
    struct progress {
        int cpis = 0;
        bool learnt = false;
    };

    struct look {
        uint64_t cpi;
        uint64_t visit;
        int position;
    };

    //! The beam's position at \p cpi, and any that it has just left. A CPI index that goes back
    //! begins a new visit.
    engine::beam_step step_to(uint64_t cpi)
    {
        const look now{cpi, d_antenna.visit(d_reports, cpi), d_antenna.at(d_reports, cpi).position};
        const std::optional<look> last = std::exchange(d_last, now);
        const bool moved = last && (now.visit != last->visit || cpi <= last->cpi);
        return {now.position, moved ? last->position : -1};
    }

    //! Takes what lies in a zone out of a labelled report. No cell trains on another here.
    void leave_out_zones(report_header& report)
    {
        detection* const first = records_of<detection>(&report);
        const detection* end = std::remove_if(first, first + report.stored, [&](const auto& found) {
            return d_zones.covers(d_zones.active(report.cpi, found.channel), found.doppler_bin,
                                  found.range_cell);
        });
        report.found -= report.stored - (end - first);
        report.stored = end - first;
        for (int channel = 0; report.cells_tested > 0 && channel < d_reports.searched; ++channel)
            report.cells_tested -= d_ignored_cells[d_zones.active(report.cpi, channel)];
    }

    int admit(const engine::batch& cpis) override { return d_settings.begin(cpis); }

    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        const setting& now = d_settings.current();
        if (now.multipliers != d_tuned) {
            d_tuned = now.multipliers;
            d_engine->retune(*d_tuned);
        }
        d_steps.clear();
        for (int i = 0; i < cpis.count; ++i)
            d_steps.push_back(step_to(cpis.index(i)));
        if (processor()->capability() == 0) // the CPU's engine isn't queued
            processor()->kernels().drain();
        d_engine->run(in[0], out[0], d_steps, now.frozen);
        for (int i = 0; i < cpis.count; ++i) {
            if (const int left = d_steps[i].left; left >= 0)
                d_progress[left].learnt = d_progress[left].cpis == d_scan_cpis;
            progress& here = d_progress[d_steps[i].position];
            report_header& report = *out[0].row<report_header>(0, i);
            label_report(report, d_reports, cpis.index(i), here.learnt ? d_cells : 0);
            if (!d_zones.empty())
                leave_out_zones(report);
            if (!now.frozen && (report.status & status::not_finite) == 0)
                here.cpis = std::min(here.cpis + 1, d_scan_cpis);
        }
    }

    layout d_reports;
    double d_weight;
    antenna d_antenna;
    zone_map d_zones;
    uint64_t d_cells;
    std::map<zone_map::set, uint64_t> d_ignored_cells; //!< of one channel
    std::shared_ptr<const std::vector<float>> d_tuned; //!< what the engine has
    schedule<setting> d_settings;
    int d_scan_cpis;
    std::vector<progress> d_progress; //!< for each position
    std::optional<look> d_last;
    std::vector<engine::beam_step> d_steps;
    std::unique_ptr<engine::clutter_detector> d_engine;
};

} // namespace

size_t clutter_map::memory(const layout& input, int doppler_bins, const antenna& pointing)
{
    return sized_spec(input, doppler_bins, pointing).bytes();
}

layout clutter_map::shape(const layout& input, double pfa, double weight, int doppler_bins,
                          int censor_scans, int freeze_after_scans, const antenna& pointing,
                          int capacity)
{
    const int rows = sized_spec(input, doppler_bins, pointing).rows;
    require(input.share.cpi_step == input.entries(),
            "input has one CPI in {}, but a clutter map must see all of one PRF: put a cpi_merger "
            "before it",
            input.share.cpi_step);
    require(input.integrated == 1,
            "input has {} CPIs in each map, but a clutter map needs each one's own",
            input.integrated);
    check_range("pfa", pfa, limits::least_pfa, limits::most_pfa);
    check_range("weight", weight, 1e-3, 1.0);
    check_range("censor_scans", censor_scans, 0, limits::scans);
    check_range("freeze_after_scans", freeze_after_scans, 0, limits::scans);
    layout reports = detections_layout(input, rows, capacity);
    reports.clutter_map_doppler = input.doppler;
    return reports;
}

clutter_map::sptr clutter_map::make(const layout& input, double pfa, double weight,
                                    int doppler_bins, int censor_scans, int freeze_after_scans,
                                    const antenna& pointing, int capacity, const placement& where)
{
    const layout reports = shape(input, pfa, weight, doppler_bins, censor_scans, freeze_after_scans,
                                 pointing, capacity);
    engine::clutter_map_spec spec = sized_spec(input, doppler_bins, pointing);
    spec.multipliers = multipliers_for(weight, pfa, spec.rule.scan_cpis);
    spec.rule = {static_cast<float>(weight), censor_scans, freeze_after_scans,
                 static_cast<int>(spec.multipliers.size()), spec.rule.scan_cpis};
    spec.capacity = reports.capacity;
    return gnuradio::make_block_sptr<clutter_map_impl>(spec, weight, reports, pointing, where);
}

} // namespace gr::gpuradar
