// SPDX-License-Identifier: GPL-3.0-or-later
// array_stage, and the arrays that it lends to Python. support/own_function.py has the rest.
#include "dlpack.h"
#include "python_function.h"

#include <gnuradio/gpuradar/array_stage.h>

namespace gr::gpuradar::bindings {

namespace {

//! An array of [CPI, channel, row, cell] whose cells lie side by side.
struct lent_array {
    std::byte* data = nullptr;
    std::array<int64_t, 4> shape{};
    std::array<int64_t, 4> strides{}; //!< bytes
    std::shared_ptr<void> owner;
    std::shared_ptr<stage_queue> queue;

    //! One whose samples lie as a C array's do, once it has memory.
    static lent_array packed(const layout& stream, const stage_call& call)
    {
        const auto row = static_cast<int64_t>(stream.item_size());
        return {nullptr,
                {call.cpis, stream.channels, stream.rows, stream.cells},
                {row * stream.rows * stream.channels, row * stream.rows, row, row / stream.cells},
                nullptr,
                call.queue};
    }

    //! The same shape, in a block's output.
    lent_array in(const cpi_rows& rows) const
    {
        const auto pitch = static_cast<int64_t>(rows.pitch);
        const int64_t step = shape[1] > 1 ? rows.channels[1] - rows.channels[0] : shape[2] * pitch;
        return {rows.channels[0],
                shape,
                {shape[2] * pitch, step, pitch, strides[3]},
                rows.owner,
                queue};
    }

    const std::byte* end() const
    {
        const std::byte* last = data;
        for (size_t axis = 0; axis < shape.size(); ++axis)
            last += (shape[axis] - 1) * strides[axis];
        return last + strides[3];
    }

    bool is_same(const lent_array& other) const
    {
        for (size_t axis = 0; axis < shape.size(); ++axis)
            if (shape[axis] > 1 && strides[axis] != other.strides[axis])
                return false;
        return data == other.data;
    }

    //! Queues its copy to \p rows, or else from them.
    void copy(const cpi_rows& rows, bool to_rows) const
    {
        const int64_t at_once = strides[0] == shape[2] * strides[2] ? shape[0] : 1;
        const size_t width = shape[3] * strides[3], count = at_once * shape[2];
        for (int channel = 0; channel < shape[1]; ++channel) {
            for (int64_t cpi = 0; cpi < shape[0]; cpi += at_once) {
                std::byte* own = data + cpi * strides[0] + channel * strides[1];
                auto* other = rows.row<std::byte>(channel, cpi * shape[2]);
                if (to_rows)
                    queue->copy(other, rows.pitch, own, strides[2], width, count);
                else
                    queue->copy(own, strides[2], other, rows.pitch, width, count);
            }
        }
    }
};

//! What a consumer of DLPack is given. It keeps the memory for as long as the consumer does.
py::capsule capsule_of(const lent_array& array)
{
    struct exported {
        lent_array array;
        std::array<int64_t, 4> strides{};
        dlpack::managed_tensor managed{};
    };
    auto* made = new exported{array};
    const int64_t size = array.strides[3];
    for (size_t axis = 0; axis < array.shape.size(); ++axis)
        made->strides[axis] = array.strides[axis] / size;
    const int device = array.queue->device();
    made->managed = {
        {array.data, device < 0 ? dlpack::on_cpu : dlpack::on_cuda, std::max(device, 0), 4,
         size == sizeof(float) ? dlpack::float_code : dlpack::complex_code,
         static_cast<uint8_t>(8 * size), 1, made->array.shape.data(), made->strides.data(), 0},
        made,
        [](dlpack::managed_tensor* self) { delete static_cast<exported*>(self->manager); }};
    // A consumer renames the capsule, and then calls the deleter itself.
    return py::reinterpret_steal<py::capsule>(
        PyCapsule_New(&made->managed, dlpack::capsule_name, [](PyObject* capsule) {
            if (PyCapsule_IsValid(capsule, dlpack::capsule_name) != 0) {
                auto* managed = static_cast<dlpack::managed_tensor*>(
                    PyCapsule_GetPointer(capsule, dlpack::capsule_name));
                managed->deleter(managed);
            }
        }));
}

//! The array in a function's \p capsule, which must be \p like the output.
lent_array returned_array(const py::object& capsule, lent_array like)
{
    const auto* managed = static_cast<dlpack::managed_tensor*>(
        PyCapsule_GetPointer(capsule.ptr(), dlpack::capsule_name));
    if (managed == nullptr)
        throw py::error_already_set();
    const dlpack::tensor& given = managed->array;
    const int64_t size = like.strides[3];
    const bool is_real = size == sizeof(float);
    if (given.dimensions != 4 || !std::equal(like.shape.begin(), like.shape.end(), given.shape))
        throw std::invalid_argument("the function returned an array of another shape");
    if (given.type_code != (is_real ? dlpack::float_code : dlpack::complex_code) ||
        given.bits != 8 * size || given.lanes != 1)
        throw std::invalid_argument(std::string("the function must return an array of ") +
                                    (is_real ? "float32" : "complex64") +
                                    ", or declare another type");
    if (given.device_type != dlpack::on_cpu &&
        (given.device_type != dlpack::on_cuda || given.device != like.queue->device()))
        throw std::invalid_argument("the function returned an array that is on another device");
    like.data = static_cast<std::byte*>(given.data) + given.byte_offset;
    for (size_t axis = 0; given.strides != nullptr && axis < like.shape.size(); ++axis)
        if (like.shape[axis] > 1)
            like.strides[axis] = given.strides[axis] * size;
    if (like.strides[3] != size || like.strides[2] < like.shape[3] * size ||
        std::min(like.strides[0], like.strides[1]) < 0)
        throw std::invalid_argument("the function returned an array whose cells aren't side by "
                                    "side; return a contiguous copy of it");
    like.owner = shared_object(capsule);
    return like;
}

/*!
 * Calls a Python function with samples that it may change.
 *
 * On a GPU those are the output's, where that has the input's shape. They are copied there unless
 * they are also the input's. On the CPU they are a copy, whose memory isn't used again if the
 * function keeps a view of it.
 */
class python_stage
{
public:
    python_stage(layout input, layout output, py::object caller)
        : d_input(std::move(input)), d_output(std::move(output)),
          d_caller(shared_object(std::move(caller)))
    {
    }

    void operator()(const stage_call& call)
    {
        const lent_array like = lent_array::packed(d_output, call);
        lent_array lent = lent_array::packed(d_input, call);
        const bool in_output =
            call.out.owner && lent.shape == like.shape && lent.strides == like.strides;
        lent = in_output ? lent.in(call.out) : in_scratch(lent, call);
        if (lent.data != call.in.channels[0])
            lent.copy(call.in, false);
        if (call.queue->device() < 0)
            call.queue->drain();

        lent_array result = lent;
        call_python([&] {
            const py::object capsule = (*d_caller)(lent, call.first_cpi, call.cpi_step);
            if (!capsule.is_none())
                result = returned_array(capsule, like);
        });
        if (in_output && result.is_same(lent))
            return;
        const std::shared_ptr<void> owner = result.owner;
        if (in_output && result.data < lent.end() && lent.data < result.end()) {
            const lent_array apart = in_scratch(like, call); // or the copy would overlap itself
            cpi_rows rows{{}, static_cast<size_t>(apart.strides[2]), nullptr};
            for (int channel = 0; channel < apart.shape[1]; ++channel)
                rows.channels.push_back(apart.data + channel * apart.strides[1]);
            result.copy(rows, true);
            result = apart;
        }
        result.copy(call.out, true);
        if (call.out.owner) // otherwise the copy has been made
            call.queue->hold(owner);
    }

private:
    //! Gives an array of the input's size its memory.
    lent_array in_scratch(lent_array array, const stage_call& call)
    {
        const bool is_kept = !call.out.owner && d_scratch.use_count() > 1;
        if (!d_scratch || is_kept)
            d_scratch = call.queue->allocate(call.max_cpis * array.strides[0]);
        array.owner = d_scratch;
        if (call.out.owner) { // channel by channel, as in a ring, so that each takes one copy
            array.strides[0] = array.strides[1];
            array.strides[1] *= array.shape[0];
        }
        array.data = static_cast<std::byte*>(array.owner.get());
        return array;
    }

    layout d_input, d_output;
    std::shared_ptr<py::object> d_caller;
    std::shared_ptr<std::byte> d_scratch;
};

void bind_lent_array(py::module& module)
{
    const auto number = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
    py::class_<lent_array>(module, "_lent_array")
        .def_readonly("shape", &lent_array::shape)
        .def_readonly("strides", &lent_array::strides)
        .def_property_readonly("address", [=](const lent_array& self) { return number(self.data); })
        .def_property_readonly("device",
                               [](const lent_array& self) { return self.queue->device(); })
        .def_property_readonly("stream",
                               [=](const lent_array& self) { return number(self.queue->stream()); })
        .def("order",
             [](const lent_array& self, uintptr_t first, uintptr_t second) {
                 // NOLINTNEXTLINE(performance-no-int-to-ptr): DLPack passes streams as numbers
                 self.queue->order(reinterpret_cast<void*>(first), reinterpret_cast<void*>(second));
             })
        .def("capsule", &capsule_of);
}

//! Defines \p make, which takes a stage_effects last, with the effects spelt out as keywords.
template <typename... Leading, typename Define, typename Make, typename... Names>
void with_effects(Define define, Make make, const Names&... names)
{
    define(
        [make](Leading... leading, const std::string& kind, const std::string& type, int channels,
               int rows, int cells, std::optional<double> range_start,
               std::optional<double> range_step, const real_taps& pulse_window,
               const real_taps& sweep_window, const complex_taps& range_filter) {
            return make(leading...,
                        stage_effects{kind, type, channels, rows, cells, range_start, range_step,
                                      pulse_window, sweep_window, range_filter, true});
        },
        names..., "kind"_a = "", "type"_a = "", "channels"_a = 0, "rows"_a = 0, "cells"_a = 0,
        "range_start"_a = py::none(), "range_step"_a = py::none(), "pulse_window"_a = real_taps{},
        "sweep_window"_a = real_taps{}, "range_filter"_a = complex_taps{});
}

array_stage::sptr stage_of(const layout& input, const py::object& function,
                           const std::string& backend, int device, int lane,
                           const stage_effects& effects)
{
    const layout output = array_stage::shape(input, effects);
    const py::object caller = py::module::import("gnuradio.gpuradar.support.own_function")
                                  .attr("Caller")(function, input, output);
    return array_stage::make(input, python_stage(input, output, caller), effects,
                             {backend, device, lane});
}

} // namespace

void bind_user_stage(py::module& module)
{
    bind_lent_array(module);
    block_class<array_stage> stage(module, "array_stage",
                                   "Gives whole CPIs to a function, as [CPI, channel, row, cell].",
                                   py::multiple_inheritance());
    with_effects<const layout&, const py::object&, const std::string&, int, int>(
        [&](auto make, const auto&... names) { stage.def(py::init(std::move(make)), names...); },
        &stage_of, "input"_a, "function"_a, py::kw_only(), "backend"_a = "auto", "device"_a = 0,
        "lane"_a = 0);
    with_effects<const layout&>(
        [&](auto make, const auto&... names) { stage.def_static("shape", make, names...); },
        &array_stage::shape, "input"_a, py::kw_only());
}

} // namespace gr::gpuradar::bindings
