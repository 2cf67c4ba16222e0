// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/api.h>
#include <gnuradio/gpuradar/limits.h>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace gr::gpuradar {

inline constexpr double speed_of_light = 299792458.0; //!< m/s

using complex_taps = std::vector<std::complex<double>>;
using real_taps = std::vector<double>;

//! What one row of a stream holds.
enum class stream_kind {
    pulses,     //!< a receive window, before compression
    profiles,   //!< a pulse's range cells
    map,        //!< a Doppler bin's range cells
    detections, //!< a whole CPI's report of detections
    plots,      //!< a whole CPI's report of plots
    targets,    //!< a report of the targets that a CPI has completed
    tracks      //!< a report of the tracks at the end of a look
};

//! float32 is a real sample in pulses, and power in a map. Integers have a full scale of 2^15.
//! A mask has a byte per cell, 1 where there is a detection.
enum class sample_type { complex64, float32, int16, complex_int16, mask };

//! The filters that have shaped echoes and noise along range. Empty ones weren't applied.
struct range_filters {
    real_taps ddc;           //!< the DDC's low-pass, at the rate before decimation
    int decimation = 1;      //!< the DDC's
    complex_taps replica;    //!< the transmitted pulse, at the layout's sample rate
    complex_taps filter;     //!< h in y[k] = Σ x[k+m]·conj(h[m])
    real_taps fft_window;    //!< FMCW: the range FFT's window, as long as the FFT
    bool down_sweep = false; //!< FMCW: which way Doppler moves a beat's range
    bool triangle = false;   //!< FMCW: half of the channels are from sweeps the other way
    //! FMCW that was dechirped here: the sweep's bandwidth over the sample rate. Otherwise 0.
    double dechirped_band = 0.0;
    //! Where some cells hold only part of an echo: the first sample that is heard and the end,
    //! counted from cell 0's first. Such cells are scaled to the others' noise. Otherwise both 0.
    int heard_begin = 0;
    int heard_end = 0;
    //! Where pulses take waveforms in turn: those of pulse 1 and on, after \c replica and \c
    //! filter.
    std::vector<complex_taps> later_replicas{}, later_filters{};
};

//! The filters that have shaped echoes and noise along the pulses of a CPI.
struct doppler_filters {
    real_taps canceller{1.0}; //!< all cancellers in one: z[n] = Σ canceller[i]·x[n+i]
    int bins = 0;             //!< Doppler filters across the PRF; 0 before MTD
    real_taps window;         //!< FFT: the weights of the pulses z
    complex_taps bank;        //!< FIR: bins × pulses, row-major; bin r is Σ bank[r][n]·z[n]
    int first_bin = 0;        //!< the signed Doppler bin of the map's row 0
    //! The part of \c canceller that an mtd block applies itself, with which a CFAR can do that
    //! block's work. Empty if the map is from elsewhere, or from cuFFT.
    real_taps mtd_canceller{};
    //! Each cell's mean over the CPI, weighted by \c window, was taken out first. Bin 0 is then
    //! empty.
    bool mean_removed = false;
};

//! One of the settings that CPIs take in turn.
struct round_entry {
    double prf;               //!< Hz
    int samples;              //!< in a receive window, as the framer takes it
    double carrier = 0.0;     //!< Hz; 0 if all have the layout's
    double range_shift = 0.0; //!< in merged reports: the metres by which its cells lie farther out
};

//! A part of the maps that detectors neither search nor train on. Each axis is {from, to}, and one
//! that isn't given is taken whole.
struct zone {
    using span = std::optional<std::array<double, 2>>;

    span range_m{};
    span doppler_hz{};  //!< folded into the PRF, as an echo's is
    span azimuth_deg{}; //!< of the beam, clockwise from the first to the second
};

//! The part of the radar's work that one lane has. The default is all of it.
struct lane_share {
    int cpi_first = 0;   //!< the lane has the CPIs whose index modulo cpi_step is this
    int cpi_step = 1;    //!< the number of lanes that CPIs are dealt to
    int first_cell = 0;  //!< where the row's cell 0 lies in the whole row
    int whole_cells = 0; //!< samples in the whole receive window; 0 if the lane has them all
    int own_begin = 0;   //!< the first range cell, of the whole map, that the lane searches
    int own_end = limits::cells; //!< one past the last
};

/*!
 * \brief What a stream carries: its shape, its axes, and the filters behind it.
 *
 * An item is one row of \c cells samples, a CPI is \c rows items, and a channel is a port. Every
 * block takes its input's layout and offers its output's, so that nothing is said twice. A stream
 * of reports has one port and one item per CPI, and keeps the shape of the map that was searched.
 */
struct GPURADAR_API layout {
    stream_kind kind = stream_kind::pulses;
    sample_type type = sample_type::complex64;
    int channels = 1;
    int rows = 1;
    int cells = 1;
    int searched = 1;               //!< detectors search the first so many channels
    int search_begin = 0;           //!< and the range cells, of the whole map, from this one
    int search_end = limits::cells; //!< to before this one
    std::vector<zone> ignored;
    int summed = 1; //!< the channels whose mean power each cell of a map holds
    //! The CPIs of one entry whose mean power a map holds. It has the first one's index.
    int integrated = 1;

    double sample_rate = 1.0;           //!< Hz, along a row
    double carrier_frequency = 0.0;     //!< Hz; 0 if unknown
    double prf = 1.0;                   //!< Hz
    int pulses_per_cpi = 1;             //!< as transmitted
    double frame_period = 0.0;          //!< s from CPI to CPI, if there is a pause between; else 0
    double wave_speed = speed_of_light; //!< m/s
    double window_delay = 0.0;          //!< s from the start of a transmission to its window
    double system_delay = 0.0;          //!< s that cables and converters add; taken off every range
    bool gated = true;                  //!< false: windows start on the nearest sample of a stream
    double range_start = 0.0;           //!< m, of cell 0 of the whole row
    double range_step = 0.0;            //!< m
    std::vector<double> beam_angles_deg; //!< of each channel, behind a beamformer that knows them
    //! Behind a line array's steered beams: its elements' weights at boresight, and their spacing
    //! in wavelengths. Otherwise empty.
    real_taps beam_taper;
    double beam_spacing = 0.0;
    //! Where the carrier changes between CPIs: each first CPI and its Hz, in order.
    std::vector<std::pair<uint64_t, double>> retunes;
    //! With several PRFs, CPI i takes entry i modulo their number; otherwise empty. \c prf and the
    //! shape are those of the share's first CPI.
    std::vector<round_entry> round;

    range_filters range;
    doppler_filters doppler;
    //! In reports: the Doppler filters behind the clutter map's detections. bins is 0 without one.
    doppler_filters clutter_map_doppler;
    lane_share share;
    int capacity = 0; //!< in reports: the most records that one holds

    //! Receive windows. \p type is "complex64", "float32", "int16" or "complex_int16".
    static layout pulses(double sample_rate, double prf, int pulses_per_cpi, int samples_per_pulse,
                         int channels = 1, double carrier_frequency = 0.0,
                         double window_delay = 0.0, const std::string& type = "complex64",
                         bool gated = true, double system_delay = 0.0);

    //! Compressed pulses made elsewhere, whose noise is independent from cell to cell.
    layout as_profiles() const;
    //! A range-Doppler map made elsewhere, whose noise is independent from cell to cell.
    layout as_map(const std::string& type = "float32") const;
    //! The first \p count channels alone.
    layout first_channels(int count) const;
    //! The same with only the first \p count channels searched: 1 for monopulse.
    layout searching(int count) const;
    //! The same with only the cells from \p min_range_m to \p max_range_m searched.
    layout searching_ranges(double min_range_m, double max_range_m) const;
    //! The same with \p zones kept out of the search.
    layout ignoring(const std::vector<zone>& zones) const;
    //! These pulses with CPIs that start \p seconds apart; 0 for no pause between them.
    layout in_frames(double seconds) const;
    //! These pulses in a medium such as air, where sound travels at 343 m/s.
    layout at_wave_speed(double metres_per_second) const;
    //! These pulses with a carrier that changes; see \c retunes.
    layout retuned(const std::vector<std::pair<uint64_t, double>>& carriers) const;
    //! These pulses with CPIs that take \p prfs in turn, with no pause. \p samples_per_pulse has
    //! one window for each, or is empty to keep this one for all. So has \p carriers.
    layout in_turn(const std::vector<double>& prfs, const std::vector<int>& samples_per_pulse = {},
                   const std::vector<double>& carriers = {}) const;
    //! The share of the CPIs that have PRF number \p index.
    layout entry(int index) const { return cpi_share(index, entries()); }
    //! Lane \p index's share when whole CPIs are dealt to \p count lanes. If \p count is a multiple
    //! of the number of PRFs, the share has one PRF, as every stage on samples needs.
    layout cpi_share(int index, int count) const;
    //! The share of pulses from sample \p begin to \p end, to search the map's cells \p own_begin
    //! to \p own_end.
    layout range_share(int begin, int end, int own_begin, int own_end) const;

    int entries() const { return round.empty() ? 1 : static_cast<int>(round.size()); }
    bool has_one_prf() const { return share.cpi_step % entries() == 0; }
    //! From one CPI's index to the next, unless there is a gap.
    int cpi_stride() const;
    bool is_report() const { return kind >= stream_kind::detections; }
    int ports() const { return is_report() ? 1 : channels; }
    int items_per_cpi() const { return is_report() ? 1 : rows; }
    size_t sample_size() const; //!< bytes
    size_t item_size() const;   //!< bytes

    double range_m(double cell) const { return range_start + cell * range_step; }
    double range_m(double cell, uint64_t cpi) const; //!< on the axis of \p cpi
    double doppler_hz(double bin) const;
    double doppler_hz(double bin, uint64_t cpi) const; //!< at the PRF of \p cpi
    double range_rate_mps(double bin) const;           //!< NaN if the carrier frequency is unknown
    //! The same, at the carrier and the PRF of \p cpi.
    double range_rate_mps(double bin, uint64_t cpi) const;
    double carrier_at(uint64_t cpi) const;
    double prf_at(uint64_t cpi) const
    {
        return round.empty() ? prf : round[cpi % round.size()].prf;
    }
    int samples_at(uint64_t cpi) const; //!< in a whole receive window, of pulses
    double time_s(uint64_t cpi) const;  //!< of the CPI's first transmission
    double cpi_duration_s() const { return pulses_per_cpi / prf; } //!< without any pause
    double cpi_duration_s(uint64_t cpi) const { return pulses_per_cpi / prf_at(cpi); }
    //! From the CPI's start to its end, or to the end of the last one that is added to it.
    double span_s(uint64_t cpi) const;
    double mid_time_s(uint64_t cpi) const { return time_s(cpi) + span_s(cpi) / 2; }

    //! A hash of the shape and axes. Filters are left out, as they may change while running.
    uint64_t hash() const;
    std::string describe() const;
    //! Throws std::invalid_argument if a field is out of range or contradicts another.
    void validate() const;
};

} // namespace gr::gpuradar
