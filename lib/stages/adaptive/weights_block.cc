// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/adaptive.h>

#include "core/clock.h"
#include "pipeline/arguments.h"
#include "pipeline/fixed_beams.h"
#include "pipeline/stage_block.h"
#include "stages/adaptive/plan.h"

namespace gr::gpuradar {

namespace {

class adaptive_weights_impl : public adaptive_weights, public stage_block
{
public:
    adaptive_weights_impl(const layout& input, const layout& output,
                          const std::vector<complex_taps>& beams, double loading_db,
                          int doppler_bins, const placement& where)
        : gr::block("adaptive_weights", transport::no_ports(), transport::no_ports()),
          stage_block(where, input, output), d_loading_db(loading_db),
          d_doppler_bins(doppler_bins), d_latest{0, output.channels, output.rows, {}}
    {
        plan(spec_of(beams), output);
    }

    adapted_weights adapted() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_latest;
    }

    std::vector<complex_taps> weights() const override
    {
        return latest_spec<engine::weight_spec>().beams;
    }

    uint64_t set_weights(const std::vector<complex_taps>& weights, int64_t at_cpi) override
    {
        const layout output = output_layout();
        check_new_weights(weights, inputs()[0].stream().channels, output.channels);
        return plan_change(spec_of(weights), output, at_cpi);
    }

private:
    engine::weight_spec spec_of(const std::vector<complex_taps>& beams)
    {
        return engine::planned_weights(inputs()[0].stream(), beams, d_loading_db, d_doppler_bins,
                                       max_cpis());
    }

    void run(engine::transform& engine, const engine::cube& in, const engine::cube& out,
             const engine::batch& cpis) override
    {
        constexpr double interval = 0.05; // s, as a copy waits for the GPU
        engine.run(in, out, cpis);
        if (has_backlog() && monotonic_seconds() < d_copied_at + interval)
            return;
        const layout& made = outputs()[0].stream();
        const size_t width = made.item_size(), rows = made.rows;
        d_copy.resize(made.channels * rows * made.cells);
        for (int beam = 0; beam < made.channels; ++beam)
            processor()->kernels().copy(
                {reinterpret_cast<std::byte*>(d_copy.data()) + beam * rows * width, width,
                 out.row<std::byte>(beam, (cpis.count - 1) * rows), out.pitch, width, rows});
        processor()->kernels().drain();
        d_copied_at = monotonic_seconds();
        const std::lock_guard lock(d_mutex);
        d_latest.cpi = cpis.index(cpis.count - 1);
        d_latest.values.assign(d_copy.begin(), d_copy.end());
    }

    double d_loading_db;
    int d_doppler_bins;
    std::vector<std::complex<float>> d_copy;
    double d_copied_at = 0.0;
    mutable std::mutex d_mutex;
    adapted_weights d_latest;
};

} // namespace

double adaptive_weights::usual_loading_db(const layout& input)
{
    if (input.kind != stream_kind::map)
        return 10.0;
    const real_taps& window = input.doppler.window;
    const bool is_flat =
        std::adjacent_find(window.begin(), window.end(), std::not_equal_to<>()) == window.end();
    return is_flat ? 0.0 : -10.0;
}

// Beside its own shape, the weights' layout holds what the beams' will: their angles and filters.
layout adaptive_weights::shape(const layout& input, double spacing,
                               const std::vector<double>& angles_deg, const std::string& window,
                               double sidelobe_db, const std::vector<complex_taps>& weights,
                               std::optional<double> loading_db, int doppler_bins)
{
    check_input(input, {stream_kind::pulses, stream_kind::profiles, stream_kind::map},
                {sample_type::complex64},
                "complex range profiles, for MVDR, or complex maps, for STAP");
    check_range("loading_db", loading_db.value_or(0), -60, 120);
    const engine::snapshots where = engine::snapshots_of(input, doppler_bins);
    layout output = fixed_beams(input, spacing, angles_deg, window, sidelobe_db, weights).output;
    output.rows = where.problems;
    output.cells = where.size();
    if (input.kind == stream_kind::map) {
        output.doppler.window = engine::combined_window(input, where);
        output.doppler.mtd_canceller.clear();
    }
    return output;
}

adaptive_weights::sptr adaptive_weights::make(const layout& input, double spacing,
                                              const std::vector<double>& angles_deg,
                                              const std::string& window, double sidelobe_db,
                                              const std::vector<complex_taps>& weights,
                                              std::optional<double> loading_db, int doppler_bins,
                                              const placement& where)
{
    const layout output =
        shape(input, spacing, angles_deg, window, sidelobe_db, weights, loading_db, doppler_bins);
    return gnuradio::make_block_sptr<adaptive_weights_impl>(
        input, output,
        fixed_beams(input, spacing, angles_deg, window, sidelobe_db, weights).weights,
        loading_db.value_or(usual_loading_db(input)), doppler_bins, where);
}

} // namespace gr::gpuradar
