// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/faults.h>

#include <gnuradio/hier_block2.h>

#include <mutex>
#include <set>
#include <sstream>
#include <utility>

namespace gr::gpuradar {

namespace {

using block_ids = std::set<long>;

struct fault {
    long block;
    std::string message;
};

struct fault_record {
    std::mutex mutex;
    std::vector<fault> faults;
    block_ids reserved;
};

fault_record& record()
{
    static fault_record instance;
    return instance;
}

//! GNU Radio doesn't install the header of a flattened flowgraph, but lists its blocks as DOT.
block_ids blocks_of(const gr::hier_block2_sptr& graph)
{
    block_ids blocks;
    std::istringstream lines(gr::dot_graph(graph));
    for (std::string line; std::getline(lines, line);)
        if (long id = 0; std::istringstream(line) >> id)
            blocks.insert(id);
    return blocks;
}

} // namespace

void record_fault(const gr::basic_block& block, const std::string& message)
{
    const std::lock_guard lock(record().mutex);
    record().faults.push_back({block.unique_id(), block.alias() + ": " + message});
}

void reserve_faults(const gr::hier_block2_sptr& graph)
{
    const block_ids blocks = blocks_of(graph);
    const std::lock_guard lock(record().mutex);
    record().reserved.insert(blocks.begin(), blocks.end());
}

std::vector<std::string> take_faults(const gr::hier_block2_sptr& graph)
{
    const block_ids blocks = graph ? blocks_of(graph) : block_ids{};
    const std::lock_guard lock(record().mutex);
    std::vector<std::string> taken;
    for (fault& each : std::exchange(record().faults, {})) {
        if (graph ? blocks.count(each.block) > 0 : record().reserved.count(each.block) == 0)
            taken.push_back(std::move(each.message));
        else
            record().faults.push_back(std::move(each));
    }
    for (const long block : blocks)
        record().reserved.erase(block);
    return taken;
}

} // namespace gr::gpuradar
