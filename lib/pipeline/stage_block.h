// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "pipeline/schedule.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

//! A block that runs one engine from one stream of samples to another.
class stage_block : public transport::cpi_block
{
public:
    layout output_layout() const final { return d_stages.latest().output; }

protected:
    stage_block(const placement& where, const layout& input, const layout& output)
        : cpi_block(where, {input}, {output}), d_stages({nullptr, nullptr, output, nullptr})
    {
    }

    //! Plans the first engine. For constructors.
    template <typename Spec>
    void plan(const Spec& spec, const layout& output)
    {
        d_stages.reset(planned_for(spec, output, nullptr));
    }

    //! Plans the engine that runs from \p at_cpi on. The blocks behind are told of a \p pulse.
    template <typename Spec>
    uint64_t plan_change(const Spec& spec, const layout& output, int64_t at_cpi,
                         const transport::changed_pulse::sptr& pulse = nullptr)
    {
        return d_stages.change(at_cpi,
                               [&](const planned&) { return planned_for(spec, output, pulse); });
    }

    //! The spec of the engine that was planned last.
    template <typename Spec>
    Spec latest_spec() const
    {
        return *std::static_pointer_cast<const Spec>(d_stages.latest().spec);
    }

    int admit(const engine::batch& cpis) override { return d_stages.begin(cpis); }
    //! Queues the work of the CPIs that admit() took.
    virtual void run(engine::transform& engine, const engine::cube& in, const engine::cube& out,
                     const engine::batch& cpis)
    {
        engine.run(in, out, cpis);
    }

private:
    struct planned {
        std::shared_ptr<engine::transform> engine;
        std::shared_ptr<const void> spec;
        layout output;
        transport::changed_pulse::sptr pulse;
    };

    template <typename Spec>
    planned planned_for(const Spec& spec, const layout& output,
                        const transport::changed_pulse::sptr& pulse) const
    {
        return {make_engine(*processor(), spec), std::make_shared<Spec>(spec), output, pulse};
    }

    void process(const cubes& in, const cubes& out, const engine::batch& cpis) final
    {
        const planned& now = d_stages.current();
        run(*now.engine, in[0], out[0], cpis);
        if (now.pulse)
            outputs()[0].carry(now.pulse);
    }

    schedule<planned> d_stages;
};

//! The whole of a block \p Public that has no setters. spec(max_cpis) gives its engine's spec.
template <typename Public>
struct fixed_stage_block : Public, stage_block {
    template <typename Spec>
    fixed_stage_block(const std::string& name, const placement& where, const layout& input,
                      const layout& output, Spec spec)
        : gr::block(name, transport::no_ports(), transport::no_ports()),
          stage_block(where, input, output)
    {
        plan(spec(max_cpis()), output);
    }
};

} // namespace gr::gpuradar
