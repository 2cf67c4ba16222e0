// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/copy_rates.h>
#include <gnuradio/gpuradar/faults.h>

#include <system_error>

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
        [] {
            py::list faults;
            for (const std::string& fault : take_faults())
                faults.append(os_text{fault});
            return faults;
        },
        "Returns and forgets the errors that have stopped blocks, oldest first.");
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
    bind_scene(module);
    py::class_<radar_block, gr::block, gr::basic_block, std::shared_ptr<radar_block>>(module,
                                                                                      "radar_block")
        .def("output_layout", &radar_block::output_layout)
        .def("backend", &radar_block::backend)
        .def("set_layout_check", &radar_block::set_layout_check, "check"_a)
        .def("finish", &radar_block::finish);
    bind_sources(module);
    bind_stages(module);
    bind_detectors(module);
    bind_sinks(module);
    bind_exports(module);
    bind_radio(module);
    bind_network(module);
}
