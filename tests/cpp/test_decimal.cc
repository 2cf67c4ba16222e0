// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/decimal.h"

#include <boost/test/unit_test.hpp>

#include <cstdio>
#include <random>

namespace {

void check_against_printf(double value, int decimals)
{
    std::array<char, 400> wanted{};
    std::snprintf(wanted.data(), wanted.size(), "x%.*f", decimals, value);
    std::string text = "x";
    gr::gpuradar::io::append_decimal(text, value, decimals);
    BOOST_REQUIRE_EQUAL(text, wanted.data());
}

} // namespace

BOOST_AUTO_TEST_SUITE(decimal)

BOOST_AUTO_TEST_CASE(any_size_of_number_is_written_as_printf_writes_it)
{
    std::mt19937 random;
    std::uniform_real_distribution<double> exponent(-12, 20);
    for (int decimals = 0; decimals <= 9; ++decimals) {
        for (const double value : {0.0, -0.0, 1.0, -1e-30, 9.9999999999, 0x1p52, 1e300, -HUGE_VAL})
            check_against_printf(value, decimals);
        for (int i = 0; i < 5000; ++i)
            check_against_printf((i % 2 == 0 ? 1 : -1) * std::pow(10, exponent(random)), decimals);
    }
}

BOOST_AUTO_TEST_CASE(halves_and_their_neighbours_round_as_printf_rounds_them)
{
    for (const int decimals : {0, 1, 4, 9})
        for (int units = 0; units < 3000; ++units) {
            const double half = (units + 0.5) / std::pow(10, decimals);
            for (const double value : {std::nextafter(half, 0), half, std::nextafter(half, 1e9)})
                check_against_printf(value, decimals);
        }
}

BOOST_AUTO_TEST_SUITE_END()
