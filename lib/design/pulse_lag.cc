// SPDX-License-Identifier: GPL-3.0-or-later
#include "design/pulse_lag.h"

#include "design/fourier.h"

namespace gr::gpuradar::design {

double pulse_lag(const waveform& pulse, double replica_rate, int decimation)
{
    if (pulse.kind() == "file")
        return 0.0;
    const double sent = std::round(pulse.duration() * (replica_rate * decimation));
    const double expected = std::round(pulse.duration() * replica_rate);
    return ((sent - 1) / decimation - (expected - 1)) / 2 / replica_rate;
}

complex_taps delayed(const complex_taps& filter, double samples)
{
    if (std::abs(samples) < 1e-9)
        return filter;
    const size_t size = power_of_two_from(4 * filter.size());
    complex_taps bins = spectrum(filter, size);
    for (size_t k = 0; k < size; ++k)
        bins[k] *= phasor(-samples * std::remainder(static_cast<double>(k) / size, 1.0));
    complex_taps later = inverse_spectrum(bins);
    later.resize(filter.size());
    return with_unit_energy(later);
}

} // namespace gr::gpuradar::design
