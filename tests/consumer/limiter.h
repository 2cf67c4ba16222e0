// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/array_stage.h>

gr::gpuradar::array_stage::sptr limiter(const gr::gpuradar::layout& input, float most,
                                        const gr::gpuradar::placement& where);
