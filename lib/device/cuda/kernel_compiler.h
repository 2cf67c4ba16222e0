// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <filesystem>
#include <string>

// Compiling kernels while the program runs. It needs NVRTC, but neither a GPU nor a driver.
namespace gr::gpuradar::engine::cuda {

//! Why kernels can't be compiled here; empty if they can.
std::string why_no_compiler();

//! The machine code of \p source for a card of \p capability. The source may include the headers
//! that lib/CMakeLists.txt embeds. Throws std::runtime_error if it can't be compiled.
std::string compile_kernel(const std::string& source, int capability);

//! The same, but kept in \p folder. A folder that can't be written or is damaged only costs time.
std::string cached_kernel(const std::string& source, int capability,
                          const std::filesystem::path& folder);

//! gr-gpuradar in the user's cache folder; empty if the user has none.
std::filesystem::path kernel_cache_folder();

} // namespace gr::gpuradar::engine::cuda
