// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/launch.cuh"
#include "stages/adaptive/training.h"

// What the kernels that train weights share. Their grids have a problem's blocks along x, a CPI's
// problems along y, and the CPIs along z.
namespace gr::gpuradar::engine::cuda {

constexpr int team = 256; // threads in a block
constexpr int team_warps = team / 32;

struct progress {
    int kept;        //!< cells
    bool is_settled; //!< no more rounds are needed
    double largest;  //!< power of an entry; 0 if the covariance has no factor
};

struct weight_job {
    device_cube in{cube{}};
    snapshots where;
    int beams;
    int parts; //!< sums that make a covariance
    bool is_stap;
    double loading;
    const double2 *quiescent, *noise_shape, *steering;
    const double *noise_pivots, *broken_shares;
    // For each problem of a batch:
    progress* states;
    double2 *sums, *covariances, *whiteners, *spare_matrices; //!< row after row
    double2* weights; //!< by beam, each with as much room again
    double* powers;   //!< whitened, by pulse and cell
    bool* left_out;   //!< by cell
    double *pivots, *noises;
    int round;
};

//! The problem of this block of threads.
struct problem {
    const weight_job& job;
    int own, size;
    size_t index;

    __device__ explicit problem(const weight_job& given)
        : job(given), own(blockIdx.y), size(job.where.size()),
          index(size_t{blockIdx.z} * job.where.problems + own)
    {
    }

    __device__ progress& state() const { return job.states[index]; }
    __device__ bool skips_round() const { return job.round > 0 && state().is_settled; }
    __device__ int kept() const { return job.round == 0 ? job.where.cells : state().kept; }
    __device__ bool* left_out() const { return job.left_out + index * job.where.cells; }
    __device__ double2* covariance() const { return job.covariances + index * size * size; }
    __device__ double2* whitener() const { return job.whiteners + index * size * size; }
    __device__ double* pivots() const { return job.pivots + index * size; }

    __device__ bool trains_on(int cell) const
    {
        return cell < job.where.cells && (job.round == 0 || !left_out()[cell]);
    }

    __device__ double2* sum(int part) const
    {
        return job.sums + (index * job.parts + part) * size * size;
    }

    __device__ double* powers(int pulse) const
    {
        return job.powers + (index * job.where.pulses + pulse) * job.where.cells;
    }

    __device__ double2* weights(int beam) const
    {
        return job.weights + (index * job.beams + beam) * 2 * size;
    }

    //! One entry of a pulse's snapshots, along range. Null past the last entry.
    __device__ const float2* samples(int entry, int pulse) const
    {
        const snapshots& where = job.where;
        const size_t row =
            size_t{blockIdx.z} * where.rows + where.row(own, pulse, entry / where.elements);
        return entry < size ? job.in.row<float2>(entry % where.elements, row) : nullptr;
    }
};

} // namespace gr::gpuradar::engine::cuda
