// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/kernel_compiler.h"
#include "stages/cfar/fusion.h"

#include <gnuradio/gpuradar/mtd.h>

#include <boost/test/unit_test.hpp>

#include <fstream>
#include <future>

BOOST_AUTO_TEST_SUITE(kernel_compiler)

#ifdef GPURADAR_HAS_CUDA

using namespace gr::gpuradar;
using namespace gr::gpuradar::engine::cuda;
namespace fs = std::filesystem;

namespace {

constexpr const char* source = "extern \"C\" __global__ void kernel(int* to) { *to = 1; }";

struct cache {
    cache()
    {
        std::string pattern = fs::temp_directory_path() / "kernels-XXXXXX";
        folder = mkdtemp(pattern.data());
    }
    cache(const cache&) = delete;
    cache& operator=(const cache&) = delete;
    ~cache() { fs::remove_all(folder); }

    std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

    fs::path folder;
};

} // namespace

BOOST_AUTO_TEST_CASE(the_fused_kernel_compiles_for_the_oldest_card)
{
    const layout map = mtd::shape(layout::pulses(1e6, 100, 32, 100).as_profiles(), "hann", 35, 0, 2,
                                  {}, "power", -1, true);
    const std::string code =
        compile_kernel(engine::fused_source(map, {design::cfar_kind::go, 4, 1, 1, 1, 1.0}), 75);
    BOOST_TEST(code.substr(1, 3) == "ELF");
    BOOST_CHECK_THROW(compile_kernel("no kernel", 75), std::runtime_error);
}

BOOST_FIXTURE_TEST_CASE(a_kernel_is_compiled_once_for_each_card, cache)
{
    const std::string code = cached_kernel(source, 90, folder);
    const fs::path file = files().at(0);
    fs::last_write_time(file, {});
    BOOST_TEST(cached_kernel(source, 90, folder) == code);
    BOOST_TEST((fs::last_write_time(file) == fs::file_time_type{}));
    BOOST_TEST(cached_kernel(source, 75, folder) != code);
    BOOST_TEST(files().size() == 2);
}

BOOST_FIXTURE_TEST_CASE(a_damaged_or_unusable_cache_gives_the_same_code, cache)
{
    const std::string code = cached_kernel(source, 90, folder);
    const fs::path file = files().at(0);
    const uintmax_t size = fs::file_size(file);
    for (const uintmax_t cut : {uintmax_t{0}, size / 2, size + 1}) {
        fs::resize_file(file, cut);
        BOOST_TEST(cached_kernel(source, 90, folder) == code);
        BOOST_TEST(fs::file_size(file) == size);
    }
    BOOST_TEST(cached_kernel(source, 90, file / "under a file") == code);
    fs::remove(file);
    fs::create_directory(file);
    BOOST_TEST(cached_kernel(source, 90, folder) == code);
    BOOST_TEST(files().size() == 1);
}

BOOST_FIXTURE_TEST_CASE(two_that_start_together_leave_one_file, cache)
{
    auto other = std::async(std::launch::async, [&] { return cached_kernel(source, 90, folder); });
    BOOST_TEST(cached_kernel(source, 90, folder) == other.get());
    BOOST_TEST(files().size() == 1);
}

#else

BOOST_AUTO_TEST_CASE(a_build_without_cuda_has_none)
{
    BOOST_TEST(!gr::gpuradar::engine::cuda::why_no_compiler().empty());
}

#endif

BOOST_AUTO_TEST_SUITE_END()
