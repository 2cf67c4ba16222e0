// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/target_former.h>

#include "core/checks.h"
#include "pipeline/arguments.h"
#include "pipeline/look_block.h"
#include "stages/targets/former.h"

#include <algorithm>
#include <set>

namespace gr::gpuradar {

namespace {

class target_former_impl : public target_former, public look_block
{
public:
    target_former_impl(const layout& plots, const layout& output, const targets::settings& given,
                       const placement& where)
        : gr::block("target_former", transport::no_ports(), transport::no_ports()),
          look_block(where, plots, output), d_plots(plots), d_antenna(given.pointing),
          d_agree(given.agree), d_former(plots, given),
          d_has_north(!std::isnan(d_antenna.at(plots, 0).azimuth_deg))
    {
    }

private:
    //! A look that has had a CPI, and hasn't been ended.
    struct open_look {
        uint64_t number;
        uint64_t cpis = 0, cells = 0; //!< that were searched
    };

    void take(const report_header& report) override
    {
        const uint64_t look = d_antenna.look(d_plots, report.cpi);
        if (!d_looks.empty() && report.cpi <= d_last.cpi) // the stream has started over
            input_ended();
        else if (!d_looks.empty() && report.cpi > next_after(d_last.cpi)) // what a gap has closed
            complete(d_plots.mid_time_s(report.cpi - 1), d_plots.time_s(report.cpi));
        if (d_looks.empty() || d_looks.back().number != look)
            d_looks.push_back({look});
        if ((report.status & status::not_finite) == 0) {
            ++d_looks.back().cpis;
            d_looks.back().cells += report.cells_tested;
        }
        d_last = report;
        d_former.add(report);
        complete(d_plots.mid_time_s(report.cpi), d_plots.time_s(next_after(report.cpi)));
    }

    //! The next report's CPI, if there is no gap.
    uint64_t next_after(uint64_t cpi) const
    {
        const uint64_t entries = d_plots.entries();
        return cpi + 1 + ((cpi + 1) % entries == 0 ? entries * (d_plots.integrated - 1) : 0);
    }

    void input_ended() override
    {
        if (!d_looks.empty())
            complete(INFINITY, INFINITY);
    }

    //! Sends the targets that are complete at \p now_s, and ends the looks that can have no more.
    //! No later CPI begins before \p next_s.
    void complete(double now_s, double next_s)
    {
        d_targets.clear();
        d_former.complete(now_s, d_targets);
        if (d_former.do_prfs_disagree() && !std::exchange(d_has_warned, true))
            d_logger->warn(
                "many targets have no speed that all PRFs agree on: raise max_speed_mps, or check "
                "that the CPIs take the PRFs in the order given, from the first");
        for (target_record& each : d_targets) {
            const auto own =
                std::find_if(d_looks.begin(), d_looks.end() - 1, [&](const auto& look) {
                    return each.time_s < d_antenna.look_end_s(d_plots, look.number);
                });
            each.look = own->number;
            if (d_has_north)
                each.azimuth_deg = std::fmod(std::fmod(each.azimuth_deg, 360) + 360, 360);
        }
        std::stable_sort(d_targets.begin(), d_targets.end(), [](const auto& a, const auto& b) {
            return std::pair(a.time_s, a.range_m) < std::pair(b.time_s, b.range_m);
        });
        report_header header = d_last;
        header.status &= ~status::ends_look;
        std::vector<float> evidence;
        for (const classed_target& each : d_targets)
            add_row(evidence, each.evidence);
        send(header, d_looks.front().number,
             std::vector<target_record>(d_targets.begin(), d_targets.end()), evidence);

        while (!d_looks.empty()) {
            const open_look& look = d_looks.front();
            header.time_s = d_antenna.look_end_s(d_plots, look.number);
            const bool may_have_more = d_antenna.rpm() != 0 && std::isfinite(next_s)
                                           ? d_looks.size() == 1
                                           : next_s < header.time_s;
            if (may_have_more || d_former.oldest_s() < header.time_s)
                break;
            header.status = status::ends_look;
            header.cells_tested = was_searched(look) ? look.cells : 0;
            send(header, look.number, std::vector<target_record>());
            d_looks.pop_front();
        }
    }

    bool was_searched(const open_look& look) const
    {
        const double cpi_s =
            d_plots.time_s(d_plots.entries()) / d_plots.entries() * d_plots.integrated;
        return look.cpis >= static_cast<uint64_t>(d_agree) &&
               static_cast<double>(look.cpis) * cpi_s >= 0.499 * d_antenna.look_s(d_plots);
    }

    layout d_plots;
    antenna d_antenna;
    int d_agree;
    targets::former d_former;
    bool d_has_north;
    bool d_has_warned = false;
    report_header d_last{};
    std::deque<open_look> d_looks;
    std::vector<classed_target> d_targets;
};

bool folds_range(const layout& plots, double max_range_m)
{
    return std::any_of(plots.round.begin(), plots.round.end(), [&](const round_entry& each) {
        return max_range_m > plots.wave_speed / 2 / each.prf;
    });
}

void check_folds(const layout& plots, double max_range_m, double max_speed_mps)
{
    require(max_speed_mps == 0 || plots.carrier_frequency > 0,
            "max_speed_mps is {}, but speeds need a carrier_frequency", max_speed_mps);
    for (int entry = 0; entry < plots.entries() && plots.entries() > 1; ++entry) {
        const double fold_m = plots.wave_speed / 2 / plots.prf_at(entry);
        const double blind_mps =
            plots.wave_speed / 2 / plots.carrier_frequency * plots.prf_at(entry);
        require(max_range_m <= target_former::most_folds * fold_m,
                "max_range_m is {:g}, but must be at most {} times the unambiguous range of {:g} m",
                max_range_m, target_former::most_folds, fold_m);
        require(
            2 * max_speed_mps <= target_former::most_folds * blind_mps,
            "max_speed_mps is {:g}, but must be at most {} times the unambiguous speed of {:g} m/s",
            max_speed_mps, target_former::most_folds, blind_mps / 2);
    }
}

} // namespace

int target_former::agreeing(const layout& plots, double max_range_m)
{
    // Entries of one PRF differ in waveform or carrier, so that either may be alone in seeing.
    std::set<double> prfs;
    for (int entry = 0; entry < plots.entries(); ++entry)
        prfs.insert(plots.prf_at(entry));
    return std::min(folds_range(plots, max_range_m) ? 3 : 2, static_cast<int>(prfs.size()));
}

layout target_former::shape(const layout& plots, const antenna& pointing, double beamwidth_deg,
                            double max_range_m, double max_speed_mps, int agree, int min_plots,
                            double size_m)
{
    constexpr int capacity = 255; // more go in another report
    layout made = check_reports(plots, stream_kind::plots);
    require(plots.share.cpi_step == 1,
            "input has one CPI in {}, but targets need all: put a cpi_merger before it",
            plots.share.cpi_step);
    check_range("beamwidth_deg", beamwidth_deg, 0, 360);
    check_range("max_range_m", max_range_m, 0, 1e9);
    check_range("max_speed_mps", max_speed_mps, 0, 1e5);
    check_range("min_plots", min_plots, 1, INT32_MAX);
    check_range("size_m", size_m, 0, 1e6);
    require(agree >= 0 && agree <= plots.entries(),
            "agree is {}, but must be at most the number of PRFs, which is {}", agree,
            plots.entries());
    check_folds(plots, max_range_m, max_speed_mps);
    agree = agree > 0 ? agree : agreeing(plots, max_range_m);
    require(pointing.rpm() != 0 || pointing.positions(plots) == 1 || pointing.dwell_cpis() >= agree,
            "{} PRFs must agree, but the antenna's dwell_cpis is {}; raise that, or lower agree",
            agree, pointing.dwell_cpis());
    const double round_s = plots.time_s(plots.entries());
    require(
        pointing.rpm() == 0 || pointing.look_s(plots) >= 4 * round_s,
        "the antenna turns in {:g} s, but targets need at least four rounds of {:g} s in a turn",
        pointing.look_s(plots), round_s);
    made.kind = stream_kind::targets;
    made.capacity = capacity;
    return made;
}

target_former::sptr target_former::make(const layout& plots, const antenna& pointing,
                                        double beamwidth_deg, double max_range_m,
                                        double max_speed_mps, int agree, int min_plots,
                                        double size_m, const placement& where)
{
    const layout output =
        shape(plots, pointing, beamwidth_deg, max_range_m, max_speed_mps, agree, min_plots, size_m);
    const int needed = agree > 0 ? agree : agreeing(plots, max_range_m);
    const bool excuses_blind = agree == 0 && !folds_range(plots, max_range_m);
    const targets::settings given{pointing, beamwidth_deg, max_range_m, max_speed_mps,
                                  needed,   excuses_blind, min_plots,   size_m};
    return gnuradio::make_block_sptr<target_former_impl>(plots, output, given, where);
}

} // namespace gr::gpuradar
