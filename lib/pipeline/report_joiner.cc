// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/report_joiner.h>

#include "core/checks.h"
#include "core/survey.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

#include <tuple>

namespace gr::gpuradar {

namespace {

auto cell_of(const detection& found)
{
    return std::tie(found.channel, found.doppler_bin, found.range_cell);
}

layout joined(const std::vector<layout>& inputs)
{
    check_range("the number of inputs", inputs.size(), 1, limits::channels);
    const auto has_cfar = [](const layout& input) { return input.clutter_map_doppler.bins == 0; };
    const auto first_cfar = std::find_if(inputs.begin(), inputs.end(), has_cfar);
    layout output = first_cfar != inputs.end() ? *first_cfar : inputs.front();
    int64_t capacity = 0;
    for (const layout& input : inputs) {
        check_reports(input, stream_kind::detections);
        require(input.doppler.bins == output.doppler.bins &&
                    input.range_step == output.range_step &&
                    input.range_start == output.range_start,
                "inputs have {} and {} Doppler bins, but must have the same bins and range axis",
                input.doppler.bins, output.doppler.bins);
        output.cells = std::max(output.cells, input.share.first_cell + input.cells);
        if (!has_cfar(input))
            output.clutter_map_doppler = input.clutter_map_doppler;
        capacity += input.capacity;
    }
    output.capacity =
        static_cast<int>(check_range("the inputs' capacity", capacity, 1, limits::report_records));
    output.share = {output.share.cpi_first, output.share.cpi_step};
    return output;
}

class report_joiner_impl : public report_joiner, public transport::cpi_block
{
public:
    report_joiner_impl(const std::vector<layout>& reports, const placement& where)
        : gr::block("report_joiner", transport::no_ports(), transport::no_ports()),
          cpi_block(where, reports, {joined(reports)})
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        for (int cpi = 0; cpi < cpis.count; ++cpi)
            join(in, cpi, *out[0].row<report_header>(0, cpi));
    }

    void join(const cubes& in, int cpi, report_header& whole)
    {
        detection* const begin = records_of<detection>(&whole);
        detection* end = begin;
        for (size_t i = 0; i < in.size(); ++i) {
            const report_header& part =
                read_report(in[i].row<std::byte>(0, cpi), inputs()[i].stream());
            if (i == 0) {
                whole = part;
            } else {
                whole.status |= part.status;
                whole.found += part.found;
                whole.cells_tested += part.cells_tested;
            }
            detection* const middle = end;
            end = std::copy_n(records_of<detection>(&part), part.stored, end);
            // Of two records of one cell, the clutter map's comes first.
            std::inplace_merge(begin, middle, end, [](const detection& a, const detection& b) {
                return cell_of(a) != cell_of(b) ? cell_of(a) < cell_of(b) : a.detector > b.detector;
            });
        }
        const detection* last = std::unique(begin, end, [](const detection& a, const detection& b) {
            return cell_of(a) == cell_of(b);
        });
        whole.found -= end - last;
        whole.stored = last - begin;
        if ((whole.status & status::not_finite) != 0) {
            whole.status = status::not_finite;
            whole.found = whole.stored = whole.cells_tested = 0;
        }
        design::clear_surveys(whole);
        for (size_t i = 0; i < in.size() && whole.stored > 0; ++i) {
            const report_header& part = *in[i].row<report_header>(0, cpi);
            std::for_each_n(design::surveys_of(part), design::survey_count(part), [&](auto& made) {
                design::add_survey(whole, outputs()[0].stream().item_size(), made);
            });
        }
    }
};

} // namespace

layout report_joiner::shape(const std::vector<layout>& inputs) { return joined(inputs); }

report_joiner::sptr report_joiner::make(const std::vector<layout>& inputs, const placement& where)
{
    return gnuradio::make_block_sptr<report_joiner_impl>(inputs, where);
}

} // namespace gr::gpuradar
