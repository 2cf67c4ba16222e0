// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "stages/chips/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

//! Each block cuts one chip.
__global__ void cut_chips(chip_spec spec, device_cube maps, const chip_query* queries, float* chips)
{
    __shared__ chip_query query;
    const auto plane = [&] {
        return map_plane{maps.row<std::byte>(query.channel, size_t{1} * query.cpi * spec.map.rows),
                         maps.pitch, spec.map.is_complex};
    };
    if (threadIdx.x == 0) {
        query = queries[blockIdx.x];
        centre(query, spec, plane());
    }
    __syncthreads();
    float* chip = chips + size_t{blockIdx.x} * spec.size();
    for (int index = threadIdx.x; index < spec.size(); index += blockDim.x)
        chip[index] = chip_value(query, spec, plane(), index);
}

class device_chips : public chip_engine
{
public:
    device_chips(const context& gpu, const chip_spec& spec)
        : d_gpu(gpu), d_spec(spec), d_at_once(std::clamp((1 << 20) / spec.size(), 1, 8192)),
          d_queries(allocate_pinned(gpu.device, d_at_once * sizeof(chip_query))),
          d_chips(allocate_pinned(gpu.device, d_at_once * spec.size() * sizeof(float))),
          d_cut(make_event(gpu.device))
    {
    }

    void run(const cube& maps, const std::vector<chip_query>& queries, float* chips) override
    {
        auto* asked = reinterpret_cast<chip_query*>(d_queries.get());
        auto* cut = reinterpret_cast<float*>(d_chips.get());
        for (size_t first = 0; first < queries.size(); first += d_at_once) {
            const size_t count = std::min(d_at_once, queries.size() - first);
            std::copy_n(&queries[first], count, asked);
            launch(d_gpu, cut_chips, {dim3(count), dim3(96)}, d_spec, device_cube(maps), asked,
                   cut);
            check(cudaEventRecord(d_cut.get(), d_gpu.enter()), "cudaEventRecord");
            check(cudaEventSynchronize(d_cut.get()), "a kernel or copy");
            std::copy_n(cut, count * d_spec.size(), chips + first * d_spec.size());
        }
    }

private:
    context d_gpu;
    chip_spec d_spec;
    size_t d_at_once;
    std::shared_ptr<std::byte> d_queries, d_chips; //!< on the host
    std::shared_ptr<CUevent_st> d_cut;
};

} // namespace

std::unique_ptr<chip_engine> make(const context& gpu, const chip_spec& spec)
{
    return std::make_unique<device_chips>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
