// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/full_scale.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

namespace gr::gpuradar::engine {

enum class scalar_kind { f32, f64, i32, i16, i8, u32, u16, u8 };

//! How a sample is stored in a file or sent by a radio.
struct sample_format {
    scalar_kind scalar = scalar_kind::f32;
    bool is_complex = true;
    bool big_endian = false;
    bool swap_iq = false;

    //! Reads a SigMF datatype, or UHD's fc32, fc64, sc16 or sc8.
    static sample_format parse(const std::string& name);
    size_t size() const; //!< bytes
};

//! Calls \p use with a zero of the scalar's type.
template <typename Use>
auto with_scalar(scalar_kind kind, Use use)
{
    switch (kind) {
    case scalar_kind::f32:
        return use(float{});
    case scalar_kind::f64:
        return use(double{});
    case scalar_kind::i32:
        return use(int32_t{});
    case scalar_kind::i16:
        return use(int16_t{});
    case scalar_kind::i8:
        return use(int8_t{});
    case scalar_kind::u32:
        return use(uint32_t{});
    case scalar_kind::u16:
        return use(uint16_t{});
    default:
        return use(uint8_t{});
    }
}

template <typename Scalar>
GPURADAR_HOST_DEVICE Scalar in_host_order(Scalar value, bool big_endian)
{
    if (big_endian) {
        unsigned char stored[sizeof value];
        unsigned char reversed[sizeof value];
        memcpy(stored, &value, sizeof value);
        for (size_t i = 0; i < sizeof value; ++i)
            reversed[i] = stored[sizeof value - 1 - i];
        memcpy(&value, reversed, sizeof value);
    }
    return value;
}

//! Writes the sample at \p from to element \p index of \p row: as floats times the gain or, if
//! \p keep_integers, as it is.
template <typename Scalar>
GPURADAR_HOST_DEVICE void convert_sample(const Scalar* from, const sample_format& format,
                                         float gain_real, float gain_imag, bool keep_integers,
                                         void* row, size_t index)
{
    const Scalar first = in_host_order(from[0], format.big_endian);
    if (!format.is_complex) {
        if (keep_integers)
            static_cast<Scalar*>(row)[index] = first;
        else
            static_cast<float*>(row)[index] = full_scale(first) * gain_real;
        return;
    }
    const Scalar second = in_host_order(from[1], format.big_endian);
    const Scalar real = format.swap_iq ? second : first;
    const Scalar imag = format.swap_iq ? first : second;
    if (keep_integers) {
        static_cast<Scalar*>(row)[2 * index] = real;
        static_cast<Scalar*>(row)[2 * index + 1] = imag;
    } else {
        float* to = static_cast<float*>(row) + 2 * index;
        to[0] = full_scale(real) * gain_real - full_scale(imag) * gain_imag;
        to[1] = full_scale(real) * gain_imag + full_scale(imag) * gain_real;
    }
}

} // namespace gr::gpuradar::engine
