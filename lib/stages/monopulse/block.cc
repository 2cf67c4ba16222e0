// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/monopulse.h>

#include "core/checks.h"
#include "pipeline/arguments.h"
#include "pipeline/bearings.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

//! Turns one axis's difference over sum into degrees.
class discriminator
{
public:
    discriminator(const std::string& axis, double slope, monopulse_curve curve,
                  std::complex<double> calibration)
        : d_curve(std::move(curve)), d_calibration(calibration)
    {
        check_positive("the size of " + axis + "_calibration", std::abs(calibration));
        if (d_curve.empty() && check_finite(axis + "_slope", slope) != 0.0)
            d_curve = {{0.0, 0.0}, {1.0, slope}};
        require(d_curve.size() != 1, "{}_curve has 1 point, but must have at least 2", axis);
        for (const auto& [degrees, ratio] : d_curve) {
            check_finite("an angle of " + axis + "_curve", degrees);
            check_finite("a ratio of " + axis + "_curve", ratio);
        }
        std::sort(d_curve.begin(), d_curve.end());
        if (is_set() && d_curve.front().second > d_curve.back().second)
            std::reverse(d_curve.begin(), d_curve.end());
        for (size_t i = 1; i < d_curve.size(); ++i)
            require(d_curve[i].second > d_curve[i - 1].second &&
                        d_curve[i].first != d_curve[i - 1].first,
                    "{}_curve has the ratio {} at {} degrees, but must rise or fall all along",
                    axis, d_curve[i].second, d_curve[i].first);
    }

    bool is_set() const { return !d_curve.empty(); }

    void add_to(double& angle, const float (&ratio)[2]) const
    {
        if (!is_set())
            return;
        const double error = (std::complex<double>(ratio[0], ratio[1]) * d_calibration).real();
        const auto above = std::partition_point(d_curve.begin() + 1, d_curve.end() - 1,
                                                [&](auto point) { return point.second < error; });
        const auto& [degrees, level] = *(above - 1);
        angle = offset_angle(angle, degrees + (error - level) * (above->first - degrees) /
                                                  (above->second - level));
    }

private:
    monopulse_curve d_curve; //!< by rising ratio
    std::complex<double> d_calibration;
};

class monopulse_impl : public monopulse, public transport::cpi_block
{
public:
    monopulse_impl(const layout& plots, discriminator azimuth, discriminator elevation,
                   const placement& where)
        : gr::block("monopulse", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {plots}, {plots}), d_azimuth(std::move(azimuth)),
          d_elevation(std::move(elevation))
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        for (int i = 0; i < cpis.count; ++i) {
            const auto* item = in[0].row<std::byte>(0, i);
            const report_header& report = read_report(item, inputs()[0].stream());
            std::copy_n(item, used_bytes(report), out[0].row<std::byte>(0, i));
            std::for_each_n(records_of<plot>(out[0].row<report_header>(0, i)), report.stored,
                            [&](plot& target) {
                                d_azimuth.add_to(target.azimuth_deg, target.ratios[0]);
                                d_elevation.add_to(target.elevation_deg, target.ratios[1]);
                            });
            wrap_bearings(*out[0].row<report_header>(0, i));
        }
    }

    discriminator d_azimuth, d_elevation;
};

} // namespace

layout monopulse::shape(const layout& input, double azimuth_slope, double elevation_slope,
                        const monopulse_curve& azimuth_curve,
                        const monopulse_curve& elevation_curve,
                        std::complex<double> azimuth_calibration,
                        std::complex<double> elevation_calibration)
{
    check_reports(input, stream_kind::plots);
    const discriminator azimuth("azimuth", azimuth_slope, azimuth_curve, azimuth_calibration);
    const discriminator elevation("elevation", elevation_slope, elevation_curve,
                                  elevation_calibration);
    require(azimuth.is_set() || elevation.is_set(),
            "azimuth_slope and elevation_slope are 0, but one of them, or a curve, must be given");
    const int channels = elevation.is_set() ? 3 : 2;
    require(input.type == sample_type::complex64 && input.searched == 1 &&
                input.channels >= channels,
            "input is {} with {} searched, but must come from complex maps of at least {} channels "
            "with only the first searched",
            input.describe(), input.searched, channels);
    return input;
}

monopulse::sptr monopulse::make(const layout& input, double azimuth_slope, double elevation_slope,
                                const monopulse_curve& azimuth_curve,
                                const monopulse_curve& elevation_curve,
                                std::complex<double> azimuth_calibration,
                                std::complex<double> elevation_calibration, const placement& where)
{
    return gnuradio::make_block_sptr<monopulse_impl>(
        shape(input, azimuth_slope, elevation_slope, azimuth_curve, elevation_curve,
              azimuth_calibration, elevation_calibration),
        discriminator("azimuth", azimuth_slope, azimuth_curve, azimuth_calibration),
        discriminator("elevation", elevation_slope, elevation_curve, elevation_calibration), where);
}

} // namespace gr::gpuradar
