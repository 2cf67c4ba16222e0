// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_any_window.h"
#include "detect/cfar_training.h"

namespace gr::gpuradar::design {

//! The multiplier of a GO or SO with two halves, or of an OS, by seeded importance sampling.
double sampled_multiplier(const training_set& set, double pfa, int draws);
double sampled_multiplier(const any_window& window, double pfa, int draws);

} // namespace gr::gpuradar::design
