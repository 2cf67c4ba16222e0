// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/adaptive.h>

#include "core/checks.h"
#include "pipeline/arguments.h"
#include "stages/adaptive/plan.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

engine::mix_spec mixing(const std::vector<layout>& inputs)
{
    require(inputs.size() == 2,
            "inputs has {} layouts, but must have the elements' and the weights'", inputs.size());
    const layout& elements =
        check_input(inputs[0], {}, {sample_type::complex64}, "complex elements");
    const layout& weights = check_input(inputs[1], {elements.kind}, {sample_type::complex64},
                                        "weights, from adaptive_weights");
    const engine::snapshots where =
        engine::snapshots_of(elements, std::max(weights.cells / elements.channels, 1));
    require(weights.cells == where.size() && weights.rows == where.problems,
            "the weights are {}, which weren't found from {}", weights.describe(),
            elements.describe());
    return {elements, where, weights.channels};
}

class beam_mixer_impl : public beam_mixer, public transport::cpi_block
{
public:
    beam_mixer_impl(const std::vector<layout>& inputs, const placement& where)
        : gr::block("beam_mixer", transport::no_ports(), transport::no_ports()),
          cpi_block(where, inputs, {shape(inputs)}),
          d_engine(make_engine(*processor(), mixing(inputs)))
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        if (processor()->enter_gpu() != nullptr)
            return d_engine->run(in[0], in[1], out[0], cpis.count);
        processor()->queue_on_host([engine = d_engine, in, out, count = cpis.count] {
            engine->run(in[0], in[1], out[0], count);
        });
    }

    std::shared_ptr<engine::mixer> d_engine;
};

} // namespace

layout beam_mixer::shape(const std::vector<layout>& inputs)
{
    const layout elements = mixing(inputs).input;
    layout output = inputs[1];
    output.rows = elements.rows;
    output.cells = elements.cells;
    if (output.kind == stream_kind::map)
        output.type = sample_type::float32;
    return output;
}

beam_mixer::sptr beam_mixer::make(const std::vector<layout>& inputs, const placement& where)
{
    return gnuradio::make_block_sptr<beam_mixer_impl>(inputs, where);
}

} // namespace gr::gpuradar
