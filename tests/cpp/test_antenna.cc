// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/antenna.h>

#include <boost/test/unit_test.hpp>

using namespace gr::gpuradar;

BOOST_AUTO_TEST_SUITE(antenna_pointing)

const layout tenth_second_cpis = layout::pulses(1e6, 1000, 100, 64);

BOOST_AUTO_TEST_CASE(unknown_pointing_has_one_position_and_no_angles)
{
    BOOST_TEST(antenna().positions(tenth_second_cpis) == 1);
    BOOST_TEST(std::isnan(antenna().at(tenth_second_cpis, 7).azimuth_deg));
    BOOST_TEST(std::isnan(antenna::fixed(10).at(tenth_second_cpis, 7).elevation_deg));
}

BOOST_AUTO_TEST_CASE(a_stepped_antenna_dwells_and_starts_over)
{
    const antenna steps = antenna::stepped({10, 20, 30}, {5}, 2);
    BOOST_TEST(steps.at(tenth_second_cpis, 5).azimuth_deg == 30);
    BOOST_TEST(steps.at(tenth_second_cpis, 5).elevation_deg == 5);
    BOOST_TEST(steps.at(tenth_second_cpis, 6).position == 0);
    BOOST_CHECK_THROW(antenna::stepped({10, 20, 30}, {1, 2}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(a_rotating_antenna_visits_every_sector_once_a_turn)
{
    const antenna anticlockwise = antenna::rotating(-15, 3);
    BOOST_TEST(anticlockwise.positions(tenth_second_cpis) == 40);
    BOOST_TEST(std::abs(anticlockwise.at(tenth_second_cpis, 0).azimuth_deg - 358.5) < 1e-9);
    for (int cpi = 0; cpi < 100; ++cpi)
        BOOST_TEST(anticlockwise.at(tenth_second_cpis, cpi).position == cpi % 40);
}

BOOST_AUTO_TEST_SUITE_END()
