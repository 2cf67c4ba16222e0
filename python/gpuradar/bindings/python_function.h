// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bindings.h"

namespace gr::gpuradar::bindings {

//! A Python object that any thread may let go of, with or without the GIL.
inline std::shared_ptr<py::object> shared_object(py::object object)
{
    return {new py::object(std::move(object)), [](py::object* held) {
                const py::gil_scoped_acquire gil;
                delete held;
            }};
}

//! Runs \p body with the GIL. A Python exception becomes a C++ one, whose text has the traceback.
template <typename Body>
void call_python(Body body)
{
    const py::gil_scoped_acquire gil;
    try {
        body();
    } catch (const py::error_already_set& error) {
        throw std::runtime_error(
            py::module::import("gnuradio.gpuradar.support.python_blocks")
                .attr("with_traceback")(error.value(), error.trace() ? error.trace() : py::none())
                .cast<std::string>());
    }
}

} // namespace gr::gpuradar::bindings
