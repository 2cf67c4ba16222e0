// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <uhd/types/device_addr.hpp>

#include <complex>
#include <deque>
#include <random>
#include <vector>

namespace mock {

using sample = std::complex<float>;

//! A synthesiser, and the oscillator in the FPGA that makes up what it misses.
struct tuning {
    double synthesiser = 0, digital = 0; //!< Hz; the frequency is their sum
    double started = 0;                  //!< the time at which the digital one had phase 0
};

//! A tuning, and the changes that timed commands have booked.
struct timed_tuning : tuning {
    std::deque<std::pair<double, tuning>> booked; //!< in order of time

    tuning at(double time) const
    {
        tuning found{synthesiser, digital, started};
        for (auto next = booked.begin(); next != booked.end() && next->first <= time + 1e-3; ++next)
            found = {next->second.synthesiser, next->second.digital, started};
        return found;
    }
    //! Makes the changes that are booked before \p time.
    void settle(double time)
    {
        static_cast<tuning&>(*this) = at(time);
        while (!booked.empty() && booked.front().first <= time)
            booked.pop_front();
    }
};

//! What lies between the mock's transmitter and its receivers. It shares no code with the module.
//! Time is in samples, and needn't be whole.
class air
{
public:
    static constexpr int half_filter = 16; //!< samples by which an echo reaches ahead of its delay
    //! About what two half-band filters of 47 taps hold. It is a part of the air's delay.
    static constexpr int64_t held_samples = 20;

    explicit air(const uhd::device_addr_t& settings);

    void transmit(double time, const std::vector<sample>& samples);
    //! What each of \p channels hears from \p time on. Earlier samples are gone for good.
    std::vector<std::vector<sample>> receive(double time, size_t count,
                                             const std::vector<size_t>& channels);

    double rate = 1e6; //!< Hz
    timed_tuning transmitter, receiver;

private:
    struct path {
        double range, range_rate, amplitude;
    };
    struct pulse {
        double time;
        double synthesiser;
        std::vector<sample> samples;
    };

    //! In seconds, of what is sent at \p time.
    double flight(const path& way, double time) const;
    //! False if the echo was over before \p time.
    bool add_echo(const path& way, const pulse& sent, double time, std::vector<sample>& to) const;

    double d_delay; //!< of the hardware, in samples
    std::vector<path> d_paths;
    std::vector<double> d_gains_db, d_phases_deg;
    std::normal_distribution<float> d_noise;
    std::mt19937 d_random;
    std::deque<pulse> d_pulses;
};

} // namespace mock
