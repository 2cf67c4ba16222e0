// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "scene/cuda_gaussians.h"
#include "scene/cuda_tables.cuh"
#include "scene/spec.h"

namespace gr::gpuradar::engine::cuda {

using namespace simulation;

namespace {

__device__ void add_product(float2& sum, float2 value, float2 factor)
{
    accumulate(sum, value * factor, 1.0F);
}

// One sample, from its window's plan.
struct draw_sample {
    device_cube out;
    int channels = 0, cells = 0, parts = 0;
    bool integer = false;
    const float2* shape = nullptr;
    int phases = 0;
    const float2* oscillator = nullptr; // null at baseband
    const float* noise = nullptr;       // null if there is none
    float noise_deviation = 0.0F;

    size_t first_row = 0; // of the batch, which the plan starts at
    const window_plan* windows = nullptr;
    const echo* echoes = nullptr;
    const mixture* mixtures = nullptr;
    const float2* factors = nullptr;
    const float* weights = nullptr;
    const float2* profiles = nullptr;

    __device__ float2 value_of(const mixture& mixed, int channel, int cell) const
    {
        const size_t length = profile_length(cells);
        const float2* first = profiles + mixed.first + length * mixed.count * channel + cell;
        float2 sum{0, 0};
        for (int profile = 0; profile < mixed.count; ++profile)
            accumulate(sum, first[profile * length], weights[mixed.weights + profile]);
        return sum;
    }

    __device__ float2 value_of(const echo& heard, int n) const
    {
        const double cycles =
            (heard.cycles - rint(heard.cycles)) + n * (heard.step - rint(heard.step));
        float2 tone;
        sincospif(2 * static_cast<float>(cycles - rint(cycles)), &tone.y, &tone.x);
        if (!heard.shaped)
            return tone * (1 / heard.norm);
        const float2* at = shape + heard.point + size_t{1} * n * phases;
        float2 pulse{0, 0};
        for (size_t k = 0; k < heard.weights.size(); ++k)
            accumulate(pulse, at[k], heard.weights[k]);
        return tone * pulse;
    }

    __device__ void convert(float value, int channel, size_t row, size_t place) const
    {
        if (noise != nullptr)
            value += noise_deviation * noise[(row * channels + channel) * cells * parts + place];
        if (integer)
            out.row<int16_t>(channel, row)[place] = quantised(value);
        else
            out.row<float>(channel, row)[place] = value;
    }

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const window_plan window = windows[row];
        float2 sum{0, 0};
        for (size_t i = window.first_mixture; i < window.end_mixture; ++i)
            add_product(sum, value_of(mixtures[i], channel, cell), factors[mixtures[i].turn]);
        for (size_t i = window.first_echo; i < window.end_echo; ++i) {
            const echo& heard = echoes[i];
            if (const int n = cell - heard.first; n >= 0 && n < heard.count)
                add_product(sum, value_of(heard, n), factors[heard.gains + channel]);
        }
        if (oscillator != nullptr)
            sum = sum * (oscillator[cell] * factors[window.turn]);
        convert(sum.x, channel, first_row + row, size_t{1} * cell * parts);
        if (parts == 2)
            convert(sum.y, channel, first_row + row, size_t{2} * cell + 1);
    }
};

// One sample of one silence.
struct blank_sample {
    device_cube out;
    size_t first_row; // as draw_sample's
    int words;        // of 16 bits, in a sample
    const silence* silences;

    __device__ void operator()(int channel, size_t index, int n) const
    {
        const silence quiet = silences[index];
        if (n >= quiet.count)
            return;
        auto* row = out.row<int16_t>(channel, first_row + quiet.window);
        for (int word = 0; word < words; ++word)
            row[size_t{1} * (quiet.first + n) * words + word] = 0;
    }
};

class batch_drawer : public scene_engine
{
public:
    batch_drawer(const context& gpu, const scene_spec& spec)
        : d_gpu(gpu), d_rows(spec.output.rows), d_seed(spec.seed), d_sender(gpu)
    {
        if (!spec.shape.points.empty())
            d_shape = gpu.upload<float2>(spec.shape.points);
        if (!spec.oscillator.empty())
            d_oscillator = gpu.upload<float2>(spec.oscillator);
        const layout& made = spec.output;
        if (spec.noise_deviation)
            d_noise.emplace(gpu, size_t{1} * made.rows * made.channels * made.cells * spec.parts(),
                            spec.most_cpis);
        d_body.channels = made.channels;
        d_body.cells = made.cells;
        d_body.parts = spec.parts();
        d_body.integer = spec.is_integer();
        d_body.shape = d_shape.get();
        d_body.phases = spec.shape.phases;
        d_body.oscillator = d_oscillator.get();
        d_body.noise_deviation = spec.noise_deviation.value_or(0.0F);
    }

    void run(planner& scene, const cube& out, const batch& cpis) override
    {
        constexpr size_t most_echoes = 1 << 15; // so that a crowded scene's plan stays small
        d_body.out = device_cube(out);
        d_body.first_row = 0;
        if (d_noise) // first, so that the GPU draws it while the host plans
            d_body.noise = d_noise->draw(d_seed, cpis, random_use::noise, 0);
        d_plan.clear_windows();
        d_plan.profiles.clear();
        for (int i = 0; i < cpis.count; ++i) {
            scene.begin(cpis.index(i), d_plan);
            for (int row = 0; row < d_rows; ++row) {
                if (d_plan.echoes.size() > most_echoes)
                    draw_planned();
                scene.add_window(d_plan);
            }
        }
        draw_planned();
    }

private:
    void draw_planned()
    {
        const auto [windows, echoes, mixtures, factors, weights, profiles, silences] =
            d_sender.send(d_plan.windows, d_plan.echoes, d_plan.mixtures, d_plan.factors,
                          d_plan.weights, d_plan.profiles, d_plan.silences);
        d_body.windows = windows;
        d_body.echoes = echoes;
        d_body.mixtures = mixtures;
        d_body.factors = reinterpret_cast<const float2*>(factors);
        d_body.weights = weights;
        d_body.profiles = reinterpret_cast<const float2*>(profiles);
        for_each_cell(d_gpu, d_body.channels, d_plan.windows.size(), d_body.cells, d_body);
        if (!d_plan.silences.empty())
            for_each_cell(d_gpu, d_body.channels, d_plan.silences.size(), d_body.cells,
                          blank_sample{d_body.out, d_body.first_row,
                                       d_body.parts * (d_body.integer ? 1 : 2), silences});
        d_body.first_row += d_plan.windows.size();
        d_plan.clear_windows();
    }

    context d_gpu;
    int d_rows;
    uint64_t d_seed;
    table_sender d_sender;
    std::shared_ptr<float2> d_shape, d_oscillator;
    std::optional<gaussian_streams> d_noise;
    scene_plan d_plan;
    draw_sample d_body{device_cube(cube{})};
};

} // namespace

std::unique_ptr<scene_engine> make(const context& gpu, const scene_spec& spec)
{
    return std::make_unique<batch_drawer>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
