// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/doppler/spec.h"
#include "transport/stream_block.h"

#include <gnuradio/gpuradar/faults.h>

#include <gnuradio/buffer_reader.h>
#include <gnuradio/sync_block.h>
#include <gnuradio/top_block.h>

#include <cstdlib>
#include <functional>
#include <numeric>

// Blocks that only move samples, each of which says where in the stream it belongs.
namespace gr::gpuradar::transport_bench {

using transport::no_ports;

//! Neither a row nor a CPI is a whole number of pages, or of a device's 128 bytes.
inline layout stream() { return layout::pulses(1e6, 100, 5, 131); }

//! Each sample is (row of the stream, cell).
inline std::vector<gr_complex> samples_of(uint64_t cpi)
{
    const layout shape = stream();
    std::vector<gr_complex> samples;
    for (int row = 0; row < shape.rows; ++row)
        for (int cell = 0; cell < shape.cells; ++cell)
            samples.emplace_back(cpi * shape.rows + row, cell);
    return samples;
}

//! Rings of two CPIs, which wrap all the time. A call then has one CPI.
struct small_rings {
    small_rings() { setenv("GR_CONF_GPURADAR_RING_BYTES", "1", 1); }
    ~small_rings() { unsetenv("GR_CONF_GPURADAR_RING_BYTES"); }
};

class counter : public transport::cpi_block
{
public:
    counter(const placement& where, uint64_t cpis)
        : gr::block("counter", no_ports(), no_ports()), cpi_block(where, {}, {stream()}),
          d_end(cpis)
    {
    }

private:
    int admit(const engine::batch& cpis) override { return cpis.first < d_end ? 1 : 0; }

    void process(const cubes& /*in*/, const cubes& out, const engine::batch& cpis) override
    {
        const std::vector<gr_complex> samples = samples_of(cpis.first);
        const size_t width = stream().item_size();
        processor()->kernels().copy({out[0].channel[0], out[0].pitch,
                                     reinterpret_cast<const std::byte*>(samples.data()), width,
                                     width, static_cast<size_t>(stream().rows)});
        processor()->kernels().drain();
    }

    uint64_t d_end;
};

//! Passes CPIs on, after doing any mischief that it is given.
class relay : public transport::cpi_block
{
public:
    explicit relay(const placement& where)
        : gr::block("relay", no_ports(), no_ports()), cpi_block(where, {stream()}, {stream()}),
          d_engine(make_engine(*processor(), engine::mti_spec{stream(), {1.0}}))
    {
    }

    std::function<void(engine::processor&)> at_start, at_cpi_7;

private:
    void begin_run() override
    {
        if (at_start)
            at_start(*processor());
        cpi_block::begin_run();
    }

    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        if (at_cpi_7 && cpis.first == 7)
            at_cpi_7(*processor());
        d_engine->run(in[0], out[0], cpis);
    }

    std::unique_ptr<engine::transform> d_engine;
};

inline std::shared_ptr<relay> make_relay(const std::string& backend, int lane = 0)
{
    return gnuradio::make_block_sptr<relay>(placement{backend, 0, lane});
}

//! Counts the CPIs that it is given, and those that are out of turn or aren't what their tag says.
class checker : public transport::cpi_block
{
public:
    checker() : gr::block("checker", no_ports(), no_ports()), cpi_block({"cpu"}, {stream()}, {}) {}

    uint64_t cpis() const { return d_cpis; }
    uint64_t wrong() const { return d_wrong; }

private:
    void begin_run() override
    {
        cpi_block::begin_run();
        d_due = 0;
    }

    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        const std::vector<gr_complex> due = samples_of(d_due);
        if (cpis.first != d_due++ ||
            !std::equal(due.begin(), due.end(), in[0].row<gr_complex>(0, 0)))
            ++d_wrong;
        ++d_cpis;
    }

    uint64_t d_due = 0;
    std::atomic<uint64_t> d_cpis{0}, d_wrong{0};
};

//! A stock kind of sink, which notes the number of the oldest row that it can see.
struct looking_back : gr::sync_block {
    explicit looking_back(int history)
        : gr::sync_block("looking_back", gr::io_signature::make(1, 1, stream().item_size()),
                         no_ports())
    {
        set_history(history);
    }

    int work(int items, gr_vector_const_void_star& in, gr_vector_void_star& /*out*/) override
    {
        for (size_t row = 0; row < static_cast<size_t>(items); ++row)
            oldest.push_back(static_cast<const gr_complex*>(in[0])[row * stream().cells].real());
        return items;
    }

    std::vector<float> oldest;
};

struct bench {
    static std::shared_ptr<counter> count(const std::string& backend, uint64_t cpis)
    {
        return gnuradio::make_block_sptr<counter>(placement{backend}, cpis);
    }

    template <typename Block>
    Block then(const gr::basic_block_sptr& upstream, Block block)
    {
        graph->connect(upstream, 0, block, 0);
        return block;
    }

    std::shared_ptr<checker> check(const gr::basic_block_sptr& upstream)
    {
        return then(upstream, gnuradio::make_block_sptr<checker>());
    }

    gr::top_block_sptr graph = gr::make_top_block("transport");
};

} // namespace gr::gpuradar::transport_bench
