// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/file_source.h>

#include "core/checks.h"
#include "core/clock.h"
#include "io/lost_packets.h"
#include "io/parallel_reader.h"
#include "transport/guarded_block.h"
#include "transport/unlock_sensor.h"

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

namespace gr::gpuradar {

namespace {

//! One output's place in its extents.
struct cursor {
    std::vector<extent> extents;
    size_t index = 0;
    uint64_t items = 0;                //!< given from that extent
    std::vector<std::byte> read_ahead; //!< from a pipe
    uint64_t piped = 0;                //!< bytes taken from a pipe

    uint64_t sample() const { return extents[index].first_sample + items; }
};

class file_source_impl : public file_source, public transport::guarded_block
{
public:
    file_source_impl(const std::vector<std::vector<extent>>& streams, int item_size,
                     double sample_rate, const placement& where)
        : gr::block("file_source", transport::no_ports(), transport::no_ports()),
          guarded_block(where), d_item_size(check_range("item_size", item_size, 1, 1 << 20)),
          d_sample_rate(check_positive("sample_rate", sample_rate))
    {
        const int ports = static_cast<int>(
            check_range("the number of streams", streams.size(), 1, limits::channels));
        set_output_signature(gr::io_signature::make(ports, ports, item_size));
        for (const std::vector<extent>& extents : streams) {
            d_cursors.emplace_back().extents = extents;
            for (const extent& part : extents)
                if (d_files.try_emplace(part.path, part.path, io::file::mode::read).second &&
                    (part.size < 0 || !std::filesystem::is_regular_file(part.path)))
                    d_pipes.insert(part.path);
        }
    }

    layout output_layout() const override
    {
        return layout::pulses(d_sample_rate, d_sample_rate, 1, 1,
                              static_cast<int>(d_cursors.size()));
    }

    uint64_t progress() const override { return d_progress; }
    uint64_t bytes_left_over() const override { return d_bytes_left_over; }

    std::string first_piped() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_first_piped;
    }

    void skip_lost_packets() override
    {
        require(d_cursors.size() == 1, "there are {} streams, but a DCA1000's capture is one",
                d_cursors.size());
        set_min_noutput_items(static_cast<int>(d_sieve.emplace(d_item_size).most_held()) + 1);
    }

    std::vector<io::lost_packets::span> gaps() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_lost;
    }

private:
    void begin_run() override
    {
        d_reader.emplace(io::parallel_reader::usual_threads());
        d_next_sample.reset();
        if (d_sensor.is_unlock(*this) || !std::exchange(d_ended, false))
            return;
        d_progress = 0;
        for (cursor& place : d_cursors)
            place.index = place.items = 0;
        if (d_sieve)
            d_sieve.emplace(d_item_size);
        const std::lock_guard lock(d_mutex);
        d_lost.clear();
    }

    void end_run() override { d_reader.reset(); }

    bool is_piped(const extent& part) const { return d_pipes.count(part.path) > 0; }

    //! The items that can be read next, up to \p most. 0 at the end.
    size_t look_ahead(cursor& place, size_t most)
    {
        for (; place.index < place.extents.size(); ++place.index, place.items = 0) {
            const extent& part = place.extents[place.index];
            const size_t items = is_piped(part) ? read_pipe(place, part, most) / d_item_size
                                                : part.size / d_item_size - place.items;
            if (items > 0)
                return std::min(items, most);
            if (told_to_end())
                break;
            d_bytes_left_over += place.read_ahead.size();
            place.read_ahead.clear();
        }
        return 0;
    }

    //! Waits for at least one item, or the end. Returns the bytes that are in hand.
    size_t read_pipe(cursor& place, const extent& part, size_t most) const
    {
        constexpr size_t pipe_bytes = 1 << 16;
        const io::file& pipe = d_files.at(part.path);
        std::vector<std::byte>& bytes = place.read_ahead;
        const uint64_t end = part.size < 0 ? UINT64_MAX : part.offset + part.size;
        while (bytes.size() < d_item_size && place.piped < end && !told_to_end()) {
            if (!pipe.is_ready())
                continue;
            const size_t held = bytes.size();
            const bool in_header = place.piped < part.offset;
            const uint64_t wanted = in_header
                                        ? part.offset - place.piped
                                        : std::min<uint64_t>(most * d_item_size, end - place.piped);
            bytes.resize(held + std::min<uint64_t>(pipe_bytes, wanted));
            const size_t count = pipe.read_some(&bytes[held], bytes.size() - held);
            bytes.resize(in_header ? 0 : held + count);
            place.piped += count;
            if (count == 0)
                break;
        }
        return bytes.size();
    }

    int advance(int noutput_items, const gr_vector_int& /*ninput_items*/,
                const gr_vector_const_void_star& /*input_items*/,
                const gr_vector_void_star& output_items) override
    {
        if (d_sieve)
            return give_sifted(static_cast<std::byte*>(output_items[0]), noutput_items);
        size_t items = noutput_items;
        for (cursor& place : d_cursors)
            items = items > 0 ? look_ahead(place, items) : 0;
        if (items == 0)
            return end_stream();
        const uint64_t sample = d_cursors.front().sample();
        for (size_t port = 0; port < d_cursors.size(); ++port) {
            if (d_next_sample != sample)
                tag_time(port, 0, sample);
            read(d_cursors[port], static_cast<std::byte*>(output_items[port]), items);
        }
        d_next_sample = sample + items;
        d_progress += items;
        return static_cast<int>(items);
    }

    int end_stream()
    {
        d_ended = !told_to_end();
        return WORK_DONE;
    }

    void tag_time(size_t port, size_t item, uint64_t sample)
    {
        add_item_tag(port, nitems_written(port) + item, rx_time::key(),
                     rx_time::write(static_cast<long double>(sample) / d_sample_rate));
    }

    //! Reads on until it has items that no lost packet covers.
    int give_sifted(std::byte* to, size_t room)
    {
        cursor& place = d_cursors.front();
        size_t given = 0;
        while (given == 0 && !told_to_end()) {
            auto [first, end] = d_sieve->held();
            const size_t held = end - first;
            size_t items = look_ahead(place, room - held);
            if (held == 0 && items == 0)
                break;
            if (held == 0)
                first = place.sample();
            else if (items > 0 && place.sample() != end)
                items = 0; // what is held ends before a gap
            d_sieve->restore(to);
            if (items > 0)
                read(place, to + held * d_item_size, items);
            for (const auto& [begin, stop] : d_sieve->sift(to, first, held + items, items == 0)) {
                if (d_next_sample != begin) {
                    tag_time(0, given, begin);
                    if (d_next_sample)
                        note_loss(*d_next_sample, begin);
                }
                d_next_sample = stop;
                given += stop - begin;
            }
        }
        d_progress += given;
        return given > 0 ? static_cast<int>(given) : end_stream();
    }

    void note_loss(uint64_t first, uint64_t end)
    {
        const std::lock_guard lock(d_mutex);
        d_lost.emplace_back(first, end);
    }

    void read(cursor& place, std::byte* to, size_t items)
    {
        const extent& part = place.extents[place.index];
        const size_t bytes = items * d_item_size;
        if (!is_piped(part)) {
            d_reader->read(d_files.at(part.path), part.offset + place.items * d_item_size, to,
                           bytes);
        } else {
            std::copy_n(place.read_ahead.begin(), bytes, to);
            if (&place == &d_cursors.front())
                keep_first(to, bytes);
            place.read_ahead.erase(place.read_ahead.begin(),
                                   place.read_ahead.begin() + static_cast<ptrdiff_t>(bytes));
        }
        place.items += items;
    }

    void keep_first(const std::byte* piped, size_t bytes)
    {
        constexpr size_t most = 1 << 16;
        const std::lock_guard lock(d_mutex);
        d_first_piped.append(reinterpret_cast<const char*>(piped),
                             std::min(bytes, most - d_first_piped.size()));
    }

    size_t d_item_size;
    double d_sample_rate;
    std::map<std::string, io::file> d_files;
    std::set<std::string> d_pipes; //!< the files that are read in order, until they close
    std::vector<cursor> d_cursors;
    std::optional<io::parallel_reader> d_reader; //!< during a run
    std::optional<uint64_t> d_next_sample;
    std::optional<io::lost_packets> d_sieve;
    bool d_ended = false;
    transport::unlock_sensor d_sensor;
    std::atomic<uint64_t> d_progress{0};
    std::atomic<uint64_t> d_bytes_left_over{0};
    mutable std::mutex d_mutex;
    std::string d_first_piped;
    std::vector<io::lost_packets::span> d_lost;
};

} // namespace

file_source::sptr file_source::make(const std::vector<std::vector<extent>>& streams, int item_size,
                                    double sample_rate, const placement& where)
{
    return gnuradio::make_block_sptr<file_source_impl>(streams, item_size, sample_rate, where);
}

} // namespace gr::gpuradar
