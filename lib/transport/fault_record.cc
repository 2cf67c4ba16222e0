// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/fault_record.h"

#include <gnuradio/gpuradar/faults.h>

#include <mutex>
#include <utility>

namespace gr::gpuradar {

namespace {

struct fault_record {
    std::mutex mutex;
    std::vector<std::string> messages;
};

fault_record& record()
{
    static fault_record instance;
    return instance;
}

} // namespace

void transport::record_fault(const std::string& message)
{
    const std::lock_guard lock(record().mutex);
    record().messages.push_back(message);
}

std::vector<std::string> take_faults()
{
    const std::lock_guard lock(record().mutex);
    return std::exchange(record().messages, {});
}

} // namespace gr::gpuradar
