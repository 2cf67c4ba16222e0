// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/recognition.h>

#include "core/appendix.h"
#include "core/checks.h"
#include "pipeline/arguments.h"
#include "pipeline/bearings.h"
#include "stages/chips/spec.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

class chip_cutter_impl : public chip_cutter, public transport::cpi_block
{
public:
    chip_cutter_impl(const std::vector<layout>& streams, int rows, int cells,
                     const placement& where)
        : gr::block("chip_cutter", transport::no_ports(), transport::no_ports()),
          cpi_block(where, streams, {shape(streams, rows, cells)}), d_like{appendix_kind::chips,
                                                                           size_t{1} * rows * cells,
                                                                           rows,
                                                                           {}}
    {
        for (size_t i = 1; i < streams.size(); ++i)
            d_maps.emplace_back().engine = make_engine(
                *processor(), engine::chip_spec{engine::map_shape(streams[i]), rows, cells});
    }

private:
    //! The work of one call on one detector's maps.
    struct cutting {
        std::unique_ptr<engine::chip_engine> engine;
        std::vector<engine::chip_query> queries;
        std::vector<float*> places; //!< of the queries' chips in the reports
    };

    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        for (int i = 0; i < cpis.count; ++i) {
            const report_header& given =
                read_report(in[0].row<std::byte>(0, i), inputs()[0].stream());
            report_header& report = *out[0].row<report_header>(0, i) = given;
            std::copy_n(records_of<plot>(&given), given.stored, records_of<plot>(&report));
            float* chips = add_appendix(report, outputs()[0].stream(), d_like);
            for (size_t index = 0; index < given.stored; ++index)
                ask(records_of<plot>(&given)[index], given, i, chips + index * d_like.width);
        }
        if (processor()->capability() == 0) // the CPU's engine isn't queued
            processor()->kernels().drain();
        for (size_t i = 0; i < d_maps.size(); ++i) {
            cutting& each = d_maps[i];
            d_chips.resize(each.queries.size() * d_like.width);
            each.engine->run(in[i + 1], each.queries, d_chips.data());
            for (size_t index = 0; index < each.places.size(); ++index)
                std::copy_n(&d_chips[index * d_like.width], d_like.width, each.places[index]);
            each.queries.clear();
            each.places.clear();
        }
    }

    void begin_run() override
    {
        cpi_block::begin_run();
        for (cutting& each : d_maps) { // of a call that a fault has cut short
            each.queries.clear();
            each.places.clear();
        }
    }

    void ask(const plot& found, const report_header& report, int cpi, float* place)
    {
        const size_t which = found.detector == detector_kind::clutter_map ? 1 : 0;
        require(which < d_maps.size(),
                "a plot is from a clutter map, so inputs must end with that detector's maps");
        const layout& maps = inputs()[which + 1].stream();
        // A plot's range has been corrected for its Doppler, and may have no Doppler.
        const bool has_doppler = !std::isnan(found.doppler_hz);
        const double cell =
            found.range_cell + (has_doppler ? coupling_of(report) * found.doppler_hz : 0.0);
        const double row = (has_doppler ? found.doppler_bin : 0.0) - maps.doppler.first_bin;
        require(found.channel < maps.channels && std::abs(cell) < 2.0 * limits::cells &&
                    std::abs(row) < limits::cells,
                "a plot isn't on the maps; they must be those that it was found in");
        d_maps[which].queries.push_back({cpi, found.channel, static_cast<int>(std::lround(row)),
                                         static_cast<int>(std::lround(cell)), found.power,
                                         found.power / std::pow(10.0F, found.snr_db / 10)});
        d_maps[which].places.push_back(place);
    }

    appendix d_like;
    std::vector<cutting> d_maps;
    std::vector<float> d_chips;
};

} // namespace

layout chip_cutter::shape(const std::vector<layout>& inputs, int rows, int cells)
{
    require(
        inputs.size() == 2 || inputs.size() == 3,
        "inputs has {} layouts, but must have the plots', the maps' and any clutter map's maps'",
        inputs.size());
    layout plots = check_reports(inputs[0], stream_kind::plots);
    check_range("a chip's rows", rows, 1, most_side);
    check_range("a chip's cells", cells, 1, most_side);
    for (size_t i = 1; i < inputs.size(); ++i)
        require(check_map(inputs[i]).cells == plots.cells && inputs[i].share.first_cell == 0 &&
                    (i > 1 || inputs[i].rows == plots.rows),
                "the plots are {}, but must come from the whole of the {}", plots.describe(),
                inputs[i].describe());
    // The reports grow, so that every plot has room for its chip or for its classes.
    constexpr size_t most_bytes = size_t{1} << 29;
    constexpr size_t names =
        size_t{plot_classifier::most_name_bytes + 1} * plot_classifier::most_classes;
    const size_t each = sizeof(float) * std::max(rows * cells, plot_classifier::most_classes);
    const size_t bytes =
        plots.capacity * each + names + sizeof(appendix_header) + sizeof(design::survey);
    require(bytes <= most_bytes,
            "{} chips of {} × {} take {} MiB, but a CPI's may take {}; cut smaller ones, or lower "
            "the detector's capacity",
            plots.capacity, rows, cells, bytes >> 20U, most_bytes >> 20U);
    plots.capacity += static_cast<int>(bytes / sizeof(plot)) + 1;
    return plots;
}

chip_cutter::sptr chip_cutter::make(const std::vector<layout>& inputs, int rows, int cells,
                                    const placement& where)
{
    return gnuradio::make_block_sptr<chip_cutter_impl>(inputs, rows, cells, where);
}

} // namespace gr::gpuradar
