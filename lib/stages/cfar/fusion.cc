// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/fusion.h"

#include "dsp/range_walk.h"
#include "dsp/tables.h"
#include "stages/cfar/odd_planner.h"

#include <fmt/format.h>

namespace gr::gpuradar::engine {

int fused_state(const design::cfar_window& window)
{
    const int reach = window.range_reach();
    if (window.kind == design::cfar_kind::os)
        return 2 * reach;
    const bool halves = window.kind != design::cfar_kind::ca;
    const int guarding = window.train_doppler == 0 ? 0 : halves ? reach : 2 * window.guard_range;
    return 3 * reach + guarding + 2 * window.doppler_reach();
}

std::string why_not_fused(const layout& map, const design::cfar_window& window, int capability)
{
    constexpr size_t most_taps = 8;
    constexpr int most_state = 150;
    const int bins = map.doppler.bins;
    const int most_bins = capability == 75 ? 256 : 512; // by shared memory
    if (design::is_unfolded(map))
        return "range walk is undone";
    if (map.integrated > 1)
        return "CPIs are added between MTD and CFAR";
    if (has_odd_cells(map))
        return "some cells have CFAR windows of their own";
    if (map.doppler.mtd_canceller.empty() || map.rows != bins)
        return "the map isn't the whole of an mtd block's FFT";
    if (bins < 32 || bins > most_bins || (bins & (bins - 1)) != 0)
        return fmt::format("the Doppler bins aren't a power of two from 32 to {}", most_bins);
    if (map.doppler.mtd_canceller.size() > most_taps)
        return fmt::format("the canceller spans over {} pulses", most_taps);
    if (window.kind == design::cfar_kind::os && window.doppler_reach() > 0)
        return "OS has Doppler cells";
    // A block of 512 threads can have only half as many registers for each.
    const bool fits = fused_state(window) <= (bins < 512 ? most_state : 64);
    // The window's rows, and OS's cells, are unrolled. More would take long to compile.
    const int most_reach = window.kind == design::cfar_kind::os ? 40 : 50;
    if (!fits || window.doppler_reach() > 16 || window.range_reach() > most_reach)
        return "the CFAR window is too large";
    return "";
}

std::string fused_source(const layout& map, const design::cfar_window& window)
{
    const int bins = map.doppler.bins;
    const int registers = fused_state(window) <= 64 ? 128 : 256;
    return fmt::format(
        "#include \"stages/cfar/fused_kernel.cuh\"\n"
        "using namespace gr::gpuradar::engine::cuda;\n"
        "extern \"C\" __global__ void __launch_bounds__({}, {}) kernel(const fused_job job) {{\n"
        "    extern __shared__ float4 shared[];\n"
        "    using sizes = fused_sizes<{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}>;\n"
        "    filter_and_search<sizes>(job, reinterpret_cast<float2*>(shared));\n"
        "}}\n",
        bins, std::max(65536 / registers / bins, 1), bins, map.doppler.window.size(),
        map.doppler.mtd_canceller.size(), map.type == sample_type::complex64,
        round_up(map.cells, 16), round_up(map.item_size(), 128) / sizeof(float),
        static_cast<int>(window.kind), window.train_range, window.guard_range, window.train_doppler,
        window.guard_doppler);
}

std::vector<std::array<float, 2>> fused_scales(const cfar_spec& spec)
{
    const cfar_tables tables(spec);
    const size_t shapes = tables.clippings.size();
    std::vector<std::array<float, 2>> scales;
    for (size_t shape = 0; shape < shapes; ++shape) {
        const cfar_clipping& clip = tables.clippings[shape];
        for (int row = 0; row < spec.input.rows; ++row) {
            const float factor =
                spec.multipliers.multiplier[row * shapes + shape] * tables.row_gain[row];
            // The kernel's maximum and minimum both pass over a NaN.
            const auto half = [&](float scale) { return scale > 0 ? scale * factor : NAN; };
            if (spec.window.kind == design::cfar_kind::os)
                scales.push_back({1 / factor, static_cast<float>(clip.rank)});
            else
                scales.push_back({half(clip.near_scale), half(clip.far_scale)});
        }
    }
    return scales;
}

std::vector<float> fused_window(const layout& map)
{
    real_taps window = map.doppler.window;
    if (map.doppler.mtd_canceller.size() == 1)
        for (double& weight : window)
            weight *= map.doppler.mtd_canceller[0];
    return to_floats(window);
}

int fused_span(int steps, int lead, int64_t maps, int blocks)
{
    constexpr int most_spans = 1024;
    int best = steps;
    int64_t least = INT64_MAX;
    for (int spans = 1; spans <= std::min(steps, most_spans); ++spans) {
        const int span = parts_of(steps, spans);
        const int64_t waves = parts_of<int64_t>(maps * parts_of(steps, span), blocks);
        if (const int64_t time = waves * (span + (spans > 1 ? lead : 0)); time < least) {
            least = time;
            best = span;
        }
    }
    return best;
}

} // namespace gr::gpuradar::engine
