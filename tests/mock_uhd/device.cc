// SPDX-License-Identifier: GPL-3.0-or-later
// A UHD device, "type=mock", that receives what it transmits. docs/usrp.md lists its settings.
#include "streamers.h"

#include <uhd/device.hpp>
#include <uhd/exception.hpp>
#include <uhd/property_tree.hpp>
#include <uhd/types/ranges.hpp>
#include <uhd/types/sensors.hpp>
#include <uhd/usrp/mboard_eeprom.hpp>
#include <uhd/usrp/subdev_spec.hpp>
#include <uhd/utils/static.hpp>

namespace mock {

namespace {

constexpr double b210_fastest_clock = 61.44e6; // for one channel

class device : public uhd::device
{
public:
    explicit device(const uhd::device_addr_t& settings)
        : d_radio(std::make_shared<radio>(settings)),
          d_is_b210(settings.get("model", "") == "b210"), d_boards(settings.cast("boards", 1)),
          d_has_pps(settings.cast("pps", 1) != 0),
          d_clock_error(settings.cast("clock_error", d_is_b210 ? 2e-8 : 0.0)),
          d_synthesiser_step(settings.cast("synthesiser_step", d_is_b210 ? 4.77 : 0.0)),
          d_unlocked(settings.get("unlocked", ""))
    {
        _type = USRP;
        _tree = uhd::property_tree::make();
        choose_clock(1);
        for (int board = 0; board < d_boards; ++board) {
            d_root = "/mboards/" + std::to_string(board) + "/";
            add<std::string>("name", d_is_b210 ? "B210" : "mock");
            uhd::usrp::mboard_eeprom_t eeprom;
            eeprom["serial"] = "mock";
            add("eeprom", eeprom);
            add_clock(board);
            add_channels("rx", settings.cast("channels", d_is_b210 ? 2 : 4) / d_boards, board);
            add_channels("tx", 2 / d_boards, board);
        }
    }

    uhd::rx_streamer::sptr get_rx_stream(const uhd::stream_args_t& arguments) override
    {
        check_streamers(arguments.channels.size(), d_transmitter.lock());
        auto made = std::make_shared<receiver>(d_radio, arguments, [this] { return is_aligned(); });
        d_receiver = made;
        return made;
    }

    uhd::tx_streamer::sptr get_tx_stream(const uhd::stream_args_t& arguments) override
    {
        check_streamers(arguments.channels.size(), d_receiver.lock());
        auto made = std::make_shared<transmitter>(d_radio, arguments);
        d_transmitter = made;
        return made;
    }

    bool recv_async_msg(uhd::async_metadata_t& event, double timeout) override
    {
        return d_radio->next_event(event, timeout);
    }

private:
    template <typename T>
    uhd::property<T>& add(const std::string& path, const T& value)
    {
        return _tree->create<T>(d_root + path).set(value);
    }

    template <typename Coercer>
    void add_coerced(const std::string& path, double value, Coercer coercer)
    {
        _tree->create<double>(d_root + path).set_coercer(coercer).set(value);
    }

    //! It locks once it has been asked twice, unless the settings say that it never does.
    void add_lock(const std::string& path, const std::string& name)
    {
        _tree->create<uhd::sensor_value_t>(d_root + path)
            .set_publisher([this, name, asked = 0]() mutable {
                return uhd::sensor_value_t(name, ++asked > 1 && name != d_unlocked, "locked",
                                           "unlocked");
            });
    }

    //! A B210's is the sample rate times a power of two, as fast as its \p channels allow.
    void choose_clock(size_t channels)
    {
        const double room = b210_fastest_clock / static_cast<double>(channels) / d_rate_asked;
        const double factor = std::exp2(std::floor(std::log2(std::max(room, 1.0))));
        const double usual = d_is_b210 ? d_rate_asked * (factor == 2 ? 1 : factor) : 200e6;
        d_tick_rate = usual * (1 + d_clock_error);
        d_rate = d_tick_rate / std::max(std::round(usual / d_rate_asked), 1.0);
        d_radio->set_clock(d_tick_rate, d_rate);
    }

    template <typename Streamer>
    void check_streamers(size_t channels, const Streamer& other_side)
    {
        if (!d_is_b210)
            return;
        choose_clock(channels);
        if (d_tick_rate > 1.001 * b210_fastest_clock / static_cast<double>(channels))
            throw uhd::value_error("mock: the master clock is too fast for two channels");
        if (other_side && channels + other_side->get_num_channels() == 3)
            throw uhd::runtime_error("mock: a B210 can't have 2 RX with 1 TX, or 1 RX with 2 TX");
    }

    //! Whether a second board has the first one's clock and time.
    bool is_aligned() const
    {
        const auto source = [&](int board, const std::string& of) {
            const std::string path =
                "/mboards/" + std::to_string(board) + "/" + of + "_source/value";
            return _tree->access<std::string>(path).get();
        };
        const auto both = [&](int board, const char* name) {
            return source(board, "clock") == name && source(board, "time") == name;
        };
        const auto leads = [&](int board) {
            return source(board, "clock") != "mimo" && both(1 - board, "mimo");
        };
        return d_boards == 1 || leads(0) || leads(1) ||
               (both(0, "external") && both(1, "external") && d_set_on_pps);
    }

    void add_clock(int board)
    {
        add<std::string>("clock_source/value", "internal");
        add<std::string>("time_source/value", "internal");
        add("tick_rate", 0.0).set_publisher([this] { return d_tick_rate; });
        add_lock("sensors/ref_locked", "ref" + std::to_string(board));
        add_lock("sensors/mimo_locked", "mimo" + std::to_string(board));
        add("time/cmd", uhd::time_spec_t())
            .add_coerced_subscriber(
                [this](const uhd::time_spec_t& time) { d_radio->set_command_time(time); });
        add("time/now", uhd::time_spec_t())
            .add_coerced_subscriber([this](const uhd::time_spec_t& time) {
                d_radio->set_time(time);
                d_set_on_pps = false;
            })
            .set_publisher([this] { return d_radio->now(); });
        // Whenever UHD looks for a pulse per second, one has just come.
        add("time/pps", uhd::time_spec_t())
            .add_coerced_subscriber([this](const uhd::time_spec_t& time) {
                d_radio->set_time(time);
                d_set_on_pps = true;
            })
            .set_publisher([this] { return uhd::time_spec_t(d_has_pps ? ++d_seconds : 0); });
    }

    //! By default in the steps of a UBX: a 4095th of 50 MHz.
    double synthesised(double frequency) const
    {
        const double held = std::clamp(frequency, 50e6, 6e9);
        return d_synthesiser_step > 0 ? std::round(held / d_synthesiser_step) * d_synthesiser_step
                                      : std::round(held * 4095 / 50e6) * 50e6 / 4095;
    }

    void add_channels(const std::string& side, int count, int board)
    {
        uhd::usrp::subdev_spec_t all;
        add<std::string>(side + "_codecs/A/name", "mock");
        add(side + "_codecs/A/gains", 0);
        for (int channel = 0; channel < count; ++channel) {
            const std::string name = std::to_string(channel);
            const std::string dsp = side + "_dsps/" + name + "/";
            const std::string front = "dboards/A/" + side + "_frontends/" + name + "/";
            all.emplace_back("A", name);
            add(dsp + "rate/value", d_rate)
                .add_coerced_subscriber([this](double rate) {
                    d_rate_asked = rate;
                    choose_clock(1);
                })
                .set_publisher([this] { return d_rate; });
            add(dsp + "rate/range", uhd::meta_range_t(1e3, 200e6));

            // The channels of a side share the oscillators that were tuned last.
            const bool is_rx = side == "rx";
            add_coerced(dsp + "freq/value", 0, [this, is_rx](double frequency) {
                d_radio->tune(is_rx, &tuning::digital, is_rx ? -frequency : frequency);
                return frequency;
            });
            add(dsp + "freq/range", uhd::meta_range_t(-20e6, 20e6));
            add_coerced(front + "freq/value", 1e9, [this, is_rx](double frequency) {
                d_radio->tune(is_rx, &tuning::synthesiser, synthesised(frequency));
                return synthesised(frequency);
            });
            add(front + "freq/range", uhd::meta_range_t(50e6, 6e9));
            add_lock(front + "sensors/lo_locked", side + std::to_string(board * count + channel));
            add<std::string>(front + "name", "mock");
            add(front + "bandwidth/value", 40e6);
            add(front + "use_lo_offset", false);
            add<std::string>(front + "antenna/value", side == "rx" ? "RX2" : "TX/RX");
            add(front + "antenna/options", std::vector<std::string>{"TX/RX", "RX2"});
            add(front + "gains/PGA/value", 0.0);
            add(front + "gains/PGA/range", uhd::meta_range_t(0, 30, 0.5));
        }
        add(side + "_subdev_spec", all);
    }

    std::shared_ptr<radio> d_radio;
    bool d_is_b210;
    int d_boards;
    bool d_has_pps;
    double d_clock_error, d_synthesiser_step;
    std::string d_unlocked; //!< the sensor that never locks
    std::string d_root;     //!< of the board that is being added

    double d_rate_asked = 1e6, d_rate = 0, d_tick_rate = 0;
    double d_seconds = 0;
    bool d_set_on_pps = false;
    std::weak_ptr<receiver> d_receiver;
    std::weak_ptr<transmitter> d_transmitter;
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
