// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/copy_rates.h>
#include <gnuradio/gpuradar/faults.h>

#include <gnuradio/hier_block2.h>

#include <system_error>

namespace gr::gpuradar::bindings {
void bind_blanker(py::module& module);
void bind_tracker(py::module& module);
void bind_user_stage(py::module& module);
void bind_user_models(py::module& module);
} // namespace gr::gpuradar::bindings

namespace {

//! Python's flowgraphs and blocks wrap those of C++, and don't derive from them.
gr::basic_block_sptr unwrapped(const pybind11::object& block)
{
    return block.attr("to_basic_block")().cast<gr::basic_block_sptr>();
}

gr::hier_block2_sptr flowgraph(const pybind11::object& graph)
{
    if (gr::hier_block2_sptr found = gr::cast_to_hier_block2_sptr(unwrapped(graph)))
        return found;
    throw std::invalid_argument("graph is a single block, but must be a flowgraph");
}

} // namespace

PYBIND11_MODULE(gpuradar_python, module)
{
    using namespace gr::gpuradar;
    using namespace gr::gpuradar::bindings;
    py::module::import("gnuradio.gr");

    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const std::system_error& error) {
            PyErr_SetObject(PyExc_OSError, py::cast(os_text{error.what()}).ptr());
        }
    });

    module.attr("__version__") = GPURADAR_VERSION;
    module.attr("speed_of_light") = speed_of_light;
    module.def(
        "take_faults",
        [](const py::object& graph) {
            py::list faults;
            for (const std::string& fault :
                 take_faults(graph.is_none() ? nullptr : flowgraph(graph)))
                faults.append(os_text{fault});
            return faults;
        },
        "graph"_a = py::none(),
        "Returns and forgets the errors that have stopped blocks, oldest first: those of one "
        "flowgraph, or else of all that aren't reserved.");
    module.def(
        "reserve_faults", [](const py::object& graph) { reserve_faults(flowgraph(graph)); },
        "graph"_a, "Keeps a flowgraph's faults for the next take_faults(graph).");
    module.def(
        "record_fault",
        [](const py::object& block, const std::string& message) {
            record_fault(*unwrapped(block), message);
        },
        "block"_a, "message"_a, "Records a fault of a block, which must then end its stream.");
    py::class_<cuda_device>(module, "cuda_device")
        .def_readonly("name", &cuda_device::name)
        .def_readonly("memory", &cuda_device::memory)
        .def_readonly("capability", &cuda_device::capability)
        .def_readonly("integrated", &cuda_device::integrated);
    module.def("cuda_devices", &cuda_devices, "The CUDA devices, by number.");
    module.def("why_not_cuda", &why_not_cuda, "device"_a = 0,
               "Why 'auto' takes the CPU; empty if it takes CUDA.");
    module.def("gpu_memory_held", &gpu_memory_held, "The bytes of GPU memory that blocks hold.");
    py::class_<copy_rates>(module, "copy_rates")
        .def_readonly("within", &copy_rates::within)
        .def_readonly("upload", &copy_rates::upload)
        .def_readonly("download", &copy_rates::download);
    module.def(
        "measure_copy_rates",
        [](size_t bytes, const std::string& backend, int device) {
            return measure_copy_rates(bytes, {backend, device});
        },
        "bytes"_a, "backend"_a = "auto", "device"_a = 0, "Times copies, in bytes a second.");

    bind_values(module);
    bind_limits(module);
    bind_scene(module);
    py::class_<radar_block, gr::block, gr::basic_block, std::shared_ptr<radar_block>>(module,
                                                                                      "radar_block")
        .def("output_layout", &radar_block::output_layout)
        .def("backend", &radar_block::backend)
        .def("set_layout_check", &radar_block::set_layout_check, "check"_a)
        .def("finish", &radar_block::finish);
    bind_sources(module);
    bind_stages(module);
    bind_adaptive(module);
    bind_blanker(module);
    bind_detectors(module);
    bind_sinks(module);
    bind_exports(module);
    bind_radio(module);
    bind_network(module);
    bind_tracker(module);
    bind_user_stage(module);
    bind_user_models(module);
}
