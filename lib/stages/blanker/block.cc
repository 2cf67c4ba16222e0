// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/blanker.h>

#include "core/real_samples.h"
#include "pipeline/arguments.h"
#include "pipeline/stage_block.h"
#include "stages/blanker/spec.h"

namespace gr::gpuradar {

namespace {

class blanker_impl : public blanker, public stage_block
{
public:
    blanker_impl(const layout& pulses, double threshold_db, const placement& where)
        : gr::block("blanker", transport::no_ports(), transport::no_ports()),
          stage_block(where, pulses, pulses)
    {
        plan(engine::blanker_spec{{pulses.channels, pulses.rows, pulses.cells,
                                   is_real(pulses) ? 1 : 2},
                                  static_cast<float>(std::pow(10.0, threshold_db / 10)),
                                  max_cpis(),
                                  d_tally},
             pulses);
    }

    blanker_totals totals() const override { return {*d_tally->samples, *d_tally->blanked}; }
    void count_from(uint64_t cpi) override { d_tally->first_cpi = cpi; }

private:
    std::shared_ptr<engine::blanker_tally> d_tally = std::make_shared<engine::blanker_tally>();
};

} // namespace

layout blanker::shape(const layout& input, double threshold_db)
{
    constexpr int least_rows = engine::blanking::tiling::least_rows;
    check_input(input, {stream_kind::pulses}, {sample_type::complex64, sample_type::float32},
                "pulses of complex64 or float32 samples");
    check_range("threshold_db", threshold_db, 3, 100);
    require(input.rows >= least_rows,
            "a CPI has {} pulses, but the blanker needs {} or more to tell what repeats",
            input.rows, least_rows);
    require(input.share.whole_cells == 0,
            "input is a share of the range, but the blanker judges and counts whole windows: split "
            "by CPI instead");
    return input;
}

blanker::sptr blanker::make(const layout& input, double threshold_db, const placement& where)
{
    return gnuradio::make_block_sptr<blanker_impl>(shape(input, threshold_db), threshold_db, where);
}

} // namespace gr::gpuradar
