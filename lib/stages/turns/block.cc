// SPDX-License-Identifier: GPL-3.0-or-later
// It only copies rows, which every processor's queue can do, so it has no engine.
#include <gnuradio/gpuradar/turn_splitter.h>

#include "core/checks.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

#include <numeric>

namespace gr::gpuradar {

namespace {

std::vector<int> kept_channels(const layout& input, std::vector<int> channels)
{
    if (channels.empty()) {
        channels.resize(input.channels);
        std::iota(channels.begin(), channels.end(), 0);
    }
    for (const int channel : channels)
        check_range("an entry of channels", channel, 0, input.channels - 1);
    return channels;
}

class turn_splitter_impl : public turn_splitter, public transport::cpi_block
{
public:
    turn_splitter_impl(const layout& input, int turns, const std::vector<int>& channels,
                       const placement& where)
        : gr::block("turn_splitter", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {input}, {shape(input, turns, channels)}), d_turns(turns),
          d_channels(kept_channels(input, channels))
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        const layout& made = outputs()[0].stream();
        auto to = out[0].channel.begin();
        for (int turn = 0; turn < d_turns; ++turn)
            for (const int channel : d_channels)
                processor()->kernels().copy(
                    {*to++, out[0].pitch, in[0].row<std::byte>(channel, turn),
                     in[0].pitch * d_turns, made.item_size(), size_t{1} * made.rows * cpis.count});
    }

    int d_turns;
    std::vector<int> d_channels;
};

} // namespace

layout turn_splitter::shape(const layout& input, int turns, const std::vector<int>& channels)
{
    check_input(input, {stream_kind::pulses}, {}, "pulses");
    require(input.rows == input.pulses_per_cpi &&
                input.rows % check_range("turns", turns, 1, limits::channels) == 0,
            "pulses_per_cpi is {}, but must be whole turns of {}", input.rows, turns);
    layout output = input;
    output.channels = output.searched =
        turns * static_cast<int>(kept_channels(input, channels).size());
    output.rows = output.pulses_per_cpi = input.rows / turns;
    output.prf = input.prf / turns;
    for (round_entry& each : output.round)
        each.prf /= turns;
    output.validate();
    return output;
}

turn_splitter::sptr turn_splitter::make(const layout& input, int turns,
                                        const std::vector<int>& channels, const placement& where)
{
    return gnuradio::make_block_sptr<turn_splitter_impl>(input, turns, channels, where);
}

} // namespace gr::gpuradar
