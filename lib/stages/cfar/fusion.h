// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/cfar/cell.h"

#include <array>
#include <string>

// The plan of the kernel that does MTD and CFAR together. It needs no GPU.
namespace gr::gpuradar::engine {

//! Why the separate kernels suit this map and window better; empty if they don't. \p capability is
//! the card's, such as 90.
std::string why_not_fused(const layout& map, const design::cfar_window& window, int capability);

//! The registers that a thread keeps from step to step.
int fused_state(const design::cfar_window& window);

//! The text that NVRTC compiles. It has only sizes, so a change of weights needs no new kernel.
std::string fused_source(const layout& map, const design::cfar_window& window);

//! fused_job::scales.
std::vector<std::array<float, 2>> fused_scales(const cfar_spec& spec);

//! fused_job::window. A canceller of one tap is worked into it.
std::vector<float> fused_window(const layout& map);

//! The steps of range that each block should take, so that \p maps end soonest on a card that runs
//! \p blocks at once. A row has \p steps, and a block needs \p lead more before its first.
int fused_span(int steps, int lead, int64_t maps, int blocks);

} // namespace gr::gpuradar::engine
