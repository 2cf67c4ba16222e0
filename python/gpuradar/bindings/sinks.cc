// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/map_probe.h>
#include <gnuradio/gpuradar/map_sink.h>
#include <gnuradio/gpuradar/report_sink.h>

namespace gr::gpuradar::bindings {

namespace {

//! The kept reports as flat arrays of headers, arrival times, records, appendices and classes.
template <typename Record>
py::tuple take_bytes(report_sink<Record>& sink)
{
    std::string headers;
    std::vector<double> arrivals;
    std::string records;
    py::list appendices;
    std::vector<std::pair<std::string, double>> classes;
    for (const kept_report<Record>& report : sink.take()) {
        headers.append(reinterpret_cast<const char*>(&report.header), sizeof report.header);
        arrivals.push_back(report.arrival);
        records.append(reinterpret_cast<const char*>(report.records.data()),
                       report.records.size() * sizeof(Record));
        if (!report.appendix.empty())
            appendices.append(py::bytes(report.appendix));
        classes.insert(classes.end(), report.classes.begin(), report.classes.end());
    }
    return py::make_tuple(py::bytes(headers), arrivals, py::bytes(records), appendices, classes);
}

template <typename Record>
void bind_report_sink(py::module& module, const char* name, const char* doc)
{
    using sink = report_sink<Record>;
    bind_block(module, name, doc, &sink::make, "input"_a, "path"_a = "", "keep"_a = 0)
        .def("totals", &sink::totals)
        .def(
            "take",
            [](sink& self) {
                return py::module::import("gnuradio.gpuradar.reports")
                    .attr("Reports")
                    .attr("from_bytes")(self.output_layout(), *take_bytes(self));
            },
            "Returns and forgets the reports that were kept, as Reports.");
}

} // namespace

void bind_sinks(py::module& module)
{
    py::class_<sink_totals>(module, "sink_totals")
        .def_readonly("cpis", &sink_totals::cpis)
        .def_readonly("cpis_not_finite", &sink_totals::cpis_not_finite)
        .def_readonly("cpis_overflowed", &sink_totals::cpis_overflowed)
        .def_readonly("cells_tested", &sink_totals::cells_tested)
        .def_readonly("found", &sink_totals::found)
        .def_readonly("stored", &sink_totals::stored)
        .def_readonly("tracks", &sink_totals::tracks)
        .def_readonly("last_arrival", &sink_totals::last_arrival);
    bind_report_sink<detection>(module, "detection_sink",
                                "Writes, keeps and publishes detections.");
    bind_report_sink<plot>(module, "plot_sink", "Writes, keeps and publishes plots.");
    bind_report_sink<target_record>(module, "target_sink", "Writes, keeps and publishes targets.");
    bind_report_sink<track_record>(module, "track_sink", "Writes, keeps and publishes tracks.");

    bind_block(module, "map_sink", "Writes maps as a .npy file.", &map_sink::make, "input"_a,
               "path"_a, "index_path"_a = "");

    py::class_<map_frame>(module, "map_frame")
        .def_readonly("cpi", &map_frame::cpi)
        .def_readonly("tile_rows", &map_frame::tile_rows)
        .def_readonly("tile_cells", &map_frame::tile_cells)
        .def_property_readonly("power", [](const map_frame& frame) {
            return py::array_t<float>({frame.channels, frame.rows, frame.cells},
                                      frame.power.data());
        });
    bind_block(module, "map_probe", "Takes a shrunken map now and then.", &map_probe::make,
               "input"_a, "max_rows"_a = 256, "max_cells"_a = 1024, "interval"_a = 0.05)
        .def("frame", &map_probe::frame);
}

} // namespace gr::gpuradar::bindings
