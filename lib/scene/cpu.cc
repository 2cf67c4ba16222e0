// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/random.h"
#include "scene/spec.h"
#include "scene/workspace.h"

namespace gr::gpuradar::engine::cpu {

namespace {

// Draws a window at a time, so that it stays in the cache.
class window_drawer : public scene_engine
{
public:
    explicit window_drawer(scene_spec spec)
        : d_spec(std::move(spec)), d_window(d_spec.output.cells, d_spec.output.channels)
    {
    }

    void run(simulation::planner& scene, const cube& out, const batch& cpis) override
    {
        const size_t rows = d_spec.output.rows;
        for (int i = 0; i < cpis.count; ++i) {
            simulation::random_stream noise(d_spec.seed, cpis.index(i),
                                            simulation::random_use::noise, 0);
            d_plan.profiles.clear();
            scene.begin(cpis.index(i), d_plan);
            for (size_t row = 0; row < rows; ++row) {
                d_plan.clear_windows();
                scene.add_window(d_plan);
                d_window.setZero();
                for (const simulation::mixture& each : d_plan.mixtures)
                    add(each);
                for (const simulation::echo& each : d_plan.echoes)
                    add(each);
                if (!d_spec.oscillator.empty())
                    mix_up(d_plan.factors[d_plan.windows[0].turn]);
                convert(noise, out, i * rows + row);
                for (const simulation::silence& each : d_plan.silences)
                    blank(each, out, i * rows + row);
            }
        }
    }

private:
    void add(const simulation::mixture& mixed)
    {
        using real_columns = Eigen::Map<const Eigen::MatrixXf, 0, Eigen::OuterStride<>>;
        const Eigen::Index cells = d_window.rows();
        const size_t length = simulation::profile_length(d_spec.output.cells);
        d_row.resize(cells);
        for (int channel = 0; channel < d_window.cols(); ++channel) {
            const auto* first = &d_plan.profiles[mixed.first + length * mixed.count * channel];
            const real_columns profiles(reinterpret_cast<const float*>(first), 2 * cells,
                                        mixed.count, Eigen::OuterStride<>(2 * length));
            simulation::parts_of(d_row.data(), cells).noalias() =
                profiles * Eigen::VectorXf::Map(&d_plan.weights[mixed.weights], mixed.count);
            d_window.col(channel) += d_plan.factors[mixed.turn] * d_row;
        }
    }

    void add(const simulation::echo& heard)
    {
        d_echo.resize(heard.count);
        simulation::fill_tone(d_echo, heard.cycles, heard.step);
        if (heard.shaped) {
            const std::array<float, 4> weights = heard.weights;
            const std::complex<float>* near = &d_spec.shape.points[heard.point];
            for (ptrdiff_t n = 0; n < heard.count; ++n) {
                const std::complex<float>* at = near + n * d_spec.shape.phases;
                d_echo[n] *= weights[0] * at[0] + weights[1] * at[1] + weights[2] * at[2] +
                             weights[3] * at[3];
            }
        } else {
            d_echo /= heard.norm;
        }
        d_window.middleRows(heard.first, heard.count).noalias() +=
            d_echo * Eigen::RowVectorXcf::Map(&d_plan.factors[heard.gains], d_window.cols());
    }

    void mix_up(std::complex<float> turn)
    {
        d_row = Eigen::VectorXcf::Map(d_spec.oscillator.data(), d_window.rows()) * turn;
        d_window.array().colwise() *= d_row.array();
    }

    void convert(simulation::random_stream& noise, const cube& out, size_t row)
    {
        const bool real = d_spec.parts() == 1;
        const size_t count = d_window.rows() * d_spec.parts();
        for (int channel = 0; channel < d_window.cols(); ++channel) {
            if (real)
                d_real_row = d_window.col(channel).real();
            float* values =
                real ? d_real_row.data() : reinterpret_cast<float*>(&d_window(0, channel));
            if (d_spec.noise_deviation)
                noise.add_gaussian(values, count, *d_spec.noise_deviation);
            if (d_spec.is_integer())
                std::transform(values, values + count, out.row<int16_t>(channel, row),
                               [](float value) { return quantised(value); });
            else
                std::copy_n(values, count, out.row<float>(channel, row));
        }
    }

    void blank(const simulation::silence& quiet, const cube& out, size_t row) const
    {
        const size_t size = d_spec.output.sample_size();
        for (int channel = 0; channel < d_window.cols(); ++channel)
            std::fill_n(out.row<std::byte>(channel, row) + quiet.first * size, quiet.count * size,
                        std::byte{0});
    }

    scene_spec d_spec;
    simulation::scene_plan d_plan;
    Eigen::MatrixXcf d_window; // a column for each channel
    Eigen::VectorXcf d_row, d_echo;
    Eigen::VectorXf d_real_row;
};

} // namespace

std::unique_ptr<scene_engine> make(host, const scene_spec& spec)
{
    return std::make_unique<window_drawer>(spec);
}

} // namespace gr::gpuradar::engine::cpu
