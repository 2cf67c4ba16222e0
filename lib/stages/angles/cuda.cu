// SPDX-License-Identifier: GPL-3.0-or-later
// A warp for each plot. Queries and answers stay in host memory, as each is touched once.
#include "device/cuda/launch.cuh"
#include "stages/angles/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct one_warp {
    __device__ static int first() { return threadIdx.x; }
    __device__ static int step() { return 32; }
    __device__ static void sync() { __syncwarp(); }

    //! The lowest index wins a tie, as it does on the CPU.
    __device__ static void best(float& score, int& index)
    {
        for (int apart = 16; apart > 0; apart /= 2) {
            const float other_score = __shfl_xor_sync(~0U, score, apart);
            const int other = __shfl_xor_sync(~0U, index, apart);
            if (other_score > score || (other_score == score && other < index)) {
                score = other_score;
                index = other;
            }
        }
    }
};

__global__ void __launch_bounds__(32)
    fit_angles(const __grid_constant__ array_model array, const device_cube maps, int rows,
               const angle_query* queries, angle_answer* answers)
{
    extern __shared__ phasor_pair scratch[];
    const angle_query query = queries[blockIdx.x];
    const angle_answer answer = angle_fit<one_warp>(array, {}, scratch)(query, [&](int channel) {
        return maps.row<phasor_pair>(channel, size_t{1} * query.cpi * rows + query.row)[query.cell];
    });
    if (threadIdx.x == 0)
        answers[blockIdx.x] = answer;
}

class device_angles : public angle_engine
{
public:
    device_angles(const context& gpu, const angle_spec& spec)
        : d_aside{gpu.device, make_stream(gpu.device, true)}, d_gpu(gpu),
          d_written(make_event(gpu.device)), d_rows(spec.rows), d_model(spec.model),
          d_elements(gpu.upload<array_element>(spec.elements)),
          d_points(gpu.upload<direction>(spec.points)),
          d_steering(gpu.upload<phasor_pair>(spec.steering)), d_queries(pinned<angle_query>()),
          d_answers(pinned<angle_answer>())
    {
        d_model.element = d_elements.get();
        d_model.point = d_points.get();
        d_model.steering = d_steering.get();
    }

    void run(const cube& maps, const std::vector<angle_query>& queries,
             angle_answer* answers) override
    {
        check(cudaEventRecord(d_written.get(), d_gpu.enter()), "cudaEventRecord");
        check(cudaStreamWaitEvent(d_aside.enter(), d_written.get()), "cudaStreamWaitEvent");
        for (size_t first = 0; first < queries.size(); first += at_once) {
            const size_t count = std::min(at_once, queries.size() - first);
            std::copy_n(&queries[first], count, d_queries.get());
            launch(d_aside, fit_angles,
                   {dim3(count), dim3(32), 2 * sizeof(phasor_pair) * d_model.elements}, d_model,
                   device_cube(maps), d_rows, d_queries.get(), d_answers.get());
            check(cudaStreamSynchronize(d_aside.enter()), "a kernel or copy");
            std::copy_n(d_answers.get(), count, answers + first);
        }
    }

private:
    static constexpr size_t at_once = 8192;

    template <typename T>
    std::shared_ptr<T> pinned() const
    {
        return std::reinterpret_pointer_cast<T>(allocate_pinned(d_gpu.device, at_once * sizeof(T)));
    }

    context d_aside; //!< so that the lane's later kernels don't wait for these few warps
    context d_gpu;
    std::shared_ptr<CUevent_st> d_written;
    int d_rows;
    array_model d_model;
    std::shared_ptr<array_element> d_elements;
    std::shared_ptr<direction> d_points;
    std::shared_ptr<phasor_pair> d_steering;
    std::shared_ptr<angle_query> d_queries;
    std::shared_ptr<angle_answer> d_answers;
};

} // namespace

std::unique_ptr<angle_engine> make(const context& gpu, const angle_spec& spec)
{
    return std::make_unique<device_angles>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
