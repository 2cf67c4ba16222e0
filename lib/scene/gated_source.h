// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/guarded_block.h"
#include "transport/unlock_sensor.h"

namespace gr::gpuradar {

//! A source of receive windows, back to back, as a sample stream for each channel. It carries on
//! where it was when the flowgraph restarts, unless it had come to its end before start().
class gated_source : public transport::guarded_block
{
public:
    layout output_layout() const final { return d_pulses; }

protected:
    //! \p cpis is 0 for no end. If \p paced, samples come no sooner than a radar's would.
    gated_source(const placement& where, const layout& pulses, uint64_t cpis, bool paced);

    //! Writes \p count samples of \p cpi, from its sample \p first, to each channel. They
    //! are part of that CPI, or else whole CPIs: up to most_cpis().
    virtual void fill(uint64_t cpi, size_t first, size_t count, const gr_vector_void_star& to) = 0;
    //! One unless calls cost much, so that the next block can start on it.
    virtual int most_cpis() const { return 1; }

    void begin_run() override;

    //! The samples before \p cpi, on each channel.
    uint64_t first_sample(uint64_t cpi) const
    {
        const size_t entries = d_starts.size() - 1;
        return cpi / entries * d_starts.back() + d_starts[cpi % entries];
    }
    size_t cpi_samples(uint64_t cpi) const { return first_sample(cpi + 1) - first_sample(cpi); }
    //! The CPI that has \p sample.
    uint64_t cpi_of(uint64_t sample) const;
    //! The layout of the CPIs with the longest windows.
    layout longest() const;

private:
    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) final;
    uint64_t next_pulse() const;
    double time_of(uint64_t pulse) const;
    size_t wait_until_due();

    layout d_pulses;
    std::vector<uint64_t> d_starts{0}; //!< the first samples of the first round's CPIs, and its end
    uint64_t d_end = UINT64_MAX;       //!< in samples
    bool d_paced;
    uint64_t d_position = 0;
    transport::unlock_sensor d_sensor;
    double d_time_zero = 0.0; //!< on the monotonic clock
};

} // namespace gr::gpuradar
