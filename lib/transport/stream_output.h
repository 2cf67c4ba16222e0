// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/cpi_tags.h"
#include "transport/ring.h"

#include <gnuradio/block.h>

#include <optional>

namespace gr::gpuradar::transport {

/*!
 * The output ports of one stream. A call of work() goes: room(), rows(), the engine, produce().
 * Trailing ports may be left unconnected.
 */
class stream_output
{
public:
    //! Its rings hold \p slots CPIs. With \p on_host they have no device side, as reports never do.
    stream_output(gr::block& block, std::shared_ptr<engine::processor> processor, layout stream,
                  int first_port, int slots, bool on_host = false);

    const layout& stream() const { return d_stream; }
    //! Null if the samples are on the host.
    const std::shared_ptr<slab>& device() const { return d_device; }
    ring_plan plan(int port) const;

    void start();
    void stop();

    int slots() const { return d_slots; }
    //! Where in the device side the next CPI goes.
    int slot() const { return static_cast<int>(d_cpis_written % d_slots); }
    //! Marks the next \p cpis as blank, if \p allowed and no reader wants them. Returns whether it
    //! did.
    bool leave_blank(int cpis, bool allowed);

    //! The items whose device slots a reader still needs.
    int items_in_use() const;
    //! How many of \p cpis fit before the device side wraps.
    int room(int cpis) const;
    const engine::cube& rows(const gr_vector_void_star& pointers);
    //! Tags the CPIs if need be, and brings them to the host if anyone there reads them.
    void produce(const gr_vector_void_star& pointers, const engine::batch& cpis);
    //! Says what the next CPIs were compressed with.
    void carry(const changed_pulse::sptr& pulse) { d_pulse = pulse; }
    //! Says how many CPIs each of the next sums lacks.
    void set_lacking(int cpis) { d_lacking = cpis; }

    //! One more than the index of the last whole CPI among the first \p items, or 0 if there is
    //! none. For a reader's count, with its ring locked.
    uint64_t cpi_after(uint64_t items) const;

private:
    void download(const gr_vector_void_star& pointers, int cpis);

    gr::block& d_block;
    std::shared_ptr<engine::processor> d_processor;
    layout d_stream;
    int d_first_port;
    int d_slots;
    std::shared_ptr<slab> d_device;

    int d_connected = 0;
    std::shared_ptr<std::byte> d_discard; //!< for unconnected ports on the host
    std::vector<int> d_downloads;         //!< ports
    pinned_rings d_pinned;
    std::unique_ptr<engine::queue> d_copies;
    std::unique_ptr<engine::marker> d_written;
    engine::cube d_rows;
    uint64_t d_cpis_written = 0;
    std::optional<uint64_t> d_next_cpi;
    std::vector<uint64_t> d_indices; //!< of the CPIs in the rings, and of a few before them
    changed_pulse::sptr d_pulse;
    uint64_t d_tagged_pulse = 0; //!< its id
    int d_lacking = 0, d_tagged_lacking = 0;
};

} // namespace gr::gpuradar::transport
