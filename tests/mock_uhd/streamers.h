// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radio.h"

#include <uhd/stream.hpp>

#include <algorithm>
#include <functional>
#include <iostream>

namespace uhd::rfnoc {
struct action_info;
}

namespace mock {

constexpr float full_scale = 32767;
using sample16 = std::complex<int16_t>;

class streamer
{
protected:
    streamer(std::shared_ptr<radio> owner, const uhd::stream_args_t& arguments)
        : d_radio(std::move(owner)), d_channels(arguments.channels),
          d_is_int16(arguments.cpu_format == "sc16")
    {
    }

    std::shared_ptr<radio> d_radio;
    std::vector<size_t> d_channels;
    bool d_is_int16;
};

class receiver : public uhd::rx_streamer, streamer
{
public:
    //! Without \p aligned, its channels are on boards whose clocks disagree.
    receiver(std::shared_ptr<radio> owner, const uhd::stream_args_t& arguments,
             std::function<bool()> aligned)
        : streamer(std::move(owner), arguments), d_aligned(std::move(aligned))
    {
    }

    size_t get_num_channels() const override { return d_channels.size(); }
    size_t get_max_num_samps() const override { return radio::packet; }
    void issue_stream_cmd(const uhd::stream_cmd_t& order) override { d_radio->command(order); }
    // Later versions of UHD than 4.3 need this one too.
    void post_input_action(const std::shared_ptr<uhd::rfnoc::action_info>&, size_t) {}

    size_t recv(const buffs_type& to, size_t most, uhd::rx_metadata_t& facts, double timeout,
                bool /*one_packet*/) override
    {
        const auto heard = d_radio->receive(most, d_channels, facts, timeout);
        if (!heard.empty() && !d_aligned()) {
            facts.error_code = uhd::rx_metadata_t::ERROR_CODE_TIMEOUT;
            return 0;
        }
        for (size_t port = 0; port < heard.size(); ++port)
            for (size_t i = 0; i < heard[port].size(); ++i)
                store(heard[port][i], to[port], i);
        return heard.empty() ? 0 : heard[0].size();
    }

private:
    void store(sample value, void* to, size_t index) const
    {
        const sample held(std::clamp(value.real(), -1.0F, 1.0F),
                          std::clamp(value.imag(), -1.0F, 1.0F));
        const auto rounded = [](float part) { return int16_t(std::lround(part * full_scale)); };
        if (d_is_int16)
            static_cast<sample16*>(to)[index] = {rounded(held.real()), rounded(held.imag())};
        else
            static_cast<sample*>(to)[index] = held;
    }

    std::function<bool()> d_aligned;
};

class transmitter : public uhd::tx_streamer, streamer
{
public:
    transmitter(std::shared_ptr<radio> owner, const uhd::stream_args_t& arguments)
        : streamer(std::move(owner), arguments)
    {
        std::cerr << "mock: the transmitter is on\n";
        d_radio->open_transmitter(d_channels.size());
    }

    size_t get_num_channels() const override { return d_channels.size(); }
    size_t get_max_num_samps() const override { return radio::packet; }
    // Later versions of UHD than 4.3 need this one too.
    void post_output_action(const std::shared_ptr<uhd::rfnoc::action_info>&, size_t) {}

    bool recv_async_msg(uhd::async_metadata_t& event, double timeout) override
    {
        return d_radio->next_event(event, timeout);
    }

    size_t send(const buffs_type& from, size_t count, const uhd::tx_metadata_t& facts,
                double timeout) override
    {
        std::vector<sample> samples(count);
        for (size_t i = 0; i < count; ++i)
            for (size_t port = 0; port < d_channels.size(); ++port) // all reach the one air
                samples[i] += load(from[port], i);
        return d_radio->send(samples, facts, timeout) ? count : 0;
    }

private:
    sample load(const void* from, size_t index) const
    {
        if (!d_is_int16)
            return static_cast<const sample*>(from)[index];
        const sample16 value = static_cast<const sample16*>(from)[index];
        return sample(value.real(), value.imag()) / full_scale;
    }
};

} // namespace mock
