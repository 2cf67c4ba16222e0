// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/appendix.h"
#include "core/evidence.h"
#include "transport/stream_block.h"

#include <deque>

namespace gr::gpuradar {

//! In a report of targets or tracks: the look that is under way, or that it ends.
inline uint64_t look_of(const report_header& report) { return report.reserved[1]; }

//! A block that remembers reports, and so may answer one with any number of its own, and has more
//! to say when its input ends.
class look_block : public transport::stream_block
{
public:
    void forecast(int noutput_items, gr_vector_int& required) override;

protected:
    look_block(const placement& where, const layout& input, const layout& output);

    virtual void take(const report_header& report) = 0;
    virtual void input_ended() {}

    //! Queues a report that is like \p header, or several if one can't hold all of the records.
    //! Once the input has had classes, \p evidence has a row for each record.
    template <typename Record>
    void send(const report_header& header, uint64_t look, const std::vector<Record>& records,
              const std::vector<float>& evidence = {})
    {
        send(header, look, reinterpret_cast<const std::byte*>(records.data()), records.size(),
             evidence.data());
    }

    //! Appends a record's row to the evidence for send(). One that has none favours no class.
    void add_row(std::vector<float>& evidence, const std::vector<float>& row) const
    {
        for (size_t i = 0; i < d_classes; ++i)
            evidence.push_back(i < row.size() ? row[i] : 0.0F);
    }

private:
    struct queued {
        report_header header;
        std::vector<std::byte> records;
        std::vector<float> evidence;
    };

    void send(report_header header, uint64_t look, const std::byte* records, size_t count,
              const float* evidence);
    void note_classes(const report_header& report);
    appendix like() const { return {appendix_kind::evidence, d_classes, 0, d_names}; }
    bool has_input_ended() const;
    void begin_run() override;
    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) final;

    std::deque<queued> d_queue;
    size_t d_classes = 0;
    std::string d_names; //!< of the classes
    uint64_t d_sent = 0;
    bool d_has_input = false; //!< whether any report has come
    bool d_ended = false;
};

} // namespace gr::gpuradar
