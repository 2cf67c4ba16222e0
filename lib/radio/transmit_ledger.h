// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/window_timing.h"

#include <gnuradio/gpuradar/radio_monitor.h>

#include <pmt/pmt.h>

#include <deque>
#include <map>
#include <optional>

namespace gr::gpuradar {

//! One event in a USRP Sink's message about its transmitter.
struct transmit_event {
    enum class kind { acknowledged, late, underflow, lost };

    //! The events in \p message; none if it is of another kind.
    static std::vector<transmit_event> read(const pmt::pmt_t& message);

    kind what;
    uint64_t channel;
    std::optional<long double> seconds; //!< on the radio's clock, at which it happened
};

/*!
 * Tracks which pulses a transmitter has sent whole, from its events. Positions are in samples from
 * pulse 0.
 *
 * A radio sends packets in order, and reports the time at which it acknowledges a burst or meets a
 * fault. So an event at some time settles every pulse that was due by then.
 */
class transmit_ledger
{
public:
    //! Tracks the first \p pulses pulses, and ignores later ones.
    transmit_ledger(const layout& stream, uint64_t pulses);

    //! Notes an event that happened \p at a sample, and counts it.
    void note(const transmit_event& event, int64_t at, radio_totals& totals);
    //! The same for one that happened at some sample from \p earliest to \p latest.
    void note_untimed(const transmit_event& event, int64_t earliest, int64_t latest,
                      radio_totals& totals);
    //! Call it after unlock(), which discards the bursts that were on their way to the sink.
    void expect_a_break() { d_expects_break = true; }

    //! Whether the radio acknowledges each pulse, so that it is worth waiting for that.
    bool is_acknowledging() const { return d_acknowledging; }
    //! No event is awaited for the samples before this one.
    int64_t settled() const;
    //! Gives up waiting for the samples before \p end.
    void settle(int64_t end);

    //! Whether the sample \p at is to be withheld. Cuts \p items short where that changes.
    bool withholds(int64_t at, int& items);
    //! The samples before \p end have gone on, and can't be withheld any more.
    void passed(int64_t end) { d_passed = end; }

private:
    uint64_t pulses_due(int64_t sample) const;
    int64_t window_end(uint64_t pulse) const;
    void acknowledge(uint64_t pulse);
    void count(const transmit_event& event, radio_totals& totals);
    void spoil(uint64_t first, uint64_t end);

    window_timing d_windows;
    design::round_clock d_clock;
    uint64_t d_rows, d_pulses;

    uint64_t d_next = 0;      //!< the first pulse that no event has settled
    uint64_t d_doubt_end = 0; //!< from d_next to before this, only an acknowledged pulse is whole
    std::deque<std::pair<uint64_t, uint64_t>> d_spoiled; //!< runs of pulses, in order
    std::optional<uint64_t> d_last_acknowledged;
    bool d_acknowledging = false, d_expects_break = false;
    int64_t d_passed = 0;
    std::map<std::pair<transmit_event::kind, uint64_t>, uint64_t> d_counts; //!< by channel
};

} // namespace gr::gpuradar
