// SPDX-License-Identifier: GPL-3.0-or-later
// A block of threads solves one problem from its snapshots to its weights, so a whole batch of CPIs
// takes two launches, and nothing returns to the host. Its matrices are in device memory.
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "stages/adaptive/spec.h"

#include <cuComplex.h>

namespace gr::gpuradar::engine::cuda {

namespace {

constexpr int team = 256;          // threads
constexpr int tile_samples = 4096; // in shared memory
constexpr int most_entries = 256;  // as adaptive_weights::most_weights

struct weight_job {
    device_cube in;
    snapshots where;
    int beams;
    bool is_stap;
    double loading;
    const double2 *quiescent, *noise_shape, *steering;
    const double* noise_pivots;
    // For each problem of a batch:
    double2* matrices; //!< three, row after row
    double2* weights;  //!< by beam
    double* powers;    //!< by cell; negative once it is left out
    double* noises;
};

__device__ double2 scaled(double2 a, double factor) { return {a.x * factor, a.y * factor}; }
__device__ double2 times_conjugate(double2 a, double2 b) { return cuCmul(a, cuConj(b)); }
__device__ double norm(double2 a) { return a.x * a.x + a.y * a.y; }

//! One problem. Every thread of its block makes the same calls, and each call ends at a barrier.
struct problem {
    const weight_job& job;
    int own, size;
    size_t index, first_row;
    double2 *covariance, *factor, *inverse, *weights;
    double* powers;

    __device__ explicit problem(const weight_job& given)
        : job(given), own(blockIdx.x), size(job.where.size()),
          index(size_t{blockIdx.y} * job.where.problems + own),
          first_row(size_t{blockIdx.y} * job.where.rows),
          covariance(job.matrices + index * 3 * size * size), factor(covariance + size * size),
          inverse(factor + size * size), weights(job.weights + index * job.beams * size),
          powers(job.powers + index * job.where.cells)
    {
    }

    __device__ float2 sample(int entry, int pulse, int cell) const
    {
        const snapshots& where = job.where;
        return job.in.row<float2>(
            entry % where.elements,
            first_row + where.row(own, pulse, entry / where.elements))[cell * where.cell_step];
    }

    //! The lower triangle of the mean over the \p kept cells.
    __device__ void form_covariance(int kept) const
    {
        __shared__ float2 tile[tile_samples + most_entries];
        const int width = tile_samples / size, pitch = width | 1;
        for (int at = threadIdx.x; at < size * size; at += team)
            covariance[at] = {0, 0};
        for (int pulse = 0; pulse < job.where.pulses; ++pulse)
            for (int first = 0; first < job.where.cells; first += width) {
                __syncthreads();
                for (int at = threadIdx.x; at < size * width; at += team) {
                    const int entry = at / width, cell = first + at % width;
                    const bool is_used = cell < job.where.cells && powers[cell] >= 0;
                    tile[entry * pitch + at % width] =
                        is_used ? sample(entry, pulse, cell) : float2{0, 0};
                }
                __syncthreads();
                for (int at = threadIdx.x; at < size * size; at += team) {
                    if (at % size > at / size)
                        continue;
                    const float2 *a = tile + at / size * pitch, *b = tile + at % size * pitch;
                    double2 sum{0, 0};
                    for (int k = 0; k < width; ++k)
                        sum = cuCfma({a[k].x, a[k].y}, {b[k].x, -b[k].y}, sum);
                    covariance[at] =
                        cuCadd(covariance[at], scaled(sum, 1.0 / kept / job.where.pulses));
                }
            }
        __syncthreads();
    }

    //! NaN if any entry's power isn't finite.
    __device__ double largest() const
    {
        double most = 0.0, spoilt = 0.0;
        for (int i = 0; i < size; ++i) {
            most = fmax(most, covariance[i * size + i].x);
            spoilt += 0.0 * covariance[i * size + i].x;
        }
        return most + spoilt;
    }

    //! Cholesky's factor of the covariance plus added(i, j). Returns whether there is one.
    template <typename Added>
    __device__ bool factorise(Added added) const
    {
        for (int at = threadIdx.x; at < size * size; at += team)
            factor[at] = cuCadd(covariance[at], added(at / size, at % size));
        __syncthreads();
        for (int k = 0; k < size; ++k) {
            const double pivot = factor[k * size + k].x;
            __syncthreads();
            if (!(pivot > 0))
                return false;
            for (int i = k + threadIdx.x; i < size; i += team)
                factor[i * size + k] = i == k ? double2{sqrt(pivot), 0}
                                              : scaled(factor[i * size + k], 1 / sqrt(pivot));
            __syncthreads();
            const int rest = size - k - 1;
            for (int at = threadIdx.x; at < rest * rest; at += team)
                if (const int i = k + 1 + at / rest, j = k + 1 + at % rest; j <= i)
                    factor[i * size + j] =
                        cuCsub(factor[i * size + j],
                               times_conjugate(factor[i * size + k], factor[j * size + k]));
            __syncthreads();
        }
        return true;
    }

    //! Solves factor·x = x, whose entries are \p step apart and are zero before \p first.
    __device__ void substitute(double2* x, int step, int first) const
    {
        for (int i = first; i < size; ++i) {
            double2 rest = x[i * step];
            for (int j = first; j < i; ++j)
                rest = cuCsub(rest, cuCmul(factor[i * size + j], x[j * step]));
            x[i * step] = scaled(rest, 1 / factor[i * size + i].x);
        }
    }

    //! Gives each kept cell its whitened power.
    __device__ void whiten() const
    {
        for (int j = threadIdx.x; j < size; j += team) {
            for (int i = 0; i < size; ++i)
                inverse[i * size + j] = {i == j ? 1.0 : 0.0, 0};
            substitute(inverse + j, size, j);
        }
        __syncthreads();
        for (int cell = threadIdx.x; cell < job.where.cells; cell += team) {
            double power = 0.0;
            float2 x[most_entries];
            for (int pulse = 0; pulse < job.where.pulses && powers[cell] >= 0; ++pulse)
                for (int i = 0; i < size; ++i) {
                    x[i] = sample(i, pulse, cell);
                    double2 sum{0, 0};
                    for (int j = 0; j <= i; ++j)
                        sum = cuCfma(inverse[i * size + j], {x[j].x, x[j].y}, sum);
                    power += norm(sum);
                }
            powers[cell] = powers[cell] >= 0 ? power : -1.0;
        }
        __syncthreads();
    }

    __device__ int count_from(double least) const
    {
        int count = 0;
        for (int first = 0; first < job.where.cells; first += team) {
            const int cell = first + threadIdx.x;
            count += __syncthreads_count(cell < job.where.cells && powers[cell] >= least);
        }
        return count;
    }

    //! Leaves out the cells that stand out, and returns how many are then kept.
    __device__ int censor(int kept) const
    {
        // Positive numbers are in the order of their bits, so the median is found bit by bit.
        long long bits = 0;
        for (int bit = 62; bit >= 24; --bit)
            if (count_from(__longlong_as_double(bits | 1LL << bit)) >= (kept + 1) / 2)
                bits |= 1LL << bit;
        const double limit = job.where.outlier() * __longlong_as_double(bits);
        for (int cell = threadIdx.x; cell < job.where.cells && limit > 0; cell += team)
            powers[cell] = powers[cell] > limit ? -1.0 : powers[cell];
        __syncthreads();
        return count_from(0.0);
    }

    __device__ bool train() const
    {
        for (int cell = threadIdx.x; cell < job.where.cells; cell += team)
            powers[cell] = 0.0;
        for (int round = 0, kept = job.where.cells;; ++round) {
            form_covariance(kept);
            const double floor = least_pivot * largest();
            if (!(floor > 0) || !factorise([&](int i, int j) {
                    return double2{i == j ? floor : 0, 0};
                }))
                return false;
            if (round == censoring_rounds)
                return true;
            whiten();
            const int before = kept;
            kept = censor(kept);
            if (kept == before)
                return true;
        }
    }

    __device__ double noise() const
    {
        __shared__ double pivots[most_entries];
        const double live = live_pivot * largest();
        for (int i = threadIdx.x; i < size; i += team) {
            const double pivot = norm(factor[i * size + i]);
            pivots[i] =
                pivot > live
                    ? pivot / job.noise_pivots[own * job.where.bins + i / job.where.elements]
                    : 0.0;
        }
        __syncthreads();
        return noise_from(size, [&](int i) { return pivots[i]; });
    }

    __device__ bool load(double level) const
    {
        const int bins = job.where.bins, elements = job.where.elements, middle = bins / 2;
        const double2* shape = job.noise_shape + own * bins * bins;
        const double floor = least_pivot * largest();
        return factorise([&](int i, int j) {
            if (i % elements != j % elements)
                return double2{0, 0};
            const int entry = middle * elements + i % elements;
            const double power =
                covariance[entry * size + entry].x / (level * shape[middle * bins + middle].x);
            return cuCadd(scaled(shape[i / elements * bins + j / elements],
                                 level * loading_for(job.loading, power)),
                          {i == j ? floor : 0, 0});
        });
    }

    //! On one thread.
    __device__ void solve(int beam) const
    {
        const double2* steering = job.steering + (size_t{1} * own * job.beams + beam) * size;
        double2* w = weights + beam * size;
        for (int i = 0; i < size; ++i)
            w[i] = steering[i];
        substitute(w, 1, 0);
        for (int i = size - 1; i >= 0; --i) {
            for (int j = i + 1; j < size; ++j)
                w[i] = cuCsub(w[i], times_conjugate(w[j], factor[j * size + i]));
            w[i] = scaled(w[i], 1 / factor[i * size + i].x);
        }
        double gain = 0.0, passed = 0.0, power = 0.0;
        for (int i = 0; i < size; ++i) {
            gain += times_conjugate(steering[i], job.quiescent[beam * size + i]).x;
            passed += times_conjugate(steering[i], w[i]).x;
            for (int j = 0; j <= i && job.is_stap; ++j)
                power += (i == j ? 1 : 2) *
                         times_conjugate(cuCmul(covariance[i * size + j], w[j]), w[i]).x;
        }
        const double scale = job.is_stap ? sqrt(gain / power) : gain / passed;
        for (int i = 0; i < size; ++i)
            w[i] = scaled(w[i], isfinite(scale) ? scale : 0.0);
    }
};

__global__ void __launch_bounds__(team) find_weights(const weight_job job)
{
    const problem one(job);
    double noise = one.train() ? one.noise() : 0.0;
    __syncthreads();
    noise = noise > 0 && one.load(noise) ? noise : 0.0;
    for (int beam = threadIdx.x; beam < job.beams && noise > 0; beam += team)
        one.solve(beam);
    for (int at = threadIdx.x; at < job.beams * one.size && noise == 0; at += team)
        one.weights[at] = job.quiescent[at];
    if (threadIdx.x == 0)
        job.noises[one.index] = noise;
}

//! With STAP, all of a CPI's rows get the median one's level of noise.
__global__ void __launch_bounds__(team) write_weights(const weight_job job, const device_cube out)
{
    __shared__ double median;
    const problem one(job);
    const int count = job.where.problems;
    const double* noises = job.noises + size_t{blockIdx.y} * count;
    for (int i = threadIdx.x; i < count; i += team) {
        int before = 0;
        for (int other = 0; other < count; ++other)
            before +=
                noises[other] < noises[i] || (noises[other] == noises[i] && other < i) ? 1 : 0;
        if (before == count / 2)
            median = noises[i];
    }
    __syncthreads();
    const double level = job.is_stap && noises[one.own] > 0 ? sqrt(median) : 1.0;
    for (int at = threadIdx.x; at < job.beams * one.size; at += team)
        out.row<float2>(at / one.size,
                        one.index)[at % one.size] = {static_cast<float>(one.weights[at].x * level),
                                                     static_cast<float>(one.weights[at].y * level)};
}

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

std::unique_ptr<transform> make(const context& gpu, const weight_spec& spec)
{
    const snapshots where = spec.where;
    const size_t problems = size_t{1} * spec.max_cpis * where.problems, size = where.size();
    const int beams = static_cast<int>(spec.beams.size());
    return function_engine([gpu, where, beams, is_stap = spec.is_stap(), loading = spec.loading,
                            quiescent = gpu.upload<double2>(spec.quiescent),
                            shape = gpu.upload<double2>(spec.noise_shape),
                            steering = gpu.upload<double2>(spec.steering),
                            pivots = gpu.upload<double>(spec.noise_pivots),
                            matrices = gpu.allocate<double2>(problems * 3 * size * size),
                            weights = gpu.allocate<double2>(problems * beams * size),
                            powers = gpu.allocate<double>(problems * where.cells),
                            noises = gpu.allocate<double>(problems)](
                               const cube& in, const cube& out, const batch& cpis) {
        const weight_job job{device_cube(in), where,           beams,         is_stap,
                             loading,         quiescent.get(), shape.get(),   steering.get(),
                             pivots.get(),    matrices.get(),  weights.get(), powers.get(),
                             noises.get()};
        const launch_shape grid{dim3(where.problems, cpis.count), team};
        launch(gpu, find_weights, grid, job);
        launch(gpu, write_weights, grid, job, device_cube(out));
    });
}

std::unique_ptr<mixer> make(const context& gpu, const mix_spec& spec)
{
    return std::make_unique<device_mixer>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
