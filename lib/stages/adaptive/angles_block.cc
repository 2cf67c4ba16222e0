// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/adaptive.h>

#include "core/checks.h"
#include "dsp/fourier.h"
#include "pipeline/arguments.h"
#include "pipeline/bearings.h"
#include "transport/stream_block.h"

#include <numeric>

namespace gr::gpuradar {

namespace {

constexpr double radian = 180 / M_PI;

//! Fits one object at a time to the plots of a resolution cell, by each beam's adapted pattern.
class angle_fit
{
public:
    angle_fit(const layout& plots, const std::vector<double>& across_m, std::vector<int> polarity)
        : d_plots(plots), d_polarity(std::move(polarity)), d_steering(across_m.size())
    {
        d_polarity.resize(across_m.size(), 1);
        for (const double metres : across_m)
            d_across.push_back(metres * plots.carrier_frequency / plots.wave_speed);
        const auto [left, right] = std::minmax_element(d_across.begin(), d_across.end());
        d_width = std::min(0.886 / (*right - *left + 0.5), 1.0);
    }

    void apply(plot* plots, size_t count, const engine::cube& weights, size_t row)
    {
        d_weights.clear();
        for (int beam = 0; beam < d_plots.searched; ++beam)
            d_weights.push_back(weights.row<std::complex<float>>(beam, row));
        std::vector<plot*> by_range(count);
        std::iota(by_range.begin(), by_range.end(), plots);
        std::stable_sort(by_range.begin(), by_range.end(),
                         [](plot* a, plot* b) { return a->range_cell < b->range_cell; });
        std::vector<plot*> by_snr = by_range;
        std::stable_sort(by_snr.begin(), by_snr.end(),
                         [](plot* a, plot* b) { return a->snr_db > b->snr_db; });
        std::vector<bool> done(count);
        for (plot* const peak : by_snr) {
            if (done[peak - plots])
                continue;
            d_cell.assign(d_plots.searched, nullptr);
            auto near = std::partition_point(by_range.begin(), by_range.end(), [&](plot* each) {
                return each->range_cell < peak->range_cell - 1;
            });
            for (; near != by_range.end() && (*near)->range_cell <= peak->range_cell + 1; ++near)
                if (!done[*near - plots] && !(bins_between(**near, *peak) > 1))
                    d_cell.at((*near)->channel) = *near;
            d_cell.at(peak->channel) = peak;
            const source found = fitted(*peak);
            for (plot* const each : d_cell)
                if (each == peak || (each != nullptr && explains(found, *each))) {
                    each->azimuth_deg +=
                        std::asin(found.sine) * radian - d_plots.beam_angles_deg[each->channel];
                    done[each - plots] = true;
                }
        }
    }

private:
    struct source {
        double sine, amplitude;
    };

    double bins_between(const plot& a, const plot& b) const
    {
        const double bins = d_plots.doppler.bins;
        return std::abs(std::remainder(a.doppler_bin - b.doppler_bin, bins)) *
               std::min(d_plots.pulses_per_cpi / bins, 1.0);
    }

    double sine_of(int beam) const { return std::sin(d_plots.beam_angles_deg[beam] / radian); }
    static double noise_of(const plot& found)
    {
        return std::sqrt(found.power / std::pow(10.0, found.snr_db / 10));
    }

    void steer(double sine)
    {
        for (size_t n = 0; n < d_across.size(); ++n)
            d_steering[n] = static_cast<double>(d_polarity[n]) * design::phasor(d_across[n] * sine);
    }

    double gain(int beam) const
    {
        std::complex<double> sum;
        for (size_t n = 0; n < d_steering.size(); ++n)
            sum += std::conj(std::complex<double>(d_weights[beam][n])) * d_steering[n];
        return std::abs(sum);
    }

    //! The most that a beam could gain.
    double reach(int beam) const
    {
        double sum = 0.0;
        for (size_t n = 0; n < d_steering.size(); ++n)
            sum += std::norm(d_weights[beam][n]);
        return std::sqrt(sum * static_cast<double>(d_steering.size()));
    }

    bool explains(const source& found, const plot& other)
    {
        constexpr double array_errors = 0.1;
        steer(found.sine);
        return std::sqrt(other.power) <=
               found.amplitude * (1.3 * gain(other.channel) + array_errors * reach(other.channel)) +
                   3 * noise_of(other);
    }

    //! Least squares over the beams near the peak's, each weighted by its noise. A beam without a
    //! plot counts only against an angle that should have given it one.
    source fitted(const plot& peak)
    {
        constexpr int steps = 12;
        constexpr double plot_threshold = 4.5, model_error = 0.02;
        const double centre = sine_of(peak.channel);
        struct reading {
            int beam;
            double amplitude, noise, gain;
        };
        std::vector<reading> near;
        for (int beam = 0; beam < d_plots.searched; ++beam) {
            if (std::abs(sine_of(beam) - centre) > 1.6 * d_width)
                continue;
            const plot* found = d_cell[beam];
            const double share = reach(beam) / reach(peak.channel);
            const double noise = found != nullptr ? noise_of(*found) : share * noise_of(peak);
            near.push_back({beam, found != nullptr ? std::sqrt(found->power) : 0.0,
                            std::hypot(noise, model_error * share * std::sqrt(peak.power)), 0.0});
        }
        source best{centre, 0.0};
        double least = INFINITY;
        for (const double span : {d_width, d_width / steps, d_width / steps / steps}) {
            const double middle = best.sine;
            for (int step = -steps; step <= steps; ++step) {
                const double sine = std::clamp(middle + span * step / steps, -1.0, 1.0);
                steer(sine);
                double along = 0.0, norm = 1e-300;
                for (reading& each : near) {
                    each.gain = gain(each.beam);
                    const double weighed =
                        each.amplitude > 0 ? each.gain / (each.noise * each.noise) : 0.0;
                    along += weighed * each.amplitude;
                    norm += weighed * each.gain;
                }
                double misfit = std::pow((sine - centre) / d_width, 2);
                for (const reading& each : near) {
                    const double off = (along / norm * each.gain - each.amplitude) / each.noise;
                    misfit += std::pow(
                        each.amplitude > 0 ? off : std::clamp(off - plot_threshold, 0.0, 3.0), 2);
                }
                if (misfit < least) {
                    least = misfit;
                    best = {sine, along / norm};
                }
            }
        }
        return best;
    }

    layout d_plots;
    std::vector<double> d_across; //!< in wavelengths
    std::vector<int> d_polarity;
    double d_width; //!< of a beam, in sine
    complex_taps d_steering;
    std::vector<const std::complex<float>*> d_weights;
    std::vector<plot*> d_cell; //!< by beam
};

class beam_angles_impl : public beam_angles, public transport::cpi_block
{
public:
    beam_angles_impl(const std::vector<layout>& inputs, const std::vector<double>& across_m,
                     const std::vector<int>& polarity, const placement& where)
        : gr::block("beam_angles", transport::no_ports(), transport::no_ports()),
          cpi_block(where, inputs, {shape(inputs, across_m, polarity)}, memory::host),
          d_fit(inputs[0], across_m, polarity)
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        for (int i = 0; i < cpis.count; ++i) {
            const auto* item = in[0].row<std::byte>(0, i);
            std::copy_n(item, used_bytes(read_report(item, inputs()[0].stream())),
                        out[0].row<std::byte>(0, i));
            report_header& report = *out[0].row<report_header>(0, i);
            d_fit.apply(records_of<plot>(&report), report.stored, in[1], i);
            wrap_bearings(report);
        }
    }

    angle_fit d_fit;
};

} // namespace

layout beam_angles::shape(const std::vector<layout>& inputs, const std::vector<double>& across_m,
                          const std::vector<int>& polarity)
{
    require(inputs.size() == 2, "inputs has {} layouts, but must have the plots' and the weights'",
            inputs.size());
    layout plots = check_reports(inputs[0], stream_kind::plots);
    const layout& weights = inputs[1];
    require(weights.type == sample_type::complex64 && weights.rows == 1 &&
                weights.channels == plots.channels,
            "the second input is {}, but must be the MVDR weights of the plots' {} beams",
            weights.describe(), plots.channels);
    require(!plots.beam_angles_deg.empty() && plots.carrier_frequency > 0,
            "the beams' angles and the carrier_frequency must be known");
    require(across_m.size() == static_cast<size_t>(weights.cells) &&
                (polarity.empty() || polarity.size() == across_m.size()),
            "across_m has {} values and polarity {}, but there are {} elements", across_m.size(),
            polarity.size(), weights.cells);
    for (const double metres : across_m)
        check_finite("across_m", metres);
    plots.beam_angles_deg.clear(); // a plot's azimuth is no longer its beam's
    return plots;
}

beam_angles::sptr beam_angles::make(const std::vector<layout>& inputs,
                                    const std::vector<double>& across_m,
                                    const std::vector<int>& polarity, const placement& where)
{
    return gnuradio::make_block_sptr<beam_angles_impl>(inputs, across_m, polarity, where);
}

} // namespace gr::gpuradar
