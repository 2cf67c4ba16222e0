// SPDX-License-Identifier: GPL-3.0-or-later
// The blocks that filter down the pulses of a CPI: mti, mtd and mtd_fir.
#include <gnuradio/gpuradar/mtd.h>
#include <gnuradio/gpuradar/mtd_fir.h>
#include <gnuradio/gpuradar/mti.h>

#include "detect/map_searcher.h"
#include "dsp/range_walk.h"
#include "dsp/windows.h"
#include "pipeline/arguments.h"
#include "pipeline/declared_window.h"
#include "pipeline/scratch_rows.h"
#include "pipeline/stage_block.h"
#include "stages/doppler/bank.h"
#include "stages/doppler/spec.h"
#include "stages/doppler/walk.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <numeric>

namespace gr::gpuradar {

namespace {

//! The taps of a canceller that leaves at least one of the input's rows. 0 pulses: none.
real_taps canceller_for(const layout& input, int pulses, const real_taps& taps)
{
    if (taps.empty())
        return design::canceller(
            std::max(check_range("canceller_pulses", pulses, 0,
                                 std::min(input.rows, limits::canceller_pulses)),
                     1));
    check_range("the number of canceller_taps", taps.size(), 1, input.rows);
    return check_taps("canceller_taps", taps);
}

layout cancelled(const layout& input, const real_taps& canceller)
{
    layout output = input;
    output.rows -= static_cast<int>(canceller.size()) - 1;
    output.doppler.canceller = design::cascade(input.doppler.canceller, canceller);
    return output;
}

layout map_of(layout pulses, int bins, const std::string& output)
{
    pulses.doppler.window.clear();
    pulses.kind = stream_kind::map;
    pulses.type = check_choice("output", output, {"power", "complex"}) == 0
                      ? sample_type::float32
                      : sample_type::complex64;
    pulses.rows = pulses.doppler.bins = bins;
    pulses.doppler.first_bin = -(bins / 2);
    return pulses;
}

double clutter_width_hz(const layout& input, double clutter_width_mps)
{
    return check_positive("clutter_width_mps", clutter_width_mps) * 2 * input.carrier_frequency /
           input.wave_speed;
}

//! The bank with the canceller worked into its rows.
complex_taps fold(const complex_taps& bank, size_t pulses, const real_taps& canceller)
{
    const size_t columns = pulses + canceller.size() - 1;
    complex_taps folded(bank.size() / pulses * columns);
    for (size_t i = 0; i < bank.size(); ++i)
        for (size_t tap = 0; tap < canceller.size(); ++tap)
            folded[i / pulses * columns + i % pulses + tap] += bank[i] * canceller[tap];
    return folded;
}

//! \p window over its sum. A mean with other weights would leave a mover a ghost at zero Doppler.
real_taps mean_weights(real_taps window)
{
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    for (double& weight : window)
        weight /= sum;
    return window;
}

void check_mean_removal(const layout& input, const layout& map, const real_taps& range_walk_mps)
{
    require(map.doppler.canceller == real_taps{1.0} && input.doppler.window.empty(),
            "remove_mean is true, but that can't go with a canceller or a pulse_window");
    require(range_walk_mps.empty(), "remove_mean is true, but that can't go with range_walk_mps");
    require(input.rows >= 4, "a CPI has {} pulses, but remove_mean needs 4 or more", input.rows);
}

//! Hands its work to a detector that reads its maps, where one kernel can do the work of both.
class mtd_impl : public fixed_stage_block<mtd>
{
public:
    mtd_impl(const engine::mtd_spec& spec, const layout& output, const placement& where)
        : gr::block("mtd", transport::no_ports(), transport::no_ports()),
          fixed_stage_block("mtd", where, spec.input, output, [&](int max_cpis) {
              engine::mtd_spec sized = spec;
              sized.max_cpis = max_cpis;
              return sized;
          })
    {
        if (!output.doppler.mean_removed)
            return;
        d_movers.emplace(*processor(), spec.input, max_cpis());
        d_remover = make_engine(*processor(),
                                engine::mean_spec{spec.input, mean_weights(output.doppler.window)});
    }

private:
    void begin_run() override
    {
        stage_block::begin_run();
        const gr::buffer_sptr output = detail()->output(0);
        for (size_t i = 0; i < output->nreaders() && !d_searcher; ++i) {
            auto reader = std::dynamic_pointer_cast<map_searcher>(output->reader(i)->link());
            if (reader && reader->take_on(*this, outputs()[0].stream(), outputs()[0].slots()))
                d_searcher = reader;
        }
    }

    void end_run() override
    {
        d_searcher.reset();
        stage_block::end_run();
    }

    int admit(const engine::batch& cpis) override
    {
        const int count = stage_block::admit(cpis);
        return d_searcher
                   ? d_searcher->admit_ahead({cpis.first, cpis.step, count}, inputs()[0].pulse())
                   : count;
    }

    void run(engine::transform& engine, const engine::cube& in, const engine::cube& out,
             const engine::batch& cpis) override
    {
        if (d_movers)
            d_remover->run(in, d_movers->rows(), cpis);
        const engine::cube& pulses = d_movers ? d_movers->rows() : in;
        if (d_searcher)
            d_searcher->search_ahead(engine, pulses, out, outputs()[0].slot(), cpis);
        else
            engine.run(pulses, out, cpis);
    }

    std::optional<scratch_rows> d_movers; //!< the pulses less their mean
    std::unique_ptr<engine::transform> d_remover;
    std::shared_ptr<map_searcher> d_searcher;
};

} // namespace

layout mti::shape(const layout& input, int pulses, const real_taps& taps)
{
    require(check_complex_pulses(input).doppler.window.empty(),
            "input has a pulse_window, but must get it behind the canceller");
    if (taps.empty())
        check_range("pulses", pulses, 2, std::clamp(input.rows, 2, limits::canceller_pulses));
    else
        check_range("the number of taps", check_taps("taps", taps).size(), 1, input.rows);
    return cancelled(input, canceller_for(input, pulses, taps));
}

mti::sptr mti::make(const layout& input, int pulses, const real_taps& taps, const placement& where)
{
    const layout output = shape(input, pulses, taps);
    const real_taps canceller = canceller_for(input, pulses, taps);
    return gnuradio::make_block_sptr<fixed_stage_block<mti>>("mti", where, input, output, [&](int) {
        return engine::mti_spec{input, canceller};
    });
}

layout mtd::shape(const layout& input, const std::string& window, double sidelobe_db, int bins,
                  int canceller_pulses, const real_taps& canceller_taps, const std::string& output,
                  int central_bins, bool fused, const real_taps& range_walk_mps, bool remove_mean)
{
    const real_taps canceller =
        canceller_for(check_complex_pulses(input), canceller_pulses, canceller_taps);
    const layout pulses = cancelled(input, canceller);
    bins = check_range("bins", bins == 0 ? input.pulses_per_cpi : bins, pulses.rows, limits::rows);
    layout map = map_of(pulses, bins, output);
    map.doppler.window = design::window(window, pulses.rows, sidelobe_db);
    map.doppler.mean_removed = remove_mean;
    if (remove_mean)
        check_mean_removal(input, map, range_walk_mps);
    if (fused)
        map.doppler.mtd_canceller = canceller;
    if (check_range("central_bins", central_bins, -1, limits::rows) >= 0 &&
        2 * central_bins + 1 < bins) {
        map.rows = 2 * central_bins + 1;
        map.doppler.first_bin = -central_bins;
    }
    if (range_walk_mps.empty())
        return with_pulse_window(map, input, canceller);
    require(range_walk_mps.size() == 2,
            "range_walk_mps has {} values, but must have two, such as [-300, 300]",
            range_walk_mps.size());
    require(central_bins < 0, "central_bins is {}, but must be -1 with range_walk_mps",
            central_bins);
    return with_pulse_window(engine::unfolded(map, range_walk_mps[0], range_walk_mps[1]), input,
                             canceller);
}

int mtd::range_reach(const layout& map)
{
    return design::is_unfolded(map) ? engine::walk_reach(map) : 0;
}

double mtd::fold_walk(const layout& map)
{
    require(check_map(map).carrier_frequency > 0, "carrier_frequency is 0, but a walk needs it");
    return std::abs(design::walk_bands(map).walk(map.doppler.bins));
}

mtd::sptr mtd::make(const layout& input, const std::string& window, double sidelobe_db, int bins,
                    int canceller_pulses, const real_taps& canceller_taps,
                    const std::string& output, int central_bins, bool fused, const placement& where,
                    const real_taps& range_walk_mps, bool remove_mean)
{
    const layout map =
        shape(without_windows(input), window, sidelobe_db, bins, canceller_pulses, canceller_taps,
              output, central_bins, fused, range_walk_mps, remove_mean);
    if (remove_mean)
        check_mean_removal(input, map, range_walk_mps);
    const real_taps canceller = canceller_for(input, canceller_pulses, canceller_taps);
    const layout declared = with_pulse_window(map, input, canceller);
    if (design::is_unfolded(map))
        return gnuradio::make_block_sptr<fixed_stage_block<mtd>>(
            "mtd", where, input, declared, [&](int max_cpis) {
                return engine::walk_spec{{input, map, canceller, fused, max_cpis}};
            });
    return gnuradio::make_block_sptr<mtd_impl>(engine::mtd_spec{input, map, canceller, fused, 0},
                                               declared, where);
}

layout mtd_fir::shape(const layout& input, double clutter_width_mps, double clutter_to_noise_db,
                      double sidelobe_db, int bins, const std::vector<complex_taps>& matrix,
                      int canceller_pulses, const real_taps& canceller_taps,
                      const std::string& output)
{
    constexpr int most = limits::fir_bank;
    const real_taps canceller =
        canceller_for(check_complex_pulses(input), canceller_pulses, canceller_taps);
    const layout pulses = cancelled(input, canceller);
    check_range("pulses_per_cpi, for a FIR bank,", pulses.rows, 1, most);
    complex_taps bank;
    if (matrix.empty()) {
        require(input.carrier_frequency > 0,
                "carrier_frequency is 0, but designing a bank for clutter_width_mps needs it");
        const double width_hz = clutter_width_hz(input, clutter_width_mps);
        require(width_hz <= input.prf / 2,
                "clutter_width_mps is {}, but must be at most half the blind speed, {:g}",
                clutter_width_mps, clutter_width_mps * input.prf / 2 / width_hz);
        bins = check_range("bins", bins == 0 ? input.pulses_per_cpi : bins, 1, most);
        check_range("clutter_to_noise_db", clutter_to_noise_db, -100, 120);
        design::window("chebyshev", 1, sidelobe_db); // only for its check of the level
    } else {
        bank = check_matrix("matrix", matrix, pulses.rows, most);
        require(bins == 0 || static_cast<size_t>(bins) == matrix.size(),
                "bins is {}, but must be 0 or the {} rows of matrix", bins, matrix.size());
        bins = static_cast<int>(matrix.size());
    }
    layout map = map_of(pulses, bins, output);
    map.doppler.bank = bank;
    return with_pulse_window(map, input, canceller);
}

mtd_fir::sptr mtd_fir::make(const layout& input, double clutter_width_mps,
                            double clutter_to_noise_db, double sidelobe_db, int bins,
                            const std::vector<complex_taps>& matrix, int canceller_pulses,
                            const real_taps& canceller_taps, const std::string& output,
                            const placement& where)
{
    layout map = shape(without_windows(input), clutter_width_mps, clutter_to_noise_db, sidelobe_db,
                       bins, matrix, canceller_pulses, canceller_taps, output);
    const real_taps canceller = canceller_for(input, canceller_pulses, canceller_taps);
    const int pulses = cancelled(input, canceller).rows;
    if (matrix.empty())
        map.doppler.bank = design::doppler_bank(
            pulses, map.rows, clutter_width_hz(input, clutter_width_mps) / input.prf,
            clutter_to_noise_db, sidelobe_db, map.doppler.canceller);
    return gnuradio::make_block_sptr<fixed_stage_block<mtd_fir>>(
        "mtd_fir", where, input, with_pulse_window(map, input, canceller), [&](int) {
            return engine::bank_spec{input, map, fold(map.doppler.bank, pulses, canceller)};
        });
}

} // namespace gr::gpuradar
