// SPDX-License-Identifier: GPL-3.0-or-later
// A UHD device, "type=mock", that receives what it transmits. docs/usrp.md lists its settings.
#include "radio.h"

#include <uhd/device.hpp>
#include <uhd/property_tree.hpp>
#include <uhd/types/ranges.hpp>
#include <uhd/usrp/subdev_spec.hpp>
#include <uhd/utils/static.hpp>

#include <algorithm>
#include <iostream>

namespace uhd::rfnoc {
struct action_info;
}

namespace mock {

namespace {

constexpr double master_clock = 200e6;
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
    receiver(std::shared_ptr<radio> owner, const uhd::stream_args_t& arguments)
        : streamer(std::move(owner), arguments)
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
};

class transmitter : public uhd::tx_streamer, streamer
{
public:
    transmitter(std::shared_ptr<radio> owner, const uhd::stream_args_t& arguments)
        : streamer(std::move(owner), arguments)
    {
        std::cerr << "mock: the transmitter is on\n";
    }

    size_t get_num_channels() const override { return 1; }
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
            samples[i] = load(from[0], i);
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

class device : public uhd::device
{
public:
    explicit device(const uhd::device_addr_t& settings) : d_radio(std::make_shared<radio>(settings))
    {
        _type = USRP;
        _tree = uhd::property_tree::make();
        add<std::string>("name", "mock");
        add<std::string>("clock_source/value", "internal");
        add<std::string>("time_source/value", "internal");
        add("tick_rate", master_clock);
        add_clock();
        add_channels("rx", settings.cast("channels", 4));
        add_channels("tx", 1);
        on_change("rx_dsps/0/rate/value", &radio::set_rate);
        on_change("dboards/A/rx_frontends/0/freq/value", &radio::tune_receiver);
        on_change("dboards/A/tx_frontends/0/freq/value", &radio::tune_transmitter);
    }

    uhd::rx_streamer::sptr get_rx_stream(const uhd::stream_args_t& arguments) override
    {
        return std::make_shared<receiver>(d_radio, arguments);
    }

    uhd::tx_streamer::sptr get_tx_stream(const uhd::stream_args_t& arguments) override
    {
        return std::make_shared<transmitter>(d_radio, arguments);
    }

    bool recv_async_msg(uhd::async_metadata_t& event, double timeout) override
    {
        return d_radio->next_event(event, timeout);
    }

private:
    template <typename T>
    uhd::property<T>& add(const std::string& path, const T& value)
    {
        return _tree->create<T>("/mboards/0/" + path).set(value);
    }

    template <typename Coercer>
    void add_coerced(const std::string& path, double value, Coercer coercer)
    {
        _tree->create<double>("/mboards/0/" + path).set_coercer(coercer).set(value);
    }

    void on_change(const std::string& path, void (radio::*setter)(double))
    {
        _tree->access<double>("/mboards/0/" + path).add_coerced_subscriber([=](double value) {
            (d_radio.get()->*setter)(value);
        });
    }

    void add_clock()
    {
        const auto set_time = [this](const uhd::time_spec_t& time) { d_radio->set_time(time); };
        add("time/cmd", uhd::time_spec_t());
        add("time/now", uhd::time_spec_t()).add_coerced_subscriber(set_time).set_publisher([this] {
            return d_radio->now();
        });
        // Whenever UHD looks for a pulse per second, one has just come.
        add("time/pps", uhd::time_spec_t()).add_coerced_subscriber(set_time).set_publisher([this] {
            return uhd::time_spec_t(++d_seconds);
        });
    }

    void add_channels(const std::string& side, int count)
    {
        uhd::usrp::subdev_spec_t all;
        add<std::string>(side + "_codecs/A/name", "mock");
        add(side + "_codecs/A/gains", 0);
        for (int channel = 0; channel < count; ++channel) {
            const std::string name = std::to_string(channel);
            const std::string dsp = side + "_dsps/" + name + "/";
            const std::string front = "dboards/A/" + side + "_frontends/" + name + "/";
            all.emplace_back("A", name);
            add_coerced(dsp + "rate/value", 1e6, [](double rate) {
                return master_clock / std::max(std::round(master_clock / rate), 1.0);
            });
            add(dsp + "rate/range", uhd::meta_range_t(1e3, master_clock));
            add_coerced(dsp + "freq/value", 0, [](double) { return 0.0; });
            add(dsp + "freq/range", uhd::meta_range_t(0.0, 0.0));
            add_coerced(front + "freq/value", 1e9,
                        [](double frequency) { return std::clamp(frequency, 50e6, 6e9); });
            add(front + "freq/range", uhd::meta_range_t(50e6, 6e9));
            add(front + "bandwidth/value", master_clock);
            add(front + "use_lo_offset", false);
            add<std::string>(front + "antenna/value", side == "rx" ? "RX2" : "TX/RX");
            add(front + "antenna/options", std::vector<std::string>{"TX/RX", "RX2"});
            add(front + "gains/PGA/value", 0.0);
            add(front + "gains/PGA/range", uhd::meta_range_t(0, 30, 0.5));
        }
        add(side + "_subdev_spec", all);
    }

    std::shared_ptr<radio> d_radio;
    double d_seconds = 0;
};

} // namespace

UHD_STATIC_BLOCK(register_mock)
{
    uhd::device::register_device(
        [](const uhd::device_addr_t& hint) {
            return hint.get("type", "") == "mock" ? uhd::device_addrs_t{hint}
                                                  : uhd::device_addrs_t{};
        },
        [](const uhd::device_addr_t& settings) { return std::make_shared<device>(settings); },
        uhd::device::USRP);
}

} // namespace mock
