// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/kernel_compiler.h"

#include "device/cuda/shared_library.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <memory>
#include <random>
#include <vector>

namespace gr::gpuradar::engine::cuda {

namespace {

struct embedded_header {
    const char* name;
    const char* text;
};

const std::vector<embedded_header>& embedded_headers()
{
    static const std::vector<embedded_header> headers{
#include <embedded_headers.inc>
    };
    return headers;
}

//! NVRTC is loaded only when it is needed, so that the module runs without it.
const shared_library& nvrtc()
{
    static const shared_library library(fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000));
    return library;
}

//! Calls a function of NVRTC. Each returns 0 for success, and a program is an opaque pointer.
template <typename... Arguments>
bool call_nvrtc(const char* name, Arguments... arguments)
{
    return nvrtc().function<int(Arguments...)>(name)(arguments...) == 0;
}

//! One of a program's results, which NVRTC gives by a pair of functions.
std::string result_of(void* program, const std::string& getter)
{
    size_t size = 0;
    call_nvrtc((getter + "Size").c_str(), program, &size);
    std::string bytes(size, '\0');
    return call_nvrtc(getter.c_str(), program, bytes.data()) ? bytes : "";
}

std::string digest(std::string_view bytes)
{
    uint64_t sum = 0xcbf29ce484222325; // FNV-1a
    for (const unsigned char byte : bytes)
        sum = (sum ^ byte) * 0x100000001b3;
    return fmt::format("{:016x}", sum);
}

//! Writes \p path under another name first, so that no reader sees half of it.
void store(const std::filesystem::path& path, const std::string& bytes)
{
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    const std::string draft = fmt::format("{}.{:08x}", path.string(), std::random_device()());
    if (std::ofstream file(draft, std::ios::binary); file << bytes << std::flush)
        std::filesystem::rename(draft, path, ignored);
    std::filesystem::remove(draft, ignored);
}

} // namespace

std::string why_no_compiler() { return nvrtc().why_not_loaded(); }

std::string compile_kernel(const std::string& source, int capability)
{
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const embedded_header& header : embedded_headers()) {
        names.push_back(header.name);
        texts.push_back(header.text);
    }
    void* program = nullptr;
    if (!call_nvrtc("nvrtcCreateProgram", &program, source.c_str(), "kernel.cu",
                    static_cast<int>(names.size()), texts.data(), names.data()))
        throw std::runtime_error("NVRTC can't make a program");
    const std::shared_ptr<void> owner(program,
                                      [](void* held) { call_nvrtc("nvrtcDestroyProgram", &held); });
    const std::string card = fmt::format("--gpu-architecture=sm_{}", capability);
    const std::vector<const char*> options{"--std=c++17", card.c_str()};
    if (!call_nvrtc("nvrtcCompileProgram", program, static_cast<int>(options.size()),
                    options.data()))
        throw std::runtime_error(
            fmt::format("NVRTC failed: {}", result_of(program, "nvrtcGetProgramLog").c_str()));
    return result_of(program, "nvrtcGetCUBIN");
}

std::string cached_kernel(const std::string& source, int capability,
                          const std::filesystem::path& folder)
{
    if (folder.empty())
        return compile_kernel(source, capability);
    std::string inputs = fmt::format("{} {}\n{}", CUDART_VERSION, capability, source);
    for (const embedded_header& header : embedded_headers())
        inputs += header.text;
    const std::string key = digest(inputs);
    const std::filesystem::path path = folder / (key + ".kernel");

    // A file is the digest of its name and its code, and then the code.
    std::string seal(key.size(), '\0');
    if (std::ifstream file(path, std::ios::binary);
        file.read(seal.data(), static_cast<std::streamsize>(seal.size()))) {
        std::string code(std::istreambuf_iterator<char>(file), {});
        if (seal == digest(key + code))
            return code;
    }
    std::string code = compile_kernel(source, capability);
    store(path, digest(key + code) + code);
    return code;
}

std::filesystem::path kernel_cache_folder()
{
    for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", ""}, {"HOME", ".cache"}})
        if (const char* folder = std::getenv(variable); folder != nullptr && folder[0] == '/')
            return std::filesystem::path(folder) / below / "gr-gpuradar";
    return {};
}

} // namespace gr::gpuradar::engine::cuda
