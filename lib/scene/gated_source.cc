// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/gated_source.h"

#include "core/checks.h"
#include "core/clock.h"
#include "pipeline/arguments.h"
#include "scene/timing.h"

#include <thread>

namespace gr::gpuradar {

gated_source::gated_source(const placement& where, const layout& pulses, uint64_t cpis, bool paced)
    : guarded_block(where), d_pulses(check_input(pulses, {stream_kind::pulses}, {}, "pulses")),
      d_paced(paced)
{
    for (int entry = 0; entry < pulses.entries(); ++entry)
        d_starts.push_back(d_starts.back() +
                           size_t{1} * pulses.rows * simulation::entry_of(pulses, entry).cells);
    if (check_range("cpis", cpis, 0, INT64_MAX / d_starts.back()) > 0)
        d_end = first_sample(cpis);
    require(pulses.gated, "the layout's gated is false, but this source gives gated windows");
    set_output_signature(gr::io_signature::make(pulses.channels, pulses.channels,
                                                static_cast<int>(pulses.sample_size())));
}

uint64_t gated_source::cpi_of(uint64_t sample) const
{
    const auto later = std::upper_bound(d_starts.begin(), d_starts.end(), sample % d_starts.back());
    return sample / d_starts.back() * d_pulses.entries() + (later - d_starts.begin() - 1);
}

layout gated_source::longest() const
{
    int found = 0;
    for (int entry = 1; entry < d_pulses.entries(); ++entry)
        if (cpi_samples(entry) > cpi_samples(found))
            found = entry;
    return simulation::entry_of(d_pulses, found);
}

void gated_source::begin_run()
{
    if (!d_sensor.is_unlock(*this) && d_position == d_end)
        d_position = 0;
    d_time_zero = monotonic_seconds() - time_of(next_pulse());
}

// The pulse whose window has the next sample.
uint64_t gated_source::next_pulse() const
{
    const uint64_t cpi = cpi_of(d_position);
    const uint64_t cells = cpi_samples(cpi) / d_pulses.rows;
    return cpi * d_pulses.rows + (d_position - first_sample(cpi)) / cells;
}

double gated_source::time_of(uint64_t pulse) const
{
    const uint64_t cpi = pulse / d_pulses.rows;
    return d_pulses.time_s(cpi) + static_cast<double>(pulse % d_pulses.rows) / d_pulses.prf_at(cpi);
}

// Samples come in small packets, as from a radio. Returns how many are due.
size_t gated_source::wait_until_due()
{
    constexpr double packet_seconds = 200e-6;
    const uint64_t rows = d_pulses.rows;
    const uint64_t pulse = next_pulse();
    const uint64_t cpi = pulse / rows;
    const double prf = d_pulses.prf_at(cpi);
    const double behind = monotonic_seconds() - d_time_zero - time_of(pulse);
    const auto pulses =
        static_cast<uint64_t>(std::max(std::max(behind, packet_seconds) * prf, 1.0));
    const uint64_t end = std::min(pulse + pulses, pulse - pulse % rows + rows);
    const double due = d_time_zero + time_of(end - 1) + 1 / prf;
    while (monotonic_seconds() < due && !told_to_end())
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::min(due - monotonic_seconds(), 0.05)));
    return first_sample(cpi) + (end - cpi * rows) * (cpi_samples(cpi) / rows) - d_position;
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

    const uint64_t cpi = cpi_of(d_position);
    const size_t first = d_position - first_sample(cpi);
    size_t count = std::min<size_t>(noutput_items, cpi_samples(cpi) - first);
    if (d_paced) {
        count = std::min(count, wait_until_due());
    } else if (count == cpi_samples(cpi)) {
        const uint64_t fitting = cpi_of(std::min(d_position + noutput_items, d_end));
        count = first_sample(std::min(fitting, cpi + most_cpis())) - d_position;
    }
    fill(cpi, first, count, output_items);
    d_position += count;
    return static_cast<int>(count);
}

} // namespace gr::gpuradar
