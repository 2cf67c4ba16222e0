// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/stream_ddc.h>

#include "core/checks.h"
#include "dsp/tables.h"
#include "stages/ddc/plan.h"
#include "stages/ddc/spec.h"
#include "transport/guarded_block.h"
#include "transport/host_ring.h"
#include "transport/slab.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar {

namespace {

// The engine sees the stream as rows that overlap by the filter's length.
class stream_ddc_impl : public stream_ddc, public transport::guarded_block
{
public:
    stream_ddc_impl(ddc_plan plan, const placement& where)
        : gr::block("stream_ddc", transport::no_ports(), transport::no_ports()),
          guarded_block(where), d_input(plan.down.input), d_decimation(plan.down.decimation),
          d_half(static_cast<int>(plan.down.taps.size() / 2)),
          d_row_outputs(std::clamp(65536 / d_decimation, 1, 1024)),
          d_most(d_row_outputs * std::max((1 << 20) / (d_row_outputs * d_decimation), 1)),
          d_in(processor(), d_input.channels, 1,
               engine::round_up((d_most * d_decimation + 2 * d_half) * size(), 128), 1),
          d_out(processor(), d_input.channels, 1, d_most * sizeof(gr_complex), 1),
          d_zeros(processor()->allocate((2 * d_half + d_decimation) * size()))
    {
        const int ports = d_input.channels;
        set_input_signature(gr::io_signature::make(ports, ports, static_cast<int>(size())));
        set_output_signature(gr::io_signature::make(ports, ports, sizeof(gr_complex)));
        set_history(d_half + 1);
        set_min_output_buffer(2L * d_most);
        set_tag_propagation_policy(TPP_ONE_TO_ONE);

        engine::ddc_spec& spec = plan.down;
        spec.input.cells = d_row_outputs * d_decimation + 2 * d_half;
        spec.output_cells = d_row_outputs;
        spec.lead = d_half;
        spec.mixer.per_pulse = spec.mixer.per_sample * d_decimation;
        spec.mixer.offset = 0 - spec.mixer.per_sample * d_half;
        if (plan.back)
            plan.back->per_pulse = plan.back->per_sample;
        d_engine = plan.make(*processor());
        d_rows_in.pitch = size() * d_row_outputs * d_decimation;
        d_rows_out.pitch = sizeof(gr_complex) * d_row_outputs;
        for (int port = 0; port < ports; ++port) {
            d_rows_in.channel.push_back(d_in.slot(port, 0));
            d_rows_out.channel.push_back(d_out.slot(port, 0));
        }
    }

    layout output_layout() const override
    {
        const double rate = d_input.sample_rate / d_decimation;
        return layout::pulses(rate, rate, 1, 1, d_input.channels);
    }

    bool check_topology(int /*ninputs*/, int /*noutputs*/) override
    {
        request_input_room(d_most * d_decimation + d_half);
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        std::fill(required.begin(), required.end(), d_half + (at_end(0) ? 1 : look_ahead()));
    }

private:
    size_t size() const { return d_input.sample_size(); }
    int look_ahead() const { return std::max(d_half + 1, d_decimation); }

    //! Whether every input has ended, with no more than \p items waiting if that isn't 0.
    bool at_end(int items) const
    {
        for (int port = 0; port < d_input.channels; ++port) {
            const gr::buffer_reader_sptr input = detail()->input(port);
            const gr::thread::scoped_lock lock(*input->mutex());
            if (!input->done() || (items > 0 && port == 0 && input->items_available() > items))
                return false;
        }
        return true;
    }

    void begin_run() override
    {
        set_relative_rate(1, d_decimation);
        std::vector<gr::buffer_sptr> rings;
        for (int port = 0; port < d_input.channels; ++port)
            rings.insert(rings.end(), {detail()->input(port)->buffer(), detail()->output(port)});
        d_pinned.renew(rings, *processor());
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        const int fresh = *std::min_element(ninput_items.begin(), ninput_items.end()) - d_half;
        // At the end, zeros stand in for the samples that the filter would look ahead to.
        const int reach = fresh - (at_end(ninput_items[0]) ? 1 : look_ahead());
        if (reach < 0)
            return 0;
        const int outputs = std::min({reach / d_decimation + 1, noutput_items, d_most});
        const size_t wanted = size() * (outputs * d_decimation + 2 * d_half);
        const size_t given = std::min(wanted, size() * (fresh + d_half));
        const size_t made = outputs * sizeof(gr_complex);

        engine::queue& queue = processor()->kernels();
        for (int port = 0; port < d_input.channels; ++port) {
            std::byte* staged = d_rows_in.channel[port];
            queue.copy(
                {staged, given, static_cast<const std::byte*>(input_items[port]), given, given, 1});
            queue.copy({staged + given, wanted, d_zeros.get(), wanted, wanted - given, 1});
        }
        d_engine->run(d_rows_in, d_rows_out,
                      {nitems_written(0), d_row_outputs, engine::parts_of(outputs, d_row_outputs)});
        for (int port = 0; port < d_input.channels; ++port)
            queue.copy({static_cast<std::byte*>(output_items[port]), made, d_rows_out.channel[port],
                        made, made, 1});
        queue.drain();
        consume_each(std::min(outputs * d_decimation, fresh));
        return outputs;
    }

    layout d_input;
    int d_decimation;
    int d_half; //!< of the filter
    int d_row_outputs;
    int d_most; //!< outputs in one call
    transport::slab d_in, d_out;
    std::shared_ptr<std::byte> d_zeros;
    std::unique_ptr<engine::transform> d_engine;
    engine::cube d_rows_in, d_rows_out;
    transport::pinned_rings d_pinned;
};

} // namespace

stream_ddc::sptr stream_ddc::make(double sample_rate, double if_frequency, int decimation,
                                  const std::string& type, double bandwidth, const real_taps& taps,
                                  int channels, const placement& where, const std::string& sweep)
{
    const layout input = layout::pulses(sample_rate, sample_rate, 1, 1, channels, 0, 0, type);
    return gnuradio::make_block_sptr<stream_ddc_impl>(
        ddc_plan(input, if_frequency, decimation,
                 ddc_filter(input, if_frequency, decimation, bandwidth, taps, sweep)),
        where);
}

} // namespace gr::gpuradar
