// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace gr::gpuradar::transport {

void record_fault(const std::string& message);

} // namespace gr::gpuradar::transport
