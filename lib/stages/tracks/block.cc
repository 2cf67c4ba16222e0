// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/target_tracker.h>

#include "pipeline/arguments.h"
#include "pipeline/look_block.h"

#include <algorithm>
#include <cmath>

namespace gr::gpuradar {

namespace {

class target_tracker_impl : public target_tracker, public look_block
{
public:
    target_tracker_impl(const layout& targets, const tracker_settings& settings,
                        const placement& where)
        : gr::block("target_tracker", transport::no_ports(), transport::no_ports()),
          look_block(where, targets, shape(targets, settings)), d_settings(settings),
          d_tracker(settings)
    {
    }

    //! A look's work all falls at its end. The reports of the next must have room meanwhile.
    bool check_topology(int ninputs, int noutputs) override
    {
        const bool fits = look_block::check_topology(ninputs, noutputs);
        request_input_room(512);
        return fits;
    }

private:
    struct look_end {
        uint64_t look;
        double time_s;
    };

    void take(const report_header& report) override
    {
        if (d_last && look_of(report) <= d_last->look)
            start_over();
        const appendix given = appendix_of(report, inputs()[0].stream(), appendix_kind::evidence);
        for (size_t i = 0; i < report.stored; ++i)
            d_waiting.push_back(
                {records_of<target_record>(&report)[i], {given.row(i), given.row(i + 1)}});
        if ((report.status & status::ends_look) == 0)
            return;
        const look_end now{look_of(report), report.time_s};
        const std::vector<tracker_target> targets = targets_until(now);
        if (targets.empty() && report.cells_tested == 0)
            return; // too little of the look was searched for that to count as a miss
        coast_until(report, now);
        publish(report, now, d_tracker.look(now.time_s, targets));
        d_last = now;
    }

    void start_over()
    {
        d_tracker = tracker(d_settings);
        d_waiting.clear();
        d_last.reset();
        d_numbers_before = d_highest_number;
    }

    //! Takes the targets of a look from those that wait, which may already hold some of the next.
    std::vector<tracker_target> targets_until(const look_end& end)
    {
        const auto later = std::partition(d_waiting.begin(), d_waiting.end(),
                                          [&](const auto& each) { return each.look <= end.look; });
        std::vector<tracker_target> targets;
        for (auto each = d_waiting.begin(); each != later; ++each)
            if (each->range_m >= 0 && each->look == end.look)
                targets.push_back({each->time_s, each->range_m,
                                   std::isnan(each->azimuth_deg) ? 0.0 : each->azimuth_deg,
                                   each->unfolded != 0 ? each->range_rate_mps : NAN,
                                   each->evidence});
        d_waiting.erase(d_waiting.begin(), later);
        return targets;
    }

    //! Shows the tracks in the looks of a gap, for as long as they would outlast misses.
    void coast_until(const report_header& report, const look_end& now)
    {
        const uint64_t step = d_last ? now.look - d_last->look : 0;
        for (uint64_t absent = 1; absent < step; ++absent) {
            const double part = static_cast<double>(absent) / static_cast<double>(step);
            const look_end end{d_last->look + absent,
                               d_last->time_s + (now.time_s - d_last->time_s) * part};
            const std::vector<track> tracks = d_tracker.tracks_at(end.time_s);
            if (tracks.empty())
                break;
            publish(report, end, tracks);
        }
    }

    void publish(report_header header, const look_end& end, const std::vector<track>& tracks)
    {
        d_records.clear();
        std::vector<float> evidence;
        for (const track& each : tracks) {
            d_records.push_back({end.look, end.time_s, d_numbers_before + each.number, each.east_m,
                                 each.north_m, each.east_mps, each.north_mps, each.turn_deg_s,
                                 each.position_sigma_m, each.targets, each.misses});
            add_row(evidence, d_tracker.evidence_of(each.number));
            d_highest_number = std::max(d_highest_number, d_records.back().track);
        }
        header.time_s = end.time_s;
        send(header, end.look, d_records, evidence);
    }

    tracker_settings d_settings;
    tracker d_tracker;
    std::vector<classed_target> d_waiting;
    std::vector<track_record> d_records;
    std::optional<look_end> d_last;
    uint64_t d_numbers_before = 0, d_highest_number = 0;
};

} // namespace

layout target_tracker::shape(const layout& targets, const tracker_settings& settings)
{
    layout tracks = check_reports(targets, stream_kind::targets);
    const tracker checked(settings);
    tracks.kind = stream_kind::tracks;
    return tracks;
}

target_tracker::sptr target_tracker::make(const layout& targets, const tracker_settings& settings,
                                          const placement& where)
{
    return gnuradio::make_block_sptr<target_tracker_impl>(targets, settings, where);
}

} // namespace gr::gpuradar
