// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <uhd/types/device_addr.hpp>

#include <complex>
#include <deque>
#include <random>
#include <vector>

namespace mock {

using sample = std::complex<float>;

//! What lies between the mock's transmitter and its receivers. It shares no code with the module.
//! Time is in ticks of the sample clock.
class air
{
public:
    static constexpr int half_filter = 16; //!< samples by which an echo reaches ahead of its delay

    explicit air(const uhd::device_addr_t& settings);

    void transmit(int64_t tick, const std::vector<sample>& samples);
    //! What each of \p channels hears from \p tick on. Earlier samples are gone for good.
    std::vector<std::vector<sample>> receive(int64_t tick, size_t count,
                                             const std::vector<size_t>& channels);

    double rate = 1e6, tx_frequency = 0, rx_frequency = 0; //!< Hz

private:
    struct path {
        double range, range_rate, amplitude;
    };

    void add_echo(const path& way, int64_t tick, const std::vector<sample>& samples);

    double d_delay; //!< of the hardware, in samples
    std::vector<path> d_paths;
    std::vector<double> d_gains_db, d_phases_deg;
    std::normal_distribution<float> d_noise;
    std::mt19937 d_random;
    std::deque<sample> d_echoes;
    int64_t d_first_tick = 0; //!< of those
};

} // namespace mock
