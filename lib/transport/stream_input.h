// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/cpi_tags.h"
#include "transport/ring.h"
#include "transport/staging.h"

#include <gnuradio/block.h>

#include <optional>

namespace gr::gpuradar::transport {

/*!
 * The input ports of one stream. It brings their CPIs to where the block's engine can read them,
 * and follows their indices. A call of work() goes: waiting(), fetch(), the engine, consume().
 */
class stream_input
{
public:
    //! With \p on_host the CPIs are wanted in host memory whatever the processor. Reports always
    //! are.
    stream_input(gr::block& block, std::shared_ptr<engine::processor> processor, layout stream,
                 int first_port, bool on_host = false);

    const layout& stream() const { return d_stream; }
    //! The items that the rings which feed it should have room for in one call.
    size_t items_wanted() const;
    bool reads_device_side(const gr::buffer_reader& input) const;

    //! The first port's ring, if all ports can be read in place. The flowgraph must be wired.
    const ring* ring_in_place() const;
    //! The slots that it reads in place, if no other block reads them.
    std::shared_ptr<slab> unshared_slots() const;
    //! For CPIs that are read in place: the next one's slot, and whether one is blank.
    int slot() const { return slot_in(*d_direct, 0); }
    bool is_blank(int cpi) const
    {
        return d_direct != nullptr && d_direct->plan().device->is_blank(slot() + cpi);
    }

    void start();
    void stop();

    //! The whole CPIs that can be taken in one go, up to \p most. There are none while ports pass
    //! over CPIs that another port lacks; the call of work() must then return.
    engine::batch waiting(const gr_vector_int& items, int most, bool check_layout);
    const engine::cube& fetch(const gr_vector_const_void_star& pointers, int cpis);
    void consume(int cpis);
    //! The waveform that the waiting CPIs were compressed with; null if it has never changed.
    const changed_pulse::sptr& pulse() const { return d_pulse; }
    //! How many CPIs each of the waiting sums lacks.
    int lacking() const { return d_lacking; }

private:
    //! A port whose CPIs are copied: from another slab if \c source, else from the host.
    struct copied_port {
        const ring* source;
        std::unique_ptr<engine::marker> written;
    };

    struct place {
        uint64_t cpis_read = 0;
        uint64_t next_cpi = 0;
        bool tagged = false; //!< a port without tags keeps pace with the others
    };

    gr::buffer_reader& reader(int port) const;
    const ring* device_ring(const gr::buffer_reader& input) const;
    int slot_in(const ring& source, int port) const;
    int follow_tags(int port, int cpis, bool check_layout, bool& went_back);
    bool bring_in_step(int cpis, bool went_back);
    void consume(int port, int cpis);

    gr::block& d_block;
    std::shared_ptr<engine::processor> d_processor;
    layout d_stream;
    int d_first_port;
    bool d_on_host;

    const ring* d_direct = nullptr; //!< ring_in_place()
    std::optional<staging> d_staging;
    std::vector<copied_port> d_copied;
    pinned_rings d_pinned;
    engine::cube d_rows;
    std::vector<place> d_places;
    changed_pulse::sptr d_pulse;
    int d_lacking = 0;
    std::vector<gr::tag_t> d_tags;
};

} // namespace gr::gpuradar::transport
