// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport_bench.h"

#include <gnuradio/blocks/copy.h>

#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <thread>

using namespace gr::gpuradar;
using namespace gr::gpuradar::transport_bench;

namespace {

constexpr uint64_t cpis = 50;

std::vector<std::string> backends()
{
    std::vector<std::string> names{"cpu_staged"};
    if (why_not_cuda().empty())
        names.emplace_back("cuda");
    return names;
}

void check_complete(const checker& sink, uint64_t count = cpis)
{
    BOOST_TEST(sink.cpis() == count);
    BOOST_TEST(sink.wrong() == 0U);
    BOOST_TEST(take_faults().empty());
}

//! Runs an endless source through \p failing, and returns the faults that ended it, in one text.
std::string faults_of(const std::string& backend, const std::shared_ptr<relay>& failing)
{
    bench line;
    const auto sink = line.check(line.then(line.count(backend, UINT64_MAX), failing));
    line.graph->run();
    BOOST_TEST(sink->wrong() == 0U);
    std::string text;
    for (const std::string& fault : take_faults())
        text += fault + "\n";
    return text;
}

void check_says(const std::string& faults, const std::string& words)
{
    BOOST_TEST(faults.find(words) != std::string::npos, faults << " should say: " << words);
}

} // namespace

BOOST_AUTO_TEST_SUITE(transport_suite, *boost::unit_test::fixture<small_rings>())

BOOST_DATA_TEST_CASE(rings_wrap_and_the_last_cpi_arrives, backends(), backend)
{
    bench line;
    const auto sink = line.check(line.then(line.count(backend, cpis), make_relay(backend)));
    line.graph->run();
    check_complete(*sink);
}

BOOST_DATA_TEST_CASE(one_port_feeds_its_lane_another_the_cpu_and_a_stock_block, backends(), backend)
{
    bench line;
    const auto source = line.count(backend, cpis);
    const auto copy = line.then(source, gr::blocks::copy::make(stream().item_size()));
    const auto sinks = {line.check(source), line.check(line.then(source, make_relay(backend))),
                        line.check(line.then(source, make_relay(backend, 1))),
                        line.check(line.then(source, make_relay("cpu"))),
                        line.check(line.then(copy, make_relay(backend)))};
    line.graph->run();
    for (const auto& sink : sinks)
        check_complete(*sink);
}

BOOST_DATA_TEST_CASE(a_reader_with_history_sees_earlier_rows, backends(), backend)
{
    constexpr int history = 40; // more rows than the device side holds
    bench line;
    const auto source = line.count(backend, cpis);
    const auto late = line.then(source, gnuradio::make_block_sptr<looking_back>(history));
    const auto sink = line.check(line.then(source, make_relay(backend)));
    line.graph->run();
    check_complete(*sink);
    std::vector<float> expected(cpis * stream().rows);
    std::iota(expected.begin() + history - 1, expected.end(), 0.0F);
    BOOST_TEST(late->oldest == expected, boost::test_tools::per_element());
}

BOOST_DATA_TEST_CASE(a_flowgraph_starts_afresh_after_stop_and_after_unlock, backends(), backend)
{
    bench line;
    const auto source = line.count(backend, UINT64_MAX);
    const auto sink =
        line.check(line.then(line.then(source, make_relay(backend)), make_relay(backend, 1)));
    line.graph->start();
    for (int turn = 0; turn < 40; ++turn) {
        for (const uint64_t before = sink->cpis(); sink->cpis() < before + 5;)
            std::this_thread::yield();
        if (turn % 2 == 0) {
            line.graph->lock();
            line.graph->unlock();
        } else {
            line.graph->stop();
            line.graph->wait();
            line.graph->start();
        }
    }
    source->finish();
    line.graph->wait();
    check_complete(*sink, sink->cpis());
}

BOOST_AUTO_TEST_CASE(a_ring_keeps_its_place_past_32_bits_of_items)
{
    constexpr int rows = 65521;
    const auto ring = std::make_shared<transport::ring>(transport::ring_plan{rows, 2, nullptr, 0},
                                                        2 * rows, 12, 1, 1, nullptr);
    const gr::buffer_reader_sptr reader = gr::buffer_add_reader(ring, 0);
    uint32_t wrong = 0;
    for (uint32_t cpi = 0; cpi < 70000; ++cpi) {
        *static_cast<uint32_t*>(ring->write_pointer()) = cpi;
        ring->update_write_pointer(rows);
        if (cpi == 0)
            continue;
        wrong += ring->space_available() != 0 || reader->items_available() != 2 * rows ||
                 *static_cast<const uint32_t*>(reader->read_pointer()) != cpi - 1;
        reader->update_read_pointer(rows);
    }
    BOOST_TEST(wrong == 0U);
    BOOST_TEST(reader->nitems_read() > UINT32_MAX);
}

BOOST_DATA_TEST_CASE(an_exception_in_start_ends_the_flowgraph, backends(), backend)
{
    const auto failing = make_relay(backend);
    failing->at_start = [](engine::processor&) { throw std::runtime_error("no start"); };
    BOOST_TEST(faults_of(backend, failing) == failing->alias() + ": no start\n");
}

BOOST_DATA_TEST_CASE(an_exception_in_work_ends_that_run_alone, backends(), backend)
{
    bench line;
    const auto failing = make_relay(backend);
    failing->at_cpi_7 = [](engine::processor&) { throw std::runtime_error("no work"); };
    const auto sink = line.check(line.then(line.count(backend, cpis), failing));
    line.graph->run();
    BOOST_TEST(take_faults() == std::vector{failing->alias() + ": no work"});
    check_complete(*sink, 7);

    failing->at_cpi_7 = nullptr;
    line.graph->run();
    check_complete(*sink, 7 + cpis);
}

BOOST_DATA_TEST_CASE(an_allocation_that_fails_ends_the_flowgraph, backends(), backend)
{
    const auto failing = make_relay(backend);
    failing->at_start = [](engine::processor& processor) { processor.allocate(size_t{1} << 50U); };
    const std::string faults = faults_of(backend, failing);
    check_says(faults, "1073741824 MiB of");
    check_says(faults, "memory is needed");
}

BOOST_AUTO_TEST_CASE(a_cuda_error_ends_the_flowgraph,
                     *boost::unit_test::precondition([](auto) { return why_not_cuda().empty(); }))
{
    // The error spoils CUDA for the rest of its process, so the test runs itself in another.
    if (std::getenv("GPURADAR_TEST_CHILD") == nullptr) {
        const std::string command = "GPURADAR_TEST_CHILD=1 '" +
                                    std::filesystem::read_symlink("/proc/self/exe").string() +
                                    "' --run_test=transport_suite/a_cuda_error_ends_the_flowgraph";
        BOOST_TEST(std::system(command.c_str()) == 0);
        return;
    }
    const auto failing = make_relay("cuda");
    failing->at_cpi_7 = [](engine::processor& processor) {
        const engine::cube nowhere{{nullptr}, 2048};
        make_engine(processor, engine::mti_spec{stream(), {1.0}})->run(nowhere, nowhere, {0, 1, 1});
    };
    check_says(faults_of("cuda", failing), "illegal memory access");
}

BOOST_AUTO_TEST_SUITE_END()
