// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/gated_source.h"

#include "core/checks.h"
#include "core/clock.h"
#include "pipeline/arguments.h"

#include <thread>

namespace gr::gpuradar {

gated_source::gated_source(const placement& where, const layout& pulses, uint64_t cpis, bool paced)
    : guarded_block(where), d_pulses(check_input(pulses, {stream_kind::pulses}, {}, "pulses")),
      d_end(check_range("cpis", cpis, 0, INT64_MAX / cpi_samples()) > 0 ? cpis * cpi_samples()
                                                                        : UINT64_MAX),
      d_paced(paced)
{
    require(pulses.gated, "the layout's gated is false, but this source gives gated windows");
    set_output_signature(gr::io_signature::make(pulses.channels, pulses.channels,
                                                static_cast<int>(pulses.sample_size())));
}

void gated_source::begin_run()
{
    if (!d_sensor.is_unlock(*this) && d_position == d_end)
        d_position = 0;
    const uint64_t pulse = d_position / d_pulses.cells;
    d_time_zero = monotonic_seconds() - time_of(pulse);
}

double gated_source::time_of(uint64_t pulse) const
{
    return d_pulses.time_s(pulse / d_pulses.rows) +
           static_cast<double>(pulse % d_pulses.rows) / d_pulses.prf;
}

// Samples come in small packets, as from a radio. Returns how many are due.
size_t gated_source::wait_until_due()
{
    constexpr double packet_seconds = 200e-6;
    const uint64_t rows = d_pulses.rows;
    const uint64_t pulse = d_position / d_pulses.cells;
    const double behind = monotonic_seconds() - d_time_zero - time_of(pulse);
    const auto pulses =
        static_cast<uint64_t>(std::max(std::max(behind, packet_seconds) * d_pulses.prf, 1.0));
    const uint64_t end = std::min(pulse + pulses, pulse - pulse % rows + rows);
    const double due = d_time_zero + time_of(end - 1) + 1 / d_pulses.prf;
    while (monotonic_seconds() < due && !told_to_end())
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::min(due - monotonic_seconds(), 0.05)));
    return end * d_pulses.cells - d_position;
}

int gated_source::advance(int noutput_items, const gr_vector_int& /*ninput_items*/,
                          const gr_vector_const_void_star& /*input_items*/,
                          const gr_vector_void_star& output_items)
{
    if (d_position == d_end)
        return WORK_DONE;
    if (nitems_written(0) == 0)
        for (int port = 0; port < d_pulses.channels; ++port)
            add_item_tag(
                port, 0, rx_time::key(),
                rx_time::write(static_cast<long double>(d_position) / d_pulses.sample_rate));

    const size_t first = d_position % cpi_samples();
    size_t count = std::min<size_t>(noutput_items, cpi_samples() - first);
    if (d_paced)
        count = std::min(count, wait_until_due());
    else if (count == cpi_samples())
        count *= std::min<uint64_t>(std::min<uint64_t>(noutput_items, d_end - d_position) / count,
                                    most_cpis());
    fill(d_position / cpi_samples(), first, count, output_items);
    d_position += count;
    return static_cast<int>(count);
}

} // namespace gr::gpuradar
