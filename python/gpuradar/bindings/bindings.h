// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::gpuradar::bindings {

namespace py = pybind11;
using namespace py::literals;

void bind_values(py::module& module);
void bind_scene(py::module& module);
void bind_stages(py::module& module);
void bind_detectors(py::module& module);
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

template <typename Block, typename... Parameters, size_t... Leading>
auto constructor(std::shared_ptr<Block> (*make)(Parameters...), std::index_sequence<Leading...>)
{
    return py::init([make](std::tuple_element_t<Leading, std::tuple<Parameters...>>... arguments,
                           const std::string& backend, int device, int lane) {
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

} // namespace gr::gpuradar::bindings
