// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/guarded_block.h"
#include "transport/stream_input.h"
#include "transport/stream_output.h"

#include <deque>

namespace gr::gpuradar::transport {

//! A block whose ports carry streams of whole CPIs. Its noutput_items is a number of CPIs.
class stream_block : public guarded_block, public ring_reader, public ring_writer
{
public:
    layout output_layout() const override;
    bool check_topology(int ninputs, int noutputs) override;
    void forecast(int noutput_items, gr_vector_int& required) override;

    bool reads_device_side(const gr::buffer_reader& input) const final;
    ring_plan next_ring() override;

    //! The stream that an output port belongs to; null if it carries none.
    const stream_output* output_at(int port) const;
    bool trusts_tags() const { return checks_layout(); }
    //! Whether stop() or lock() has ended the block's run, and no other has begun.
    bool was_cut_short() const { return d_cut_short; }

protected:
    enum class memory { processor, host };

    //! Declares the ports: those of each stream in turn. \p samples says where the block works on
    //! samples; reports are always on the host.
    stream_block(const placement& where, const std::vector<layout>& inputs,
                 const std::vector<layout>& outputs, memory samples = memory::processor);

    void begin_run() override;
    void end_run() override;

    //! The most CPIs in one call.
    int max_cpis() const { return d_max_cpis; }
    std::deque<stream_input>& inputs() { return d_inputs; }
    std::deque<stream_output>& outputs() { return d_outputs; }

private:
    std::deque<stream_input> d_inputs;
    std::deque<stream_output> d_outputs;
    int d_max_cpis;
    int d_rings_made = 0;
    std::atomic<bool> d_cut_short{false};
};

//! A stream_block that takes the same CPIs from all of its inputs and gives them to all outputs.
class cpi_block : public stream_block
{
public:
    //! Whether a framer's thread may do its work; see escort. A block that can be slow, as one that
    //! writes a file can, must say no.
    virtual bool may_be_escorted() const { return output_at(0) != nullptr; }
    //! Takes the CPIs that are waiting, on the caller's thread. Returns whether there were any.
    bool work_for_escort();
    //! Takes the page faults of its next output now, and rehearses.
    void get_ready();

protected:
    using stream_block::stream_block;
    using cubes = std::vector<engine::cube>;

    //! How many of the waiting CPIs to take now. None ends the stream.
    virtual int admit(const engine::batch& cpis) { return cpis.count; }
    virtual void process(const cubes& in, const cubes& out, const engine::batch& cpis) = 0;

    //! May go through process()'s code to no effect, so that it is in this thread's caches.
    virtual void rehearse() {}

    void begin_run() override;
    //! For process(): whether more CPIs are waiting behind these.
    bool has_backlog() const { return d_backlog; }

private:
    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) final;

    int look_at_ports();
    int take(int room, const gr_vector_int& items, const gr_vector_const_void_star& from,
             const gr_vector_void_star& to, bool escorted);

    cubes d_in, d_out;
    bool d_backlog = false;
    bool d_was_escorted = false; //!< in this run
    uint64_t d_pulse_id = 0;     //!< of the last CPI taken
    gr_vector_int d_items;       //!< these three are from look_at_ports()
    gr_vector_const_void_star d_from;
    gr_vector_void_star d_to;
    engine::batch d_next; //!< a source's
};

} // namespace gr::gpuradar::transport
