// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "stages/adaptive/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

//! A thread has one cell of up to eight beams, so that each sample is read once for them all.
struct mix_cell {
    static constexpr int together = 8;
    device_cube in, weights, out;
    snapshots where;
    int beams;
    bool is_stap;

    __device__ void operator()(int group, size_t row, int cell) const
    {
        const size_t cpi = row / where.rows;
        const int own = static_cast<int>(row % where.rows), first = group * together;
        float2 sums[together] = {};
        for (int bin = 0; bin < where.bins; ++bin) {
            const size_t from = is_stap ? cpi * where.rows + where.row(own, 0, bin) : row;
#pragma unroll 4
            for (int element = 0; element < where.elements; ++element) {
                const float2 x = in.row<float2>(element, from)[cell];
#pragma unroll
                for (int k = 0; k < together; ++k) {
                    const float2 w =
                        weights.row<float2>(min(first + k, beams - 1),
                                            is_stap ? row : cpi)[bin * where.elements + element];
                    sums[k].x += w.x * x.x + w.y * x.y;
                    sums[k].y += w.x * x.y - w.y * x.x;
                }
            }
        }
#pragma unroll
        for (int k = 0; k < together; ++k)
            if (first + k < beams)
                store_map_cell(out.row<std::byte>(first + k, row), cell, sums[k], is_stap);
    }
};

class device_mixer : public mixer
{
public:
    device_mixer(context gpu, mix_spec spec) : d_gpu(std::move(gpu)), d_spec(std::move(spec)) {}

    void run(const cube& in, const cube& weights, const cube& out, int cpis) override
    {
        for_each_cell(d_gpu, parts_of(d_spec.beams, mix_cell::together),
                      size_t{1} * d_spec.input.rows * cpis, d_spec.input.cells,
                      mix_cell{device_cube(in), device_cube(weights), device_cube(out),
                               d_spec.where, d_spec.beams, d_spec.input.kind == stream_kind::map});
    }

private:
    context d_gpu;
    mix_spec d_spec;
};

} // namespace

std::unique_ptr<mixer> make(const context& gpu, const mix_spec& spec)
{
    return std::make_unique<device_mixer>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
