// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/cfar.h>

#include "detect/map_searcher.h"
#include "detect/reports.h"
#include "detect/slow_rows.h"
#include "device/cuda/kernel_compiler.h"
#include "pipeline/arguments.h"
#include "pipeline/schedule.h"
#include "stages/cfar/choices.h"
#include "stages/cfar/fusion.h"
#include "stages/cfar/main_lobe.h"
#include "stages/cfar/masking.h"
#include "stages/cfar/odd_planner.h"
#include "stages/cfar/staged.h"
#include "transport/fusion_switch.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

using namespace cfar_choices;

struct cfar_setting {
    layout map;
    given_cells given;
    design::cfar_window window;
    double pfa;
    bool exact;
    bool spiky;
    double min_speed_mps;
    uint64_t pulse_id = 0;
    bool may_compile = true;
    std::shared_ptr<const design::cfar_multipliers> multipliers{};
    std::shared_ptr<const engine::spike_rungs> rungs{};
    std::shared_ptr<const engine::odd_plan> odd{};
    std::shared_ptr<engine::detector> detector{};
    //! For sums that lack CPIs, by how many. Only the block's own thread fills it.
    std::shared_ptr<std::map<int, std::shared_ptr<engine::detector>>> of_short_sums{};
};

//! Why nothing is fused on \p where, whatever the sizes; empty if something may be.
std::string why_never_fused(const engine::processor& where)
{
    if (!transport::fusion_is_on())
        return "it is turned off";
    return where.has_own_memory() ? "" : "the CPU has no fused kernel";
}

class cfar_impl : public cfar, public map_searcher, public transport::cpi_block
{
public:
    cfar_impl(const cfar_setting& first, const antenna& pointing,
              const std::vector<layout>& outputs, const placement& where)
        : gr::block("cfar", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {first.map}, outputs), d_reports(outputs[0]),
          d_zones(first.map, pointing), d_slowest(slowest_bin_of(first.map, first.min_speed_mps)),
          d_cells(searched_cells(
              first.map, static_cast<int>(searched_bins(first.map, first.min_speed_mps).size()))),
          d_begun(slots_to_fuse(first.map)), d_settings(solve(first))
    {
    }

    bool was_fused() const override { return d_was_fused; }

    bool check_topology(int ninputs, int noutputs) override
    {
        d_searches_ahead = false;
        for (std::shared_ptr<engine::detector>& left : d_begun)
            if (left)
                std::exchange(left, nullptr)->abandon();
        return cpi_block::check_topology(ninputs, noutputs);
    }

    double multiplier(int row, int cell) const override
    {
        const cfar_setting now = d_settings.latest();
        check_range("row", row, 0, now.map.rows - 1);
        check_range("cell", cell, 0, now.map.cells - 1);
        return now.multipliers->multiplier[row * now.multipliers->clippings +
                                           now.window.clipping(cell, now.map.cells)];
    }

    uint64_t set_pfa(double pfa, int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](cfar_setting changed) {
            changed.pfa = pfa;
            return solve(std::move(changed));
        });
    }

    uint64_t set_range_filters(const range_filters& filters, int64_t at_cpi) override
    {
        return d_settings.change(at_cpi, [&](cfar_setting changed) {
            return refit(std::move(changed), filters, false);
        });
    }

private:
    //! At least the slots of an mtd block's ring of \p map, or 0 if this block is never fused. A
    //! mask must agree with the records to the last cell, so one kernel makes both.
    size_t slots_to_fuse(const layout& map)
    {
        const bool has_mask =
            outputs().size() > 1 && outputs()[1].stream().type == sample_type::mask;
        if (has_mask || engine::has_odd_cells(map) || !why_never_fused(*processor()).empty())
            return 0;
        return transport::ring_slots(processor()->gpu_memory(), transport::slot_bytes(map, true));
    }

    std::unique_ptr<engine::detector> detector_for(const cfar_setting& setting) const
    {
        const bool fuses =
            setting.may_compile &&
            engine::why_not_fused(setting.map, setting.window, processor()->capability()).empty();
        const engine::cfar_spec spec{
            setting.map,        setting.window, *setting.multipliers,
            d_reports.capacity, max_cpis(),     fuses ? static_cast<int>(d_begun.size()) : 0,
            setting.rungs,      setting.odd,    !d_zones.empty() || setting.min_speed_mps > 0};
        const bool staged = processor()->has_own_memory() && processor()->capability() == 0;
        return staged ? make_staged(*processor(), spec) : make_engine(*processor(), spec);
    }

    cfar_setting solve(cfar_setting setting) const
    {
        setting.pulse_id = transport::changed_pulse::id_of(setting.map.range);
        const auto solve_for = [&](double pfa) {
            return design::solve_cfar(setting.map, setting.window, pfa, setting.exact);
        };
        design::cfar_multipliers solved =
            solve_for(check_range("pfa", setting.pfa, limits::least_pfa, limits::most_pfa));
        design::check_finds_peaks(setting.map, setting.window, solved);
        std::vector<bool> searched(setting.map.rows);
        for (int row = 0; row < setting.map.rows; ++row)
            searched[row] = is_searched(setting.map, row, d_slowest);
        if (engine::has_odd_cells(setting.map))
            setting.odd = std::make_shared<engine::odd_plan>(
                engine::plan_odd_cells(setting.map, d_zones, setting.window, solved, searched,
                                       setting.pfa, setting.exact));
        for (int row = 0; row < setting.map.rows; ++row)
            if (!searched[row])
                std::fill_n(&solved.multiplier[size_t{1} * row * solved.clippings],
                            solved.clippings, INFINITY);
        setting.multipliers = std::make_shared<design::cfar_multipliers>(std::move(solved));
        if (setting.spiky && !setting.rungs)
            setting.rungs = std::make_shared<engine::spike_rungs>(
                engine::spike_rungs{solve_for(0.1), solve_for(0.01)});
        setting.detector = detector_for(setting);
        setting.of_short_sums = std::make_shared<decltype(setting.of_short_sums)::element_type>();
        return setting;
    }

    //! A sum of fewer CPIs has a longer tail. Its multipliers are solved when the first one comes.
    engine::detector& detector_lacking(int cpis) const
    {
        constexpr size_t most_kept = 8;
        const cfar_setting& now = d_settings.current();
        if (cpis == 0)
            return *now.detector;
        auto& known = *now.of_short_sums;
        if (known.count(cpis) == 0) {
            cfar_setting fewer = now;
            fewer.map.integrated = std::max(now.map.integrated - cpis, 1);
            fewer.rungs = nullptr;
            if (known.size() == most_kept)
                known.clear();
            known[cpis] = solve(std::move(fewer)).detector;
        }
        return *known[cpis];
    }

    cfar_setting refit(cfar_setting setting, const range_filters& filters, bool stream_waits) const
    {
        setting.map.range = filters;
        setting.rungs = nullptr;
        design::cfar_window& window = setting.window;
        const int reach = window.range_reach();
        window = setting.given.window_on(setting.map, window.kind, window.os_rank);
        // Another window is another kernel, which takes seconds to compile.
        setting.may_compile =
            !stream_waits || (setting.may_compile && window.range_reach() == reach);
        if (const int lobe = design::main_lobe_cells(filters);
            lobe > window.guard_range && window.train_range > 0)
            d_logger->warn(
                "the new waveform spreads a target {:d} cells to each side, past the {:d} "
                "guard cells, so it may hide itself; leave guard_range out",
                lobe, window.guard_range);
        return solve(std::move(setting));
    }

    bool take_on(const gr::block& writer, const layout& maps, int slots) override
    {
        const layout& ours = inputs()[0].stream();
        const transport::ring* source = inputs()[0].ring_in_place();
        d_searches_ahead = static_cast<size_t>(slots) <= d_begun.size() && source != nullptr &&
                           source->plan().device ==
                               dynamic_cast<const stream_block&>(writer).output_at(0)->device() &&
                           source->plan().channel == 0 && maps.hash() == ours.hash() &&
                           maps.type == ours.type && maps.doppler.window == ours.doppler.window &&
                           maps.doppler.mtd_canceller == ours.doppler.mtd_canceller;
        return d_searches_ahead;
    }

    int admit_ahead(const engine::batch& cpis, const transport::changed_pulse::sptr& pulse) override
    {
        const int count = d_settings.begin(cpis);
        const cfar_setting& now = d_settings.current();
        if (pulse && pulse->id != now.pulse_id)
            d_settings.amend(refit(now, pulse->applied_to(now.map.range), true));
        return count;
    }

    void search_ahead(engine::transform& mtd, const engine::cube& profiles,
                      const engine::cube& maps, int slot, const engine::batch& cpis) override
    {
        const std::shared_ptr<engine::detector>& detector = d_settings.current().detector;
        std::fill_n(&d_begun[slot], cpis.count, detector);
        detector->begin(mtd, profiles, maps, slot, cpis);
    }

    engine::odd_tables tables_at(uint64_t cpi) const
    {
        engine::odd_tables tables{};
        const std::vector<zone_map::set>& sets = d_zone_sets;
        for (int channel = 0; sets.size() > 1 && channel < limits::zoned_beams; ++channel) {
            const zone_map::set active =
                d_zones.active(cpi, std::min(channel, d_reports.searched - 1));
            tables[channel] = std::lower_bound(sets.begin(), sets.end() - 1, active) - sets.begin();
        }
        return tables;
    }

    //! Takes the first CPI's tables of odd cells. Returns how many CPIs have the same.
    int admit_zones(const engine::batch& cpis)
    {
        d_outputs.odd = tables_at(cpis.first);
        int count = 1;
        while (count < cpis.count && tables_at(cpis.index(count)) == d_outputs.odd)
            ++count;
        return count;
    }

    uint64_t cells_of(const cfar_setting& setting) const
    {
        if (!setting.odd)
            return d_cells;
        uint64_t cells = 0;
        for (int channel = 0; channel < d_reports.searched; ++channel)
            cells +=
                setting.odd->searched[d_outputs.odd[std::min(channel, limits::zoned_beams - 1)]];
        return cells;
    }

    int admit(const engine::batch& cpis) override
    {
        if (!d_searches_ahead)
            return admit_ahead({cpis.first, cpis.step, admit_zones(cpis)}, inputs()[0].pulse());
        const auto* first = &d_begun[inputs()[0].slot()];
        return static_cast<int>(std::find_if(first, first + cpis.count,
                                             [&](const auto& each) { return each != *first; }) -
                                first);
    }

    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        d_outputs.reports = out[0];
        for (size_t i = 1; i < out.size(); ++i) {
            if (outputs()[i].stream().type == sample_type::mask)
                d_outputs.mask = out[i];
            else // Under load, a display looks at few of the thresholds.
                d_outputs.threshold =
                    outputs()[i].leave_blank(cpis.count, has_backlog()) ? engine::cube{} : out[i];
        }
        uint64_t cells = d_cells;
        if (d_searches_ahead) {
            const int slot = inputs()[0].slot();
            d_was_fused = d_begun[slot]->is_fused();
            d_begun[slot]->finish(in[0], d_outputs, slot, cpis);
            std::fill_n(&d_begun[slot], cpis.count, nullptr);
        } else {
            d_was_fused = false;
            cells = cells_of(d_settings.current());
            detector_lacking(inputs()[0].lacking()).run(in[0], d_outputs, cpis);
        }
        for (int i = 0; i < cpis.count; ++i) {
            report_header& report = *out[0].row<report_header>(0, i);
            label_report(report, d_reports, cpis.index(i), cells);
            note_slowest_bin(report, d_slowest);
        }
    }

    layout d_reports;
    zone_map d_zones;
    std::vector<zone_map::set> d_zone_sets = d_zones.possible();
    int d_slowest;
    uint64_t d_cells;
    //! For each slot of the input's ring, the detector that MTD's thread began its CPI with. The
    //! ring orders the two threads' use of a slot.
    std::vector<std::shared_ptr<engine::detector>> d_begun;
    std::atomic<bool> d_searches_ahead{false}; //!< if so, MTD's thread is the schedule's
    std::atomic<bool> d_was_fused{false};
    schedule<cfar_setting> d_settings;
    engine::detector_outputs d_outputs;
};

} // namespace

std::string cfar::why_not_fused(const layout& input, const std::string& kind,
                                const std::array<int, 4>& cells, const placement& where)
{
    const auto processor = engine::open_processor(where.backend, where.device, where.lane);
    const design::cfar_window window{kind_of(kind), cells[0], cells[1], cells[2], cells[3], 1.0};
    std::string reason = why_never_fused(*processor);
    if (reason.empty())
        reason = engine::why_not_fused(input, window, processor->capability());
    return reason.empty() && processor->capability() > 0 ? engine::cuda::why_no_compiler() : reason;
}

layout cfar::shape(const layout& input, const std::string& kind, double pfa,
                   std::optional<int> train_range, std::optional<int> guard_range,
                   int train_doppler, int guard_doppler, const std::string& multiplier,
                   double os_rank, int capacity, bool /*mask*/, bool /*threshold*/,
                   bool spiky_clutter, double min_speed_mps, const antenna& pointing)
{
    const given_cells given{train_range, guard_range, train_doppler, guard_doppler};
    const design::cfar_window window = given.window_on(check_map(input), kind_of(kind), os_rank);
    is_exact(multiplier);
    design::check_finds_peaks(input, window,
                              check_range("pfa", pfa, limits::least_pfa, limits::most_pfa));
    check_zones(input, pointing, slowest_bin_of(input, min_speed_mps));
    require(!spiky_clutter || !engine::has_odd_cells(input),
            "spiky_clutter is true, but that can't go with zones to ignore or with partial echoes; "
            "remove one");
    return detections_layout(input, input.rows, capacity);
}

cfar::sptr cfar::make(const layout& input, const std::string& kind, double pfa,
                      std::optional<int> train_range, std::optional<int> guard_range,
                      int train_doppler, int guard_doppler, const std::string& multiplier,
                      double os_rank, int capacity, bool mask, bool threshold,
                      const placement& where, bool spiky_clutter, double min_speed_mps,
                      const antenna& pointing)
{
    const layout reports =
        shape(input, kind, pfa, train_range, guard_range, train_doppler, guard_doppler, multiplier,
              os_rank, capacity, mask, threshold, spiky_clutter, min_speed_mps, pointing);
    const given_cells given{train_range, guard_range, train_doppler, guard_doppler};
    const design::cfar_window window = given.window_on(input, kind_of(kind), os_rank);
    std::vector<layout> outputs{reports};
    for (const auto& [wanted, type] :
         {std::pair{mask, sample_type::mask}, std::pair{threshold, sample_type::float32}})
        if (wanted)
            outputs.emplace_back(input.first_channels(input.searched)).type = type;
    return gnuradio::make_block_sptr<cfar_impl>(
        cfar_setting{input, given, window, pfa, is_exact(multiplier), spiky_clutter, min_speed_mps},
        pointing, outputs, where);
}

} // namespace gr::gpuradar
