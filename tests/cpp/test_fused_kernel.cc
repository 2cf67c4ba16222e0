// SPDX-License-Identifier: GPL-3.0-or-later
// The GPU's kernel of MTD and CFAR, run on the CPU and held against the CPU's own engines.
#include "cuda_on_threads.h"

#include "device/cuda/twiddles.cuh"
#include "stages/cfar/fused_kernel.cuh"
#include "stages/cfar/fusion.h"
#include "stages/doppler/spec.h"

#include <gnuradio/gpuradar/mtd.h>

#include <boost/test/unit_test.hpp>

#include <random>

using namespace gr::gpuradar;
using namespace gr::gpuradar::engine;

namespace {

constexpr int pitch = 160; //!< cells, for every size

template <int Bins, int Pulses, int Taps, bool Complex, design::cfar_kind Kind, int... Window>
using sizes = cuda::fused_sizes<Bins, Pulses, Taps, Complex, pitch, pitch*(Complex ? 2 : 1),
                                static_cast<int>(Kind), Window...>;

template <typename T>
cube cube_of(std::vector<T>& values, size_t row_bytes)
{
    return {{reinterpret_cast<std::byte*>(values.data())}, row_bytes};
}

template <typename S>
struct trial {
    explicit trial(int cells)
        : pulses(layout::pulses(1e6, 100, S::pulses + S::taps - 1, cells).as_profiles()),
          spec{mtd::shape(pulses, "hann", 35, S::bins, S::taps, {},
                          S::is_complex ? "complex" : "power", -1, true),
               {static_cast<design::cfar_kind>(S::kind), S::train_range, S::guard_range,
                S::train_doppler, S::guard_doppler, 0.75},
               {},
               S::bins * cells,
               1,
               0},
          profiles(size_t{pitch} * pulses.rows, NAN)
    {
        spec.multipliers = design::solve_cfar(spec.input, spec.window, 0.05, false);
        std::mt19937 random(cells);
        std::normal_distribution<float> normal;
        for (size_t i = 0; i < profiles.size(); ++i)
            if (static_cast<int>(i % pitch) < cells)
                profiles[i] = {normal(random), normal(random)};
    }

    //! Fills map and bits. Returns whether all was finite.
    bool run_fused(int span)
    {
        const cfar_tables tables(spec);
        const std::vector<float> window = fused_window(spec.input);
        const complex_floats twiddles = cuda::twiddle_table(S::bins, 16);
        const auto scales = fused_scales(spec);
        std::vector<unsigned> counts(S::bins);
        unsigned spoilt = 0;
        map.assign(size_t{S::map_pitch} * S::bins, 0.0F);
        bits.assign(S::bins * pitch / 32, 0);
        cuda::fused_job job{reinterpret_cast<const cuda::float2*>(profiles.data()),
                            map.data(),
                            0,
                            0,
                            {bits.data(), counts.data(), &spoilt, S::bins, S::bins, pitch / 32},
                            {},
                            window.data(),
                            reinterpret_cast<const cuda::float2*>(twiddles.data()),
                            tables.inverse_gain.data(),
                            reinterpret_cast<const cuda::float2*>(scales.data()),
                            spec.multipliers.clippings,
                            pulses.cells,
                            0,
                            pulses.cells,
                            span};
        std::copy_n(spec.input.doppler.mtd_canceller.begin(), S::taps, job.canceller);
        std::vector<cuda::float2> shared(cuda::fused_shared_bytes(S::bins) / sizeof(cuda::float2));
        for (unsigned block = 0; block < parts_of<unsigned>(pulses.cells, span); ++block)
            cuda::run_block({block, 0, 0}, S::bins,
                            [&] { cuda::filter_and_search<S>(job, shared.data()); });
        BOOST_TEST(std::accumulate(counts.begin(), counts.end(), 0U) ==
                   std::accumulate(bits.begin(), bits.end(), 0U, [](unsigned sum, unsigned word) {
                       return sum + __builtin_popcount(word);
                   }));
        return spoilt == 0;
    }

    void check_map()
    {
        std::vector<float> plain(map.size());
        make(cpu::host{}, mtd_spec{pulses, spec.input, spec.input.doppler.mtd_canceller, true, 1})
            ->run(cube_of(profiles, pitch * 8), cube_of(plain, S::map_pitch * 4), {0, 1, 1});
        float worst = 0.0F;
        for (size_t i = 0; i < map.size(); ++i)
            if (i % S::map_pitch < spec.input.item_size() / 4)
                worst = std::max(worst, std::abs(map[i] - plain[i]));
        BOOST_TEST(worst < 1e-5F * *std::max_element(plain.begin(), plain.end()));
    }

    void check_hits()
    {
        const cfar_tables tables(spec);
        const cfar_rule rule{map_shape(spec.input),
                             spec.window,
                             spec.multipliers.clippings,
                             tables.clippings.data(),
                             spec.multipliers.multiplier.data(),
                             tables.row_gain.data(),
                             tables.inverse_gain.data()};
        const map_plane plane{cube_of(map, 0).channel[0], S::map_pitch * 4, S::is_complex};
        int hits = 0;
        int wrong = 0;
        for (int at = 0; at < S::bins * pitch; ++at) {
            const int row = at / pitch;
            const int cell = at % pitch;
            const float ratio = cell < pulses.cells ? plane.power(row, cell) /
                                                          rule.level(plane, row, cell).threshold
                                                    : 0;
            const bool hit = (bits[at / 32] >> (at % 32) & 1U) != 0;
            hits += hit ? 1 : 0;
            wrong += hit != (ratio > 1) && std::abs(ratio - 1) > 1e-5F ? 1 : 0;
        }
        BOOST_TEST(hits > 5);
        BOOST_TEST(wrong == 0);
    }

    layout pulses;
    cfar_spec spec;
    complex_floats profiles;
    std::vector<float> map;
    std::vector<unsigned> bits;
};

using kind = design::cfar_kind;
using shapes = std::tuple<
    sizes<128, 128, 1, false, kind::go, 16, 3, 0, 0>,
    sizes<256, 126, 3, false, kind::ca, 5, 1, 1, 1>, sizes<32, 21, 2, true, kind::so, 7, 2, 2, 1>,
    sizes<64, 64, 1, false, kind::os, 6, 2, 0, 0>, sizes<512, 300, 1, false, kind::ca, 0, 1, 3, 0>>;

} // namespace

BOOST_AUTO_TEST_SUITE(fused_kernel)

BOOST_AUTO_TEST_CASE_TEMPLATE(it_gives_the_plain_map_and_hits_for_any_span, S, shapes)
{
    for (const int cells : {21, 96, 151}) {
        trial<S> tried(cells);
        BOOST_TEST(tried.run_fused(pitch));
        tried.check_map();
        tried.check_hits();
        const std::vector<unsigned> whole = tried.bits;
        for (const int span : {16, 48}) {
            BOOST_TEST(tried.run_fused(span));
            BOOST_TEST(tried.bits == whole);
            tried.check_map();
        }
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_nan_at_either_end_spoils_the_cpi, S, shapes)
{
    for (const int cell : {0, 40}) {
        trial<S> tried(41);
        tried.profiles[3 * pitch + cell] = NAN;
        BOOST_TEST(!tried.run_fused(16));
    }
}

BOOST_AUTO_TEST_CASE(windows_that_would_spill_or_compile_slowly_are_not_fused)
{
    const layout map = mtd::shape(layout::pulses(1e6, 100, 256, 999).as_profiles(), "hann", 35, 0,
                                  0, {}, "power", -1, true);
    BOOST_TEST(why_not_fused(map, {kind::go, 42, 8, 0, 0, 1.0}, 90).empty());
    BOOST_TEST(!why_not_fused(map, {kind::go, 43, 8, 0, 0, 1.0}, 90).empty());
    BOOST_TEST(!why_not_fused(map, {kind::ca, 0, 1, 70, 2, 1.0}, 90).empty());
    BOOST_TEST(!why_not_fused(map, {kind::os, 42, 8, 0, 0, 0.5}, 90).empty());
}

BOOST_AUTO_TEST_CASE(a_span_fills_the_card_unless_its_lead_costs_more)
{
    BOOST_TEST(fused_span(512, 1, 16, 256) == 32);
    BOOST_TEST(fused_span(60, 3, 1, 512) == 1);
    BOOST_TEST(fused_span(60, 3, 1024, 512) == 60);
}

BOOST_AUTO_TEST_SUITE_END()
