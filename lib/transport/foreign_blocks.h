// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::gpuradar::transport {

/*!
 * Turns an exception in a stock or Python block into a fault. It covers those that are connected to
 * \p ours, directly or through other such blocks. Call it from start().
 *
 * GNU Radio logs the exception and lets the thread end, but doesn't mark the block's streams done,
 * so its neighbours would wait for ever. That log line is its only sign, and so a sink of the log
 * does the rest.
 */
void watch_foreign_blocks(gr::block& ours);

} // namespace gr::gpuradar::transport
