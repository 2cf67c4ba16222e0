// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/staged.h"

#include "detect/reports.h"

#include <cstring>

namespace gr::gpuradar::engine {

namespace {

class staged_detector : public detector
{
public:
    staged_detector(processor& where, const cfar_spec& spec)
        : d_processor(where), d_plain(make(cpu::host{}, spec)), d_rows(spec.input.rows),
          d_size(detections_layout(spec.input, d_rows, spec.capacity).item_size()),
          d_reports(where.allocate(d_size * (spec.slots + spec.max_cpis)))
    {
        for (int slot = 0; slot < spec.slots; ++slot)
            d_searched.push_back(where.make_marker());
    }

    void run(const cube& maps, const detector_outputs& out, const batch& cpis) override
    {
        queue_run(maps, out, cpis);
        d_processor.kernels().drain();
    }

    bool is_fused() const override { return !d_searched.empty(); }

    void begin(transform& mtd, const cube& profiles, const cube& maps, int slot,
               const batch& cpis) override
    {
        mtd.run(profiles, maps, cpis);
        cube map = maps;
        detector_outputs out;
        for (int i = 0; i < cpis.count && is_fused(); ++i) {
            out.reports = reports_at(slot + i);
            queue_run(map, out, {cpis.index(i), cpis.step, 1});
            d_processor.kernels().place(*d_searched[slot + i]);
            for (std::byte*& channel : map.channel)
                channel += d_rows * map.pitch;
        }
    }

    void finish(const cube& maps, const detector_outputs& out, int slot, const batch& cpis) override
    {
        if (!is_fused())
            return run(maps, out, cpis);
        d_searched[slot + cpis.count - 1]->wait_on_host();
        for (int i = 0; i < cpis.count; ++i)
            std::memcpy(out.reports.row<void>(0, i), reports_at(slot + i).channel[0], d_size);
        detector_outputs only_threshold = out;
        only_threshold.reports = reports_at(static_cast<int>(d_searched.size()));
        if (!out.threshold.channel.empty())
            queue_run(maps, only_threshold, cpis);
    }

private:
    cube reports_at(int slot) const { return {{d_reports.get() + slot * d_size}, d_size}; }

    void queue_run(const cube& maps, const detector_outputs& out, const batch& cpis)
    {
        d_processor.queue_on_host([=, plain = d_plain] { plain->run(maps, out, cpis); });
    }

    processor& d_processor;
    std::shared_ptr<detector> d_plain;
    int d_rows;
    size_t d_size;
    std::shared_ptr<std::byte> d_reports; //!< for each slot, and then for reports that nobody reads
    std::vector<std::unique_ptr<marker>> d_searched;
};

} // namespace

std::unique_ptr<detector> make_staged(processor& where, const cfar_spec& spec)
{
    return std::make_unique<staged_detector>(where, spec);
}

} // namespace gr::gpuradar::engine
