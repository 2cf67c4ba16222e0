// SPDX-License-Identifier: GPL-3.0-or-later
// Conversion a row at a time, in steps that are each simple enough to vectorise.
#include "device/cpu/rows.h"
#include "device/cpu/simd.h"
#include "stages/framer/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

//! Copies samples of \p Size bytes that are \p stride apart, so that they are adjacent.
template <size_t Size>
void pack(std::byte* __restrict to, const std::byte* __restrict from, size_t stride, size_t cells)
{
#pragma GCC unroll 8
    for (size_t cell = 0; cell < cells; ++cell)
        std::memcpy(to + cell * Size, from + cell * stride, Size);
}

//! I(n) I(n+1) Q(n) Q(n+1) to pairs. \p cells is even.
GPURADAR_INLINE inline void pair_two_lanes(const int16_t* __restrict from, int16_t* __restrict to,
                                           size_t cells)
{
    for (size_t i = 0; i < 2 * cells; i += 4) {
        to[i] = from[i];
        to[i + 1] = from[i + 2];
        to[i + 2] = from[i + 1];
        to[i + 3] = from[i + 3];
    }
}

//! One lane's pairs, of samples that are each four I words and four Q words.
GPURADAR_INLINE inline void pair_four_lanes(const std::byte* __restrict from,
                                            int16_t* __restrict to, size_t cells, int lane)
{
    const std::byte* half = from + lane / 2 * sizeof(uint32_t);
    const int shift = lane % 2 * 16;
    for (size_t cell = 0; cell < cells; ++cell) {
        uint32_t first = 0;
        uint32_t second = 0;
        std::memcpy(&first, half + 16 * cell, sizeof first);
        std::memcpy(&second, half + 16 * cell + 8, sizeof second);
        const uint32_t pair = (first >> shift & 0xFFFFU) | second >> shift << 16U;
        std::memcpy(to + 2 * cell, &pair, sizeof pair);
    }
}

//! A channel's 16-bit samples as adjacent ones of 16 bits, I first. \p from is where the first
//! would lie in a plain format.
template <int Parts>
GPURADAR_INLINE inline void unpack(const convert_spec& spec, const std::byte* from, int16_t* to,
                                   size_t cells, int channel)
{
    constexpr size_t size = Parts * sizeof(int16_t);
    const sample_format format = spec.format;
    if (Parts == 2 && format.lanes == 2)
        pair_two_lanes(reinterpret_cast<const int16_t*>(from), to, cells);
    else if (Parts == 2 && format.lanes == 4)
        pair_four_lanes(from - channel * size, to, cells, channel);
    else if (spec.sample_stride == size)
        std::memcpy(to, from, cells * size);
    else
        pack<size>(reinterpret_cast<std::byte*>(to), from, spec.sample_stride, cells);
    if (Parts == 2 && format.swap_iq)
        for (size_t i = 0; i < 2 * cells; i += 2)
            std::swap(to[i], to[i + 1]);
    if (format.spare_bits > 0)
        for (size_t i = 0; i < Parts * cells; ++i)
            to[i] = widened(to[i], format.spare_bits);
}

//! For samples of \p Parts scalars.
template <typename Scalar, int Parts>
class converter : public transform
{
public:
    explicit converter(const convert_spec& spec)
        : d_spec(spec), d_gains(to_floats(spec.gains)), d_packed(piece * Parts)
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const size_t cells = d_spec.output.cells;
        const size_t made = d_spec.keeps_integers() ? size : Parts * sizeof(float);
        const size_t rows = size_t{1} * d_spec.output.rows * cpis.count;
        const int channels = d_spec.output.channels;
        // Channels that may share their cache lines go together. Others are each read straight on.
        const int together = in.pitch == cells * size ? 1 : channels;
        for (int group = 0; group < channels; group += together)
            for (size_t row = 0; row < rows; ++row)
                for (size_t first = 0; first < cells; first += piece)
                    for (int channel = group; channel < group + together; ++channel)
                        convert(in.row<std::byte>(channel, row) + first * d_spec.sample_stride,
                                out.row<std::byte>(channel, row) + first * made,
                                std::min(piece, cells - first), channel);
    }

private:
    static constexpr size_t size = Parts * sizeof(Scalar);
    static constexpr size_t piece = 512; //!< samples

    void convert(const std::byte* from, std::byte* to, size_t cells, int channel)
    {
        const sample_format& format = d_spec.format;
        const size_t stride = d_spec.sample_stride;
        const sample gain = d_gains[channel];
        if constexpr (std::is_same_v<Scalar, int16_t>)
            if (format.is_packed() || (format.swap_iq && !format.big_endian))
                return with_wide_loops([&]() GPURADAR_INLINE {
                    const bool as_floats = !d_spec.keeps_integers();
                    int16_t* plain = as_floats ? d_packed.data() : reinterpret_cast<int16_t*>(to);
                    unpack<Parts>(d_spec, from, plain, cells, channel);
                    if (as_floats)
                        scale(plain, reinterpret_cast<float*>(to), cells, gain);
                });
        if (format.big_endian || format.swap_iq)
            return reorder(from, to, cells, gain);
        if (d_spec.keeps_integers() || (std::is_same_v<Scalar, float> && gain == 1.0F)) {
            if (stride == size)
                std::memcpy(to, from, cells * size);
            else
                pack<size>(to, from, stride, cells);
            return;
        }
        if (stride != size)
            pack<size>(reinterpret_cast<std::byte*>(d_packed.data()), from, stride, cells);
        const Scalar* stored =
            stride == size ? reinterpret_cast<const Scalar*>(from) : d_packed.data();
        with_wide_loops(
            [=]() GPURADAR_INLINE { scale(stored, reinterpret_cast<float*>(to), cells, gain); });
    }

    GPURADAR_INLINE static void scale(const Scalar* __restrict from, float* __restrict to,
                                      size_t cells, sample gain)
    {
        if (gain.imag() == 0) {
            for (size_t i = 0; i < Parts * cells; ++i)
                to[i] = full_scale(from[i]) * gain.real();
        } else if constexpr (Parts == 2) {
            for (size_t cell = 0; cell < cells; ++cell)
                convert_sample(from + 2 * cell, {}, gain.real(), gain.imag(), false, to, cell);
        }
    }

    //! For samples whose bytes or parts are swapped.
    void reorder(const std::byte* from, std::byte* to, size_t cells, sample gain) const
    {
        const sample_format format = d_spec.format;
        const size_t stride = d_spec.sample_stride;
        const bool keep_integers = d_spec.keeps_integers();
        for (size_t cell = 0; cell < cells; ++cell)
            convert_sample(reinterpret_cast<const Scalar*>(from + cell * stride), format,
                           gain.real(), gain.imag(), keep_integers, to, cell);
    }

    convert_spec d_spec;
    complex_floats d_gains;
    std::vector<Scalar> d_packed;
};

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const convert_spec& spec)
{
    return with_scalar(spec.format.scalar, [&](auto zero) -> std::unique_ptr<transform> {
        if (spec.format.is_complex)
            return std::make_unique<converter<decltype(zero), 2>>(spec);
        return std::make_unique<converter<decltype(zero), 1>>(spec);
    });
}

} // namespace gr::gpuradar::engine::cpu
