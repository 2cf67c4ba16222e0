// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar {

//! A transmitted pulse. One value serves the transmitter, the simulator and the receiver's filter.
class GPURADAR_API waveform
{
public:
    //! A linear chirp of \p duration s. \p bandwidth in Hz is negative for a down-chirp.
    static waveform lfm(double duration, double bandwidth);
    //! A chirp whose spectrum has a Taylor taper of \p sidelobe_db, so that it needs no window.
    static waveform nlfm(double duration, double bandwidth, double sidelobe_db = 35.0);
    //! A Barker code of 2, 3, 4, 5, 7, 11 or 13 \p chips that lasts \p duration s in all.
    static waveform barker(double duration, int chips = 13);
    //! A Frank code; \p chips is a square.
    static waveform frank(double duration, int chips);
    static waveform p4(double duration, int chips);
    //! A plain pulse.
    static waveform rect(double duration);
    //! A replica measured at \p sample_rate Hz, which is the only rate that filters take.
    static waveform measured(const complex_taps& samples, double sample_rate);
    //! Sends \p entries in turn, counted from pulse 0. \p each is "cpi" or "pulse": how long one
    //! lasts. By pulse they share one duration. In all else the value answers as its first entry.
    static waveform in_turn(const std::vector<waveform>& entries, const std::string& each = "cpi");

    int entries() const { return d_entries.empty() ? 1 : static_cast<int>(d_entries.size()); }
    //! Number \p index, modulo entries().
    const waveform& entry(uint64_t index) const
    {
        return d_entries.empty() ? *this : d_entries[index % d_entries.size()];
    }
    bool changes_by_pulse() const { return d_by_pulse; }
    //! What the pulses of \p cpi take in turn: one waveform, unless it changes by pulse.
    std::vector<waveform> sent_in(uint64_t cpi) const;
    //! Throws std::invalid_argument unless the entries fit the CPIs of \p pulses.
    void check_turns(const layout& pulses) const;

    //! "lfm", "nlfm", "barker", "frank", "p4", "rect" or "file".
    const std::string& kind() const { return d_kind; }
    double duration() const { return d_duration; } //!< s
    //! Hz. A chirp's signed sweep, a code's chip rate, or a measured replica's occupied width.
    double bandwidth() const { return d_bandwidth; }

    //! The round(duration · sample_rate) samples. Refuses a rate below the bandwidth.
    complex_taps samples(double sample_rate) const;
    //! The pulse as a radio has it ahead of any DDC, \p if_frequency Hz off its tuning. A measured
    //! replica is interpolated, to a whole multiple of its own rate.
    complex_taps radio_samples(double sample_rate, double if_frequency = 0.0) const;
    //! The seconds by which the pulse, sent at the rate before a DDC, lies behind its replica at
    //! the \p sample_rate after it: both start at time 0, and the pulse has more samples. That is
    //! (decimation − 1)/2 input samples if it lasts whole output samples. A measured replica has
    //! none, since it is the pulse as the DDC gives it.
    double ddc_lag(double sample_rate, int decimation) const;
    //! The window that pulse compression's "auto" takes. A taper in time lowers a linear chirp's
    //! sidelobes. With a code, a non-linear chirp or a plain pulse, it would only lose SNR.
    std::string usual_window() const;

private:
    waveform(std::string kind, double duration, complex_taps chips);

    std::string d_kind;
    double d_duration = 0.0;
    double d_bandwidth = 0.0;
    double d_sidelobe_db = 0.0;
    complex_taps d_values;           // chips, or measured samples
    std::vector<waveform> d_entries; // empty unless there are several
    bool d_by_pulse = false;
};

} // namespace gr::gpuradar
