// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/integration.h>

#include "core/checks.h"
#include "pipeline/arguments.h"
#include "pipeline/scratch_rows.h"
#include "stages/integration/spec.h"
#include "transport/stream_block.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar {

namespace {

class integration_impl : public integration, public transport::stream_block
{
public:
    integration_impl(const layout& maps, const layout& means, const placement& where)
        : gr::block("integration", transport::no_ports(), transport::no_ports()),
          stream_block(where, {maps}, {means}), d_means(means), d_sums(*processor(), means, 1),
          d_add(make_engine(*processor(), engine::add_maps_spec{maps})),
          d_take(make_engine(*processor(), engine::take_mean_spec{means})),
          d_whole(make_engine(*processor(), engine::group_means_spec{maps, means.integrated}))
    {
    }

    // The last group goes out when the input ends, whole or not.
    void forecast(int noutput_items, gr_vector_int& required) override
    {
        stream_block::forecast(noutput_items, required);
        if (d_added > 0 && has_input_ended())
            std::fill(required.begin(), required.end(), 0);
    }

private:
    bool has_input_ended() const
    {
        for (int port = 0; port < detail()->ninputs(); ++port) {
            const gr::buffer_reader_sptr input = detail()->input(port);
            const gr::thread::scoped_lock lock(*input->mutex());
            if (input->done() && input->items_available() < d_means.rows)
                return true;
        }
        return false;
    }

    void begin_run() override
    {
        stream_block::begin_run();
        if (std::exchange(d_added, 0) > 0)
            d_take->run(d_sums.rows(), d_sums.rows(), {0, 1, 1});
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        transport::stream_input& input = inputs()[0];
        engine::batch cpis = input.waiting(ninput_items, max_cpis(), checks_layout());
        const auto place = static_cast<int>(cpis.first / cpis.step % d_means.integrated);
        const uint64_t group = cpis.first - uint64_t{1} * place * cpis.step;
        if (d_added > 0 &&
            (cpis.count == 0 ? has_input_ended() : group != d_group || place < d_place)) {
            send(output_items);
        } else if (place == 0 && cpis.count >= d_means.integrated) {
            transport::stream_output& output = outputs()[0];
            const int groups =
                output.room(std::min(cpis.count / d_means.integrated, noutput_items));
            cpis.count = groups * d_means.integrated;
            d_whole->run(input.fetch(input_items, cpis.count), output.rows(output_items), cpis);
            output.carry(input.pulse());
            output.set_lacking(0);
            output.produce(output_items, {group, d_means.cpi_stride(), groups});
            input.consume(cpis.count);
        } else if (cpis.count > 0) {
            cpis.count = std::min(cpis.count, d_means.integrated - place);
            d_add->run(input.fetch(input_items, cpis.count), d_sums.rows(), cpis);
            d_group = group;
            d_added += cpis.count;
            d_place = place + cpis.count;
            outputs()[0].carry(input.pulse());
            if (d_place == d_means.integrated)
                send(output_items);
            input.consume(cpis.count);
        }
        return WORK_CALLED_PRODUCE;
    }

    void send(const gr_vector_void_star& to)
    {
        transport::stream_output& output = outputs()[0];
        d_take->run(d_sums.rows(), output.rows(to), {d_group, d_means.share.cpi_step, d_added});
        output.set_lacking(d_means.integrated - std::exchange(d_added, 0));
        output.produce(to, {d_group, d_means.cpi_stride(), 1});
    }

    layout d_means;
    scratch_rows d_sums;
    std::unique_ptr<engine::transform> d_add, d_take, d_whole;
    uint64_t d_group = 0; //!< the index of its first CPI
    int d_place = 0;      //!< in the group, of the next CPI
    int d_added = 0;
};

} // namespace

layout integration::shape(const layout& input, int cpis)
{
    require(check_map(input).share.cpi_step == input.entries(),
            "input has one CPI in {}, but must have all of one PRF: put a cpi_merger before it",
            input.share.cpi_step);
    require(input.integrated == 1, "input has {} CPIs in each map already", input.integrated);
    layout means = input.first_channels(input.searched);
    means.type = sample_type::float32;
    means.integrated = check_range("cpis", cpis, 1, limits::integrated_cpis);
    means.doppler.mtd_canceller.clear();
    return means;
}

integration::sptr integration::make(const layout& input, int cpis, const placement& where)
{
    return gnuradio::make_block_sptr<integration_impl>(input, shape(input, cpis), where);
}

} // namespace gr::gpuradar
