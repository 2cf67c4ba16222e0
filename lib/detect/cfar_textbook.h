// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <functional>

// Multipliers for independent cells of equal power. Counts needn't be whole.
namespace gr::gpuradar::design {

//! The positive x, searched for from \p guess, at which \p falling(x) is \p value.
double solve_falling(const std::function<double(double)>& falling, double value, double guess);

double textbook_ca(double cells, double pfa);

//! GO if \p greatest, otherwise SO. One half may be empty.
double textbook_halves(bool greatest, double nearer, double farther, double pfa);

double textbook_os(double cells, double rank, double pfa);

} // namespace gr::gpuradar::design
