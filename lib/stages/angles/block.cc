// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/angle_finder.h>

#include "core/checks.h"
#include "dsp/range_response.h"
#include "pipeline/arguments.h"
#include "pipeline/bearings.h"
#include "stages/angles/geometry.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

class angle_finder_impl : public angle_finder, public transport::cpi_block
{
public:
    angle_finder_impl(const std::vector<layout>& streams, array_geometry array,
                      const placement& where)
        : gr::block("angle_finder", transport::no_ports(), transport::no_ports()),
          cpi_block(where, streams, {streams[0]}), d_plots(streams[0]), d_array(std::move(array)),
          d_engine(make_engine(*processor(), d_array.spec()))
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        d_queries.clear();
        for (int i = 0; i < cpis.count; ++i) {
            const report_header& report = read_report(in[0].row<std::byte>(0, i), d_plots);
            std::for_each_n(records_of<plot>(&report), report.stored,
                            [&](const plot& found) { d_queries.push_back(query_of(found, i)); });
        }
        d_answers.resize(d_queries.size());
        if (processor()->capability() == 0) // the CPU's engine isn't queued
            processor()->kernels().drain();
        d_engine->run(in[1], d_queries, d_answers.data());

        auto answer = d_answers.begin();
        for (int i = 0; i < cpis.count; ++i) {
            const auto* given = in[0].row<report_header>(0, i);
            report_header& report = *out[0].row<report_header>(0, i);
            report = *given;
            report.found = report.stored = 0;
            std::for_each_n(records_of<plot>(given), given->stored,
                            [&](const plot& found) { add(report, found, *answer++); });
            if (report.found > report.stored)
                report.status |= status::overflowed;
            plot* made = records_of<plot>(&report);
            std::stable_sort(made, made + report.stored, [](const plot& one, const plot& other) {
                return one.range_cell < other.range_cell;
            });
            wrap_bearings(report);
        }
    }

    static float noise_of(const plot& found)
    {
        return found.power / std::pow(10.0F, found.snr_db / 10);
    }

    engine::angle_query query_of(const plot& found, int cpi) const
    {
        const auto [bin, cell] = strongest_cell(found);
        const float row = bin - static_cast<float>(d_plots.doppler.first_bin);
        require(row >= 0 && row < static_cast<float>(d_plots.rows) && cell >= 0 &&
                    cell < static_cast<float>(d_plots.cells),
                "a plot isn't on the map; they must come from a plot_extractor behind a power_sum");
        const double doppler = std::isnan(found.doppler_bin) ? bin : found.doppler_bin;
        return {cpi, static_cast<int>(row), static_cast<int>(cell),
                static_cast<float>(doppler / d_plots.doppler.bins), noise_of(found)};
    }

    void add(report_header& report, const plot& found, const engine::angle_answer& answer) const
    {
        for (int target = 0; target < answer.targets; ++target) {
            plot made = found;
            note_strongest_cell(made, NAN, NAN);
            turn(made, answer.towards[target], report.cpi);
            if (answer.fold != 0 && !std::isnan(made.doppler_bin))
                unfold(made, answer.fold, report.cpi);
            if (answer.targets > 1) {
                made.power = answer.power[target];
                made.snr_db = 10 * std::log10(made.power / noise_of(found));
            }
            if (report.found++ < static_cast<uint64_t>(d_plots.capacity))
                records_of<plot>(&report)[report.stored++] = made;
        }
    }

    void turn(plot& made, engine::direction towards, uint64_t cpi) const
    {
        const auto degrees = [](double sine) {
            return std::asin(std::clamp(sine, -1.0, 1.0)) * 180 / M_PI;
        };
        const double stretch = d_plots.carrier_frequency / d_plots.carrier_at(cpi);
        const auto [across, up] = d_array.nearest_alias(towards);
        const double level = std::sqrt(std::max(1 - std::pow(up * stretch, 2), 1e-12));
        if (d_array.has_width())
            made.azimuth_deg = offset_angle(made.azimuth_deg, degrees(across * stretch / level));
        if (d_array.has_height())
            made.elevation_deg = offset_angle(made.elevation_deg, degrees(up * stretch));
    }

    //! Gives the plot the slowest Doppler that has the phase steps of \p fold.
    void unfold(plot& made, int fold, uint64_t cpi) const
    {
        const double bins = d_plots.doppler.bins;
        const double before = made.doppler_hz;
        made.doppler_bin = std::remainder(made.doppler_bin + fold * bins, d_array.turns() * bins);
        made.doppler_hz = d_plots.doppler_hz(made.doppler_bin);
        made.range_rate_mps = d_plots.range_rate_mps(made.doppler_bin, cpi);
        made.range_cell -= design::beat_coupling(d_plots) * (made.doppler_hz - before);
        made.range_m = d_plots.range_m(made.range_cell);
    }

    layout d_plots;
    array_geometry d_array;
    std::unique_ptr<engine::angle_engine> d_engine;
    std::vector<engine::angle_query> d_queries;
    std::vector<engine::angle_answer> d_answers;
};

} // namespace

layout angle_finder::shape(const std::vector<layout>& inputs, const antenna_places& receivers,
                           const antenna_places& transmitters, const real_taps& polarity)
{
    require(inputs.size() == 2, "inputs has {} layouts, but must have the plots' and the maps'",
            inputs.size());
    const layout& plots = check_reports(inputs[0], stream_kind::plots);
    const layout& maps =
        check_input(inputs[1], {stream_kind::map}, {sample_type::complex64}, "complex maps");
    require(plots.channels == 1 && plots.summed == maps.channels && plots.rows == maps.rows &&
                plots.cells == maps.cells && maps.share.first_cell == 0,
            "the plots are {} with {} channels summed, but must come from a power_sum of the whole "
            "of the {}",
            plots.describe(), plots.summed, maps.describe());
    [[maybe_unused]] const array_geometry checked(maps, receivers, transmitters, polarity);
    return plots;
}

angle_finder::sptr angle_finder::make(const std::vector<layout>& inputs,
                                      const antenna_places& receivers,
                                      const antenna_places& transmitters, const real_taps& polarity,
                                      const placement& where)
{
    shape(inputs, receivers, transmitters, polarity);
    return gnuradio::make_block_sptr<angle_finder_impl>(
        inputs, array_geometry(inputs[1], receivers, transmitters, polarity), where);
}

} // namespace gr::gpuradar
