// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/waveform.h>

#include <boost/test/unit_test.hpp>

using namespace gr::gpuradar;

BOOST_AUTO_TEST_SUITE(waveforms)

BOOST_AUTO_TEST_CASE(a_chirp_is_centred_on_its_middle_sample)
{
    const complex_taps chirp = waveform::lfm(8.53e-6, -8e6).samples(10e6);
    BOOST_REQUIRE(chirp.size() == 85);
    for (int m = 0; m < 85; ++m) {
        const double phase = -M_PI * 8e6 / 8.53e-6 * std::pow((m - 42) / 10e6, 2);
        BOOST_TEST(std::abs(chirp[m] - std::polar(1.0, phase)) < 1e-12);
    }
}

BOOST_AUTO_TEST_CASE(polyphase_codes_have_no_periodic_sidelobes)
{
    for (const waveform& code : {waveform::frank(16, 16), waveform::p4(16, 16)}) {
        const complex_taps chips = code.samples(1);
        for (int lag = 1; lag < 16; ++lag) {
            std::complex<double> sum;
            for (int m = 0; m < 16; ++m)
                sum += chips[m] * std::conj(chips[(m + lag) % 16]);
            BOOST_TEST(std::abs(sum) < 1e-12);
        }
    }
}

BOOST_AUTO_TEST_CASE(barker_codes_have_sidelobes_of_one_chip)
{
    for (const int length : {2, 3, 4, 5, 7, 11, 13}) {
        const complex_taps chips = waveform::barker(length, length).samples(1);
        for (int lag = 1; lag < length; ++lag) {
            std::complex<double> sum;
            for (int m = lag; m < length; ++m)
                sum += chips.at(m) * chips[m - lag];
            BOOST_TEST(std::abs(sum) <= 1);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_measured_replica_serves_its_own_rate_alone)
{
    const complex_taps chirp = waveform::lfm(100e-6, 4e6).samples(10e6);
    const waveform measured = waveform::measured(chirp, 10e6);
    BOOST_TEST((measured.samples(10e6) == chirp));
    BOOST_TEST(std::abs(measured.bandwidth() - 4e6) < 0.2e6);
    BOOST_CHECK_THROW(measured.samples(20e6), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(impossible_pulses_are_refused)
{
    BOOST_CHECK_THROW(waveform::lfm(1e-6, 11e6).samples(10e6), std::invalid_argument);
    BOOST_CHECK_THROW(waveform::lfm(1e-9, 1e6).samples(10e6), std::invalid_argument);
    BOOST_CHECK_THROW(waveform::rect(0), std::invalid_argument);
    BOOST_CHECK_THROW(waveform::barker(1e-6, 6), std::invalid_argument);
    BOOST_CHECK_THROW(waveform::frank(1e-6, 15), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
