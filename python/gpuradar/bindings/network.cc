// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

namespace gr::gpuradar::bindings {

void bind_network(py::module& /*module*/) {}

} // namespace gr::gpuradar::bindings
