// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/unlock_sensor.h"
#include "transport/upstream.h"

#include <optional>

namespace gr::gpuradar {

/*!
 * Where a block's sample streams are in time, counted in samples from the time origin.
 *
 * It follows each input's rx_time tags, and passes over the samples that another input lacks. A
 * source without tags, such as a stock file source, is followed across stop() and lock() by
 * counting what they discarded. Its rewinding is told by the stream's first samples coming again.
 */
class sample_position
{
public:
    struct reading {
        int items = 0;        //!< that can be taken from every input; if 0, ask again
        int64_t position = 0; //!< of the first of them
        bool first = false;   //!< of this run
        bool starts_over = false;
    };

    //! \p period is the samples from one pulse to the next.
    sample_position(gr::block& block, double sample_rate, int ports, size_t item_size,
                    int64_t period);

    void set_origin(long double seconds) { d_origin = seconds; }
    //! Makes the next run start over if its first sample has no time.
    void start_over() { d_told_to_start_over = true; }

    void begin_run();
    //! Returns whether stop() or lock() cut the run short.
    bool end_run();
    //! Counts what the buffers hold. For check_topology(): all threads have ended by then, and the
    //! buffers aren't emptied yet.
    void settle();

    //! The items that read() needs on input 0.
    int items_needed() const { return d_needed; }
    //! Without \p all_ports, only the tags of input 0 count.
    reading read(const gr_vector_int& items, const gr_vector_const_void_star& pointers,
                 bool all_ports);
    //! Call with the items taken from every input, which start at \p first on input 0.
    void consume(int items, const void* first);

    //! Between runs: how far the source had come.
    int64_t given() const;

private:
    struct port {
        int64_t position = 0;
        bool has_time = false; //!< whether a tag has placed it in this run
        double discarded = 0;  //!< since position
        long source = 0;
    };

    std::optional<int64_t> time_said(int index, int& items);
    bool may_carry_on() const;
    bool resume_untimed(reading& next, const void* first);
    bool bring_in_step(reading& next);
    void remember(const void* first, int items);

    gr::block& d_block;
    double d_sample_rate;
    size_t d_item_size;
    size_t d_opening_bytes;
    std::optional<long double> d_origin;
    std::vector<port> d_ports;
    std::vector<gr::tag_t> d_tags;
    int64_t d_position = 0; //!< after the last sample that was taken
    bool d_placed = false;  //!< whether this run knows where its inputs are
    bool d_first = true, d_starts_over = false, d_has_warned = false;
    int d_needed = 1;

    std::vector<std::byte> d_opening;        //!< the first samples of input 0
    bool d_in_opening = true;                //!< whether the next samples continue those
    std::vector<transport::upstream> d_ways; //!< from a run that was cut short, until settle()
    std::vector<double> d_histories;         //!< of those ways
    transport::unlock_sensor d_sensor;
    bool d_cut_short = false, d_countable = true, d_source_ended = false, d_unlocked = false;
    bool d_told_to_start_over = false;
};

} // namespace gr::gpuradar
