// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/context.h"
#include "device/specs.h"

namespace gr::gpuradar::engine::cuda {

std::unique_ptr<stage> make(const context& gpu, const convert_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const ddc_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const beam_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const compression_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const range_fft_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const mti_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const mtd_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const bank_spec& spec);
std::unique_ptr<stage> make(const context& gpu, const shrink_spec& spec);
std::unique_ptr<detector> make(const context& gpu, const cfar_spec& spec);
std::unique_ptr<clutter_detector> make(const context& gpu, const clutter_map_spec& spec);

//! What serves the sizes that the fused kernels don't.
std::unique_ptr<stage> make_with_cufft(const context& gpu, const compression_spec& spec);
std::unique_ptr<stage> make_with_cufft(const context& gpu, const mtd_spec& spec);

//! Whether this build has kernels that the current device can run.
cudaError_t try_kernels();

} // namespace gr::gpuradar::engine::cuda
