// SPDX-License-Identifier: GPL-3.0-or-later
// The blocks that give a user's model its training data, and that run it.
#include "python_function.h"

#include <gnuradio/gpuradar/array_sink.h>
#include <gnuradio/gpuradar/recognition.h>

namespace gr::gpuradar::bindings {

namespace {

using class_names = std::vector<std::string>;

plot_classifier::sptr classifier_of(const layout& input, const py::object& model,
                                    const class_names& classes, const std::string& backend,
                                    int device, int lane)
{
    plot_classifier::shape(input, classes);
    const auto function = shared_object(py::module::import("gnuradio.gpuradar.support.models")
                                            .attr("function_of")(model, classes, backend, device));
    const auto logits = [function, width = classes.size()](const chip_array& chips, float* to) {
        call_python([&] {
            const py::array_t<float> given(std::vector<size_t>{chips.plots, 1,
                                                               static_cast<size_t>(chips.rows),
                                                               static_cast<size_t>(chips.cells)},
                                           chips.values);
            const py::array_t<float, py::array::c_style | py::array::forcecast> made(
                (*function)(given));
            if (made.ndim() != 2 || static_cast<size_t>(made.shape(0)) != chips.plots ||
                static_cast<size_t>(made.shape(1)) != width)
                throw py::value_error(py::str("the model gave {}, but must give ({}, {}): a logit "
                                              "for each plot and class")
                                          .format(made.attr("shape"), chips.plots, width));
            std::copy_n(made.data(), made.size(), to);
        });
    };
    return plot_classifier::make(input, logits, classes, {backend, device, lane});
}

} // namespace

void bind_user_models(py::module& module)
{
    bind_block(module, "array_sink", "Writes samples as a .npy file.", &array_sink::make, "input"_a,
               "path"_a, "index_path"_a = "");
    bind_stage(module, "chip_cutter", "Cuts a chip of the map around each plot.",
               &chip_cutter::make, "inputs"_a, "rows"_a, "cells"_a)
        .attr("most_side") = chip_cutter::most_side;
    bind_block(module, "chip_sink", "Writes chips as a .npy file.", &chip_sink::make, "input"_a,
               "path"_a, "rows"_a, "cells"_a);
    block_class<plot_classifier>(module, "plot_classifier",
                                 "Gives each plot a class, by an ONNX file or a function.",
                                 py::multiple_inheritance())
        .def(py::init(&classifier_of), "input"_a, "model"_a, "classes"_a, py::kw_only(),
             "backend"_a = "auto", "device"_a = 0, "lane"_a = 0)
        .def_static(
            "shape",
            [](const layout& input, const py::object& /*model*/, const class_names& classes) {
                return plot_classifier::shape(input, classes);
            },
            "input"_a, "model"_a, "classes"_a)
        .attr("most_classes") = plot_classifier::most_classes;
}

} // namespace gr::gpuradar::bindings
