// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/host_ring.h"
#include "transport/slab.h"

#include <gnuradio/buffer.h>
#include <gnuradio/buffer_type.h>

namespace gr::gpuradar::transport {

class ring;

struct ring_plan {
    int items_per_cpi;
    int slots;                    //!< CPIs that the ring holds at least
    std::shared_ptr<slab> device; //!< null if the samples are only on the host
    int channel;                  //!< in the slab
};

//! A block whose outputs are rings. The runtime makes buffers in port order without saying which
//! port each is for, so next_ring() gives their plans in that order.
class ring_writer
{
public:
    virtual ~ring_writer() = default;
    virtual ring_plan next_ring() = 0;
};

//! A block that may take its input from a ring's device side.
class ring_reader
{
public:
    virtual ~ring_reader() = default;
    virtual bool reads_device_side(const gr::buffer_reader& input) const = 0;
    //! Whether it would pass over the next CPIs, so that a busy writer needn't make them. Any
    //! thread may ask.
    virtual bool would_skip() const { return false; }
    //! The items that it has consumed and passed on in their own slots, which are still in use. Any
    //! thread may ask.
    virtual int items_passed_on() const { return 0; }
};

/*!
 * An output buffer with a host side and a device side.
 *
 * The runtime compares buffer types by name, and this one has the stock buffer's. So it sees
 * ordinary edges, and any mix of readers works, which isn't so for a declared custom buffer.
 * Every reader is handed a pointer into the host side. Ours find the device slot from the item
 * count instead, and the writer fills the host side only if someone else reads it.
 *
 * Free space is counted in CPIs, so a writer's noutput_items is too. That lets one block have
 * outputs of different rates.
 */
class ring : public gr::buffer
{
public:
    static gr::buffer_type type();
    static gr::buffer_sptr make_buffer(int items, size_t item_size, uint64_t downstream_lcm,
                                       uint32_t downstream_multiple, gr::block_sptr writer,
                                       const gr::block_sptr& owner);

    ring(const ring_plan& plan, int items, size_t item_size, uint64_t downstream_lcm,
         uint32_t downstream_multiple, gr::block_sptr writer);

    const ring_plan& plan() const { return d_plan; }
    size_t host_bytes() const { return d_host.size(); }

    //! Notes which readers take the device side. Returns whether any needs the host side.
    bool survey_readers();

    //! Whether every reader would pass over the next CPIs.
    bool would_be_skipped() const;

    //! The items whose device slots a reader still needs.
    int items_in_use();
    //! Call it after consuming. If the slots are borrowed, their lender may be waiting for them.
    void wake_lender() const;

    //! Takes the page faults at the start of the next item now, if it will be written on the host.
    void touch_next_item() const;

    //! Overrides a virtual function that gr::buffer has only after GNU Radio 3.10.12.
    gr::buffer_type get_buffer_type() const { return type(); }

    int space_available() override;
    void* write_pointer() override { return host_item(d_write_index); }
    const void* _read_pointer(unsigned index) override { return host_item(index); }
    void post_work(int /*items*/) override {}

protected:
    unsigned index_add(unsigned a, unsigned b) override;
    unsigned index_sub(unsigned a, unsigned b) override;

private:
    std::byte* host_item(unsigned index) const
    {
        return d_host.data() + index * d_sizeof_item % d_host.size();
    }

    int in_use_while_locked() const;

    ring_plan d_plan;
    double_mapping d_host;
    unsigned d_modulus = 0; //!< of indices: items that make whole turns of the host side
    std::vector<std::pair<const gr::buffer_reader*, const ring_reader*>> d_device_readers;
    bool d_needs_host = false;
};

} // namespace gr::gpuradar::transport
