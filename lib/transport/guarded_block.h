// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

#include <gnuradio/gpuradar/radar_block.h>

#include <atomic>
#include <functional>
#include <mutex>

namespace gr::gpuradar::transport {

//! For gr::block's constructor. The ports are declared once the arguments have been checked.
inline gr::io_signature::sptr no_ports() { return gr::io_signature::make(0, 0, 0); }

//! The root of every block: it has a processor, and it turns exceptions into faults.
class guarded_block : virtual public radar_block
{
public:
    std::string backend() const final { return d_processor->backend(); }
    void set_layout_check(bool check) final { d_checks_layout = check; }
    void finish() final { d_finishing = true; }

    bool start() final;
    bool stop() final;
    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) final;

protected:
    explicit guarded_block(const placement& where);

    //! start(), general_work() and stop(), which may throw. end_run() also follows a fault.
    virtual void begin_run() {}
    virtual int advance(int noutput_items, const gr_vector_int& ninput_items,
                        const gr_vector_const_void_star& input_items,
                        const gr_vector_void_star& output_items) = 0;
    virtual void end_run() {}

    const std::shared_ptr<engine::processor>& processor() const { return d_processor; }
    //! For a block that waits: true after finish(). It throws out of work() if the flowgraph stops.
    bool told_to_end() const;
    bool checks_layout() const { return d_checks_layout; }

    //! Does \p work on another block's thread, guarded as work() is. It does nothing if this block
    //! isn't running, or if its own thread is at work.
    void work_as_guest(const std::function<void()>& work);

    //! For check_topology(): makes the rings that feed this block hold twice \p items.
    void request_input_room(size_t items);

private:
    template <typename Action>
    void guard(Action action);

    std::shared_ptr<engine::processor> d_processor;
    std::atomic<bool> d_checks_layout{true};
    std::atomic<bool> d_finishing{false};
    std::mutex d_at_work; //!< for what follows, and all that work() touches
    bool d_running = false;
    bool d_failed = false;
};

} // namespace gr::gpuradar::transport
