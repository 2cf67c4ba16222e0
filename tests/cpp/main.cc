// SPDX-License-Identifier: GPL-3.0-or-later
#define BOOST_TEST_MODULE gpuradar
#include <boost/test/unit_test.hpp>
