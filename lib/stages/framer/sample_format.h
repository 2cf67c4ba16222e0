// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/full_scale.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

namespace gr::gpuradar::engine {

enum class scalar_kind { f32, f64, i32, i16, i8, u32, u16, u8, i24, o8 };

//! A signed integer of three bytes, the lowest first.
struct int24 {
    uint8_t low, middle;
    int8_t high;
};

//! A byte whose zero is 128, as in a WAV file.
struct offset8 {
    uint8_t code;
};

inline GPURADAR_HOST_DEVICE float full_scale(int24 value)
{
    return static_cast<float>(value.high * 65536 + value.middle * 256 + value.low) * 0x1p-23F;
}

inline GPURADAR_HOST_DEVICE float full_scale(offset8 value)
{
    return static_cast<float>(value.code - 128) * 0x1p-7F;
}

//! How a sample is stored in a file or sent by a radio.
struct sample_format {
    scalar_kind scalar = scalar_kind::f32;
    bool is_complex = true;
    bool big_endian = false;
    bool swap_iq = false;
    //! Of a DCA1000's capture, 2 or 4: so many I words come before their Q words. Otherwise 0.
    int lanes = 0;
    int spare_bits = 0; //!< the high bits of a 16-bit word that aren't part of the sample

    //! Reads a SigMF datatype, one like it of i24 or o8, UHD's fc32, fc64, sc16 or sc8, or a
    //! DCA1000's order. One of 16-bit words may end in ":12" or ":14", for samples of so many bits.
    static sample_format parse(const std::string& name);
    size_t size() const; //!< bytes
    //! Whether the samples are 16-bit words that must be put in order or shifted.
    bool is_packed() const { return (lanes > 0 && is_complex) || spare_bits > 0; }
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
    case scalar_kind::i24:
        return use(int24{});
    case scalar_kind::o8:
        return use(offset8{});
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

//! A sample that fills a word's low bits, moved up to the full scale of 16.
inline GPURADAR_HOST_DEVICE int16_t widened(int16_t word, int spare_bits)
{
    return static_cast<int16_t>(static_cast<uint16_t>(word) << spare_bits);
}

//! The words from where a sample would lie, were it a plain pair, to its first part. Its second is
//! \p lanes words after that.
inline GPURADAR_HOST_DEVICE int first_part(int lanes, int channel, int cell)
{
    return lanes == 4 ? -channel : lanes == 2 ? -(cell & 1) : 0;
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
