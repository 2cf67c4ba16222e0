// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/scene.h>

#include <variant>

namespace gr::gpuradar::bindings {

namespace {

//! Binds a struct whose constructor takes its fields as keywords.
template <typename Value>
py::class_<Value> bind_record(py::module& module, const char* name, const char* doc)
{
    return py::class_<Value>(module, name, doc).def(py::init([](const py::kwargs& fields) {
        const py::object made = py::cast(Value{});
        for (const auto& [field, value] : fields)
            py::setattr(made, field, value);
        return made.cast<Value>();
    }));
}

//! A lone number is one rotor, as in a description.
void set_rotors(target& one, const std::variant<std::vector<double>, double>& rps)
{
    one.rotor_rps = rps.index() == 0 ? std::get<0>(rps) : std::vector{std::get<1>(rps)};
}

} // namespace

void bind_scene(py::module& module)
{
    bind_record<target>(module, "target", "A point target. Give either snr_db or rcs_m2.")
        .def_readwrite("range_m", &target::range_m)
        .def_readwrite("range_rate_mps", &target::range_rate_mps)
        .def_readwrite("snr_db", &target::snr_db)
        .def_readwrite("rcs_m2", &target::rcs_m2)
        .def_readwrite("swerling", &target::swerling)
        .def_readwrite("azimuth_deg", &target::azimuth_deg)
        .def_readwrite("elevation_deg", &target::elevation_deg)
        .def_readwrite("start_time", &target::start_time)
        .def_readwrite("end_time", &target::end_time)
        .def_readwrite("east_m", &target::east_m)
        .def_readwrite("north_m", &target::north_m)
        .def_readwrite("height_m", &target::height_m)
        .def_readwrite("east_mps", &target::east_mps)
        .def_readwrite("north_mps", &target::north_mps)
        .def_readwrite("turn_deg_s", &target::turn_deg_s)
        .def_readwrite("turn_start_time", &target::turn_start_time)
        .def_readwrite("turn_end_time", &target::turn_end_time)
        .def_readwrite("blades", &target::blades)
        .def_readwrite("blade_length_m", &target::blade_length_m)
        .def_readwrite("blades_db", &target::blades_db)
        .def_property(
            "rotor_rps", [](const target& one) { return one.rotor_rps; }, set_rotors);
    bind_record<clutter>(module, "clutter", "Distributed clutter with a Gaussian spectrum.")
        .def_readwrite("cnr_db", &clutter::cnr_db)
        .def_readwrite("width_mps", &clutter::width_mps)
        .def_readwrite("range_rate_mps", &clutter::range_rate_mps)
        .def_readwrite("min_range_m", &clutter::min_range_m)
        .def_readwrite("max_range_m", &clutter::max_range_m)
        .def_readwrite("azimuth_deg", &clutter::azimuth_deg)
        .def_readwrite("distribution", &clutter::distribution)
        .def_readwrite("shape", &clutter::shape)
        .def_readwrite("texture_m", &clutter::texture_m)
        .def_readwrite("texture_deg", &clutter::texture_deg)
        .def_readwrite("texture_s", &clutter::texture_s);
    bind_record<jammer>(module, "jammer", "A source of Gaussian noise in one direction.")
        .def_readwrite("azimuth_deg", &jammer::azimuth_deg)
        .def_readwrite("elevation_deg", &jammer::elevation_deg)
        .def_readwrite("jnr_db", &jammer::jnr_db)
        .def_readwrite("bandwidth", &jammer::bandwidth)
        .def_readwrite("offset_frequency", &jammer::offset_frequency)
        .def_readwrite("start_time", &jammer::start_time);
    bind_record<interferer>(module, "interferer", "Another radar's pulses or sweeps.")
        .def_readwrite("azimuth_deg", &interferer::azimuth_deg)
        .def_readwrite("elevation_deg", &interferer::elevation_deg)
        .def_readwrite("inr_db", &interferer::inr_db)
        .def_readwrite("prf", &interferer::prf)
        .def_readwrite("duration", &interferer::duration)
        .def_readwrite("bandwidth", &interferer::bandwidth)
        .def_readwrite("offset_frequency", &interferer::offset_frequency)
        .def_readwrite("start_time", &interferer::start_time);
    bind_record<radar_equation>(module, "radar_equation", "What turns an RCS into an SNR.")
        .def_readwrite("peak_power_w", &radar_equation::peak_power_w)
        .def_readwrite("antenna_gain_db", &radar_equation::antenna_gain_db)
        .def_readwrite("noise_figure_db", &radar_equation::noise_figure_db)
        .def_readwrite("losses_db", &radar_equation::losses_db);
    bind_record<scene>(module, "scene", "What the simulator shows the radar.")
        .def_readwrite("targets", &scene::targets)
        .def_readwrite("clutters", &scene::clutters)
        .def_readwrite("equation", &scene::equation)
        .def_readwrite("seed", &scene::seed)
        .def_readwrite("noise_db", &scene::noise_db)
        .def_readwrite("receiver", &scene::receiver)
        .def_readwrite("beamwidth_deg", &scene::beamwidth_deg)
        .def_readwrite("azimuth_slope", &scene::azimuth_slope)
        .def_readwrite("elevation_slope", &scene::elevation_slope)
        .def_readwrite("spacing", &scene::spacing)
        .def_readwrite("fmcw", &scene::fmcw)
        .def_readwrite("if_frequency", &scene::if_frequency)
        .def_readwrite("decimation", &scene::decimation)
        .def_readwrite("continuous_phase", &scene::continuous_phase)
        .def_readwrite("moving_beam", &scene::moving_beam)
        .def_readwrite("jammers", &scene::jammers)
        .def_readwrite("interferers", &scene::interferers)
        .def_readwrite("places", &scene::places)
        .def_readwrite("platform_speed_mps", &scene::platform_speed_mps)
        .def_readwrite("platform_heading_deg", &scene::platform_heading_deg)
        .def_readwrite("blanking", &scene::blanking);
    py::class_<target_truth>(module, "target_truth")
        .def_readonly("cpi", &target_truth::cpi)
        .def_readonly("target", &target_truth::target)
        .def_readonly("time_s", &target_truth::time_s)
        .def_readonly("range_m", &target_truth::range_m)
        .def_readonly("doppler_hz", &target_truth::doppler_hz)
        .def_readonly("range_rate_mps", &target_truth::range_rate_mps)
        .def_readonly("azimuth_deg", &target_truth::azimuth_deg)
        .def_readonly("elevation_deg", &target_truth::elevation_deg)
        .def_readonly("snr_db", &target_truth::snr_db)
        .def_readonly("mid_time_s", &target_truth::mid_time_s)
        .def_readonly("east_m", &target_truth::east_m)
        .def_readonly("north_m", &target_truth::north_m)
        .def_readonly("height_m", &target_truth::height_m)
        .def_readonly("east_mps", &target_truth::east_mps)
        .def_readonly("north_mps", &target_truth::north_mps);
}

} // namespace gr::gpuradar::bindings
