// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/clutter_map.h>

#include "blocks/arguments.h"
#include "blocks/schedule.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

std::vector<float> multipliers_for(double weight, double pfa)
{
    return design::clutter_map_multipliers(weight, check_range("pfa", pfa, 1e-15, 0.5));
}

class clutter_map_impl : public clutter_map, public transport::cpi_block
{
public:
    clutter_map_impl(engine::clutter_map_spec spec, double weight, const layout& reports,
                     antenna pointing, const placement& where)
        : gr::block("clutter_map", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {spec.input}, {reports}), d_reports(reports), d_weight(weight),
          d_antenna(std::move(pointing)), d_cells(searched_cells(spec.input, spec.rows)),
          d_tuned(std::make_shared<std::vector<float>>(spec.multipliers)),
          d_settings({d_tuned, false}), d_learnt(spec.positions)
    {
        spec.max_cpis = max_cpis();
        d_engine = lane()->make(spec);
    }

    uint64_t set_pfa(double pfa, int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](const setting& before) {
            auto table = std::make_shared<std::vector<float>>(multipliers_for(d_weight, pfa));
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

    int admit(const engine::batch& cpis) override { return d_settings.begin(cpis); }

    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        const setting& now = d_settings.current();
        if (now.multipliers != d_tuned) {
            d_tuned = now.multipliers;
            d_engine->retune(*d_tuned);
        }
        d_positions.clear();
        for (int i = 0; i < cpis.count; ++i)
            d_positions.push_back(d_antenna.at(d_reports, cpis.index(i)).position);
        d_engine->run(in[0], out[0], d_positions, now.frozen);
        for (int i = 0; i < cpis.count; ++i) {
            report_header& report = *out[0].row<report_header>(0, i);
            label_report(report, d_reports, cpis.index(i), d_learnt[d_positions[i]] ? d_cells : 0);
            if (!now.frozen && (report.status & status::not_finite) == 0)
                d_learnt[d_positions[i]] = true;
        }
    }

    layout d_reports;
    double d_weight;
    antenna d_antenna;
    uint64_t d_cells;
    std::shared_ptr<const std::vector<float>> d_tuned; //!< what the engine has
    schedule<setting> d_settings;
    std::vector<bool> d_learnt; //!< for each position
    std::vector<int> d_positions;
    std::unique_ptr<engine::clutter_detector> d_engine;
};

} // namespace

clutter_map::sptr clutter_map::make(const layout& input, double pfa, double weight,
                                    int doppler_bins, int censor_scans, int freeze_after_scans,
                                    const antenna& pointing, int capacity, const placement& where)
{
    check_map(input);
    require(input.share.cpi_step == 1,
            "input has one CPI in {}, but a clutter map must see all: put a cpi_merger before it",
            input.share.cpi_step);
    check_range("doppler_bins", doppler_bins, 0, limits::rows);
    const int zero_row = -input.doppler.first_bin;
    const int first_row = std::max(zero_row - doppler_bins, 0);
    const int rows = std::min(zero_row + doppler_bins + 1, input.rows) - first_row;
    const std::vector<float> multipliers =
        multipliers_for(check_range("weight", weight, 1e-3, 1.0), pfa);
    const engine::clutter_rule rule{
        static_cast<float>(weight), check_range("censor_scans", censor_scans, 0, UINT16_MAX),
        check_range("freeze_after_scans", freeze_after_scans, 0, UINT16_MAX),
        static_cast<int>(multipliers.size())};

    layout reports = detections_layout(input, rows, capacity);
    reports.clutter_map_doppler = input.doppler;
    return gnuradio::make_block_sptr<clutter_map_impl>(
        engine::clutter_map_spec{input, first_row, rows, pointing.positions(input), rule,
                                 multipliers, reports.capacity, 0},
        weight, reports, pointing, where);
}

} // namespace gr::gpuradar
