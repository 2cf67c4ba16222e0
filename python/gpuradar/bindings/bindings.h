// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::gpuradar::bindings {

//! Text that may hold a file's name, whose bytes need not be UTF-8.
struct os_text {
    std::string bytes;
    operator const std::string&() const { return bytes; }
};

} // namespace gr::gpuradar::bindings

//! Converts as os.fsencode and os.fsdecode do.
template <>
struct pybind11::detail::type_caster<gr::gpuradar::bindings::os_text> {
    PYBIND11_TYPE_CASTER(gr::gpuradar::bindings::os_text, const_name("str"));

    bool load(handle given, bool /*convert*/)
    {
        PyObject* encoded = nullptr;
        if (PyUnicode_FSConverter(given.ptr(), static_cast<void*>(&encoded)) == 0) {
            PyErr_Clear();
            return false;
        }
        value.bytes = reinterpret_steal<bytes>(encoded);
        return true;
    }

    static handle cast(const gr::gpuradar::bindings::os_text& text, return_value_policy /*policy*/,
                       handle /*parent*/)
    {
        return PyUnicode_DecodeFSDefault(text.bytes.c_str());
    }
};

namespace gr::gpuradar::bindings {

namespace py = pybind11;
using namespace py::literals;

void bind_values(py::module& module);
void bind_limits(py::module& module);
void bind_scene(py::module& module);
void bind_stages(py::module& module);
void bind_detectors(py::module& module);
void bind_adaptive(py::module& module);
void bind_sources(py::module& module);
void bind_sinks(py::module& module);
void bind_exports(py::module& module);
void bind_radio(py::module& module);
void bind_network(py::module& module);

template <typename Block>
using block_class = py::class_<Block, radar_block, std::shared_ptr<Block>>;

//! Setters plan and solve, and other Python threads may run meanwhile.
using without_gil = py::call_guard<py::gil_scoped_release>;

namespace detail {

//! What Python passes for a parameter.
template <typename Parameter>
using passed =
    std::conditional_t<std::is_same_v<Parameter, const std::string&>, const os_text&, Parameter>;

template <typename Block, typename... Parameters, size_t... Leading>
auto constructor(std::shared_ptr<Block> (*make)(Parameters...), std::index_sequence<Leading...>)
{
    return py::init(
        [make](passed<std::tuple_element_t<Leading, std::tuple<Parameters...>>>... arguments,
               const std::string& backend, int device, int lane) {
            // Planning can take seconds, in which the program says what it is doing.
            std::optional<py::gil_scoped_release> others_run;
            if constexpr (!(std::is_base_of_v<py::object, std::decay_t<Parameters>> || ...))
                others_run.emplace();
            return make(arguments..., placement{backend, device, lane});
        });
}

} // namespace detail

//! Binds a block whose constructor is \p make, with its placement spelt out as three keywords.
template <typename Block, typename... Parameters, typename... Names>
block_class<Block> bind_block(py::module& module, const char* name, const char* doc,
                              std::shared_ptr<Block> (*make)(Parameters...), const Names&... names)
{
    // The bases are virtual, so pybind11 can't take their addresses to be the block's.
    return block_class<Block>(module, name, doc, py::multiple_inheritance())
        .def(detail::constructor(make, std::make_index_sequence<sizeof...(Parameters) - 1>()),
             names..., py::kw_only(), "backend"_a = "auto", "device"_a = 0, "lane"_a = 0);
}

//! As bind_block, for a block that also has a shape() of the same arguments.
template <typename Block, typename... Parameters, typename... Names>
block_class<Block> bind_stage(py::module& module, const char* name, const char* doc,
                              std::shared_ptr<Block> (*make)(Parameters...), const Names&... names)
{
    return bind_block(module, name, doc, make, names...)
        .def_static("shape", &Block::shape, names...);
}

} // namespace gr::gpuradar::bindings
