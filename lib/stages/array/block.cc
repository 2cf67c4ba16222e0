// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/checks.h"
#include "stages/array/lent_queue.h"
#include "stages/array/shape.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

class array_stage_impl : public array_stage, public transport::cpi_block
{
public:
    array_stage_impl(const layout& input, function work, const stage_effects& effects,
                     const placement& where)
        : gr::block("array_stage", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {input}, {shape(input, effects)}), d_work(std::move(work)),
          d_range_filter(effects.range_filter), d_queue(std::make_shared<lent_queue>(processor())),
          d_may_borrow(effects.in_place && input.type == output_layout().type &&
                       input.cells == output_layout().cells &&
                       input.channels == output_layout().channels)
    {
    }

    bool may_be_escorted() const override { return false; } // the function may take any time
    int items_passed_on() const override
    {
        const transport::stream_output* output = d_borrower;
        return output != nullptr ? output->items_in_use() : 0;
    }

private:
    void begin_run() override
    {
        cpi_block::begin_run();
        if (const auto& slots = outputs()[0].device()) {
            slots->borrow(d_may_borrow ? inputs()[0].unshared_slots() : nullptr);
            d_borrower = slots->is_borrowed() ? &outputs()[0] : nullptr;
        }
    }

    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        if (processor()->enter_gpu() == nullptr) // the function works on this thread
            d_queue->drain();
        const std::shared_ptr<transport::slab>& slots = outputs()[0].device();
        const stage_call call{{in[0].channel, in[0].pitch, nullptr},
                              {out[0].channel, out[0].pitch, slots ? slots->memory() : nullptr},
                              cpis.first,
                              cpis.step,
                              cpis.count,
                              max_cpis(),
                              d_queue};
        try {
            d_work(call);
        } catch (const std::exception&) {
            throw;
        } catch (const boost::thread_interrupted&) {
            throw;
        } catch (...) {
            throw std::runtime_error("the function threw something that isn't a std::exception");
        }
        carry_filter();
    }

    //! Adds the declared filter to that of a waveform which has changed.
    void carry_filter()
    {
        const transport::changed_pulse::sptr& pulse = inputs()[0].pulse();
        if (!pulse || d_range_filter.empty())
            return;
        if (pulse != d_pulse_in)
            d_pulse_out = transport::changed_pulse::of(
                filtered(pulse->applied_to(range_filters()), d_range_filter));
        d_pulse_in = pulse;
        outputs()[0].carry(d_pulse_out);
    }

    void end_run() override
    {
        d_queue->release();
        cpi_block::end_run();
    }

    function d_work;
    complex_taps d_range_filter;
    std::shared_ptr<lent_queue> d_queue;
    bool d_may_borrow;
    std::atomic<const transport::stream_output*> d_borrower{
        nullptr}; //!< while it has the input's slots
    transport::changed_pulse::sptr d_pulse_in, d_pulse_out;
};

} // namespace

array_stage::sptr array_stage::make(const layout& input, function work,
                                    const stage_effects& effects, const placement& where)
{
    require(static_cast<bool>(work), "the function is empty");
    return gnuradio::make_block_sptr<array_stage_impl>(input, std::move(work), effects, where);
}

} // namespace gr::gpuradar
