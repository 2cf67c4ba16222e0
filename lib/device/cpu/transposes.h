// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cpu/vectors.h"

// From as many rows as a vector has floats to the columns of a column_fft, and back.
namespace gr::gpuradar::engine::cpu {

//! How far ahead of a transpose long rows are fetched, in floats.
constexpr int floats_ahead = 64;

//! Makes columns of the first \p count floats of each row, and writes whole squares.
template <int Width>
GPURADAR_INLINE inline void rows_to_columns(const float* const* rows, int count, float* columns,
                                            size_t ahead = floats_ahead)
{
    for (int at = 0; at < count; at += Width) {
        floats<Width> square[Width];
        unrolled<Width>([&](auto row) GPURADAR_INLINE {
            __builtin_prefetch(rows[row] + at + ahead);
            load<Width>(square[row], rows[row] + at, count - at);
        });
        transpose<Width>(square);
        unrolled<Width>([&](auto part) GPURADAR_INLINE {
            store<Width>(columns + (at + part) * Width, square[part]);
        });
    }
}

//! The reverse. vector_of(n) is where every row's float n is, up to a whole square.
template <int Width, typename Where>
GPURADAR_INLINE inline void columns_to_rows(Where vector_of, int count, float* const* rows,
                                            size_t ahead = floats_ahead)
{
    for (int at = 0; at < count; at += Width) {
        floats<Width> square[Width];
        unrolled<Width>([&](auto part)
                            GPURADAR_INLINE { load<Width>(square[part], vector_of(at + part)); });
        transpose<Width>(square);
        unrolled<Width>([&](auto row) GPURADAR_INLINE {
            __builtin_prefetch(rows[row] + at + ahead, 1);
            store<Width>(rows[row] + at, square[row], count - at);
        });
    }
}

} // namespace gr::gpuradar::engine::cpu
