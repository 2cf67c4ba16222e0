// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/framer/sample_format.h"

#include "core/checks.h"

#include <array>

namespace gr::gpuradar::engine {

namespace {

sample_format named(const std::string& name)
{
    std::vector<std::string> names{"fc32", "fc64", "sc16", "sc8"};
    std::vector<sample_format> formats{
        {scalar_kind::f32}, {scalar_kind::f64}, {scalar_kind::i16}, {scalar_kind::i8}};
    constexpr std::array scalars{"f32", "f64", "i32", "i16", "i8", "u32", "u16", "u8", "i24", "o8"};
    for (const bool is_complex : {true, false}) {
        for (size_t i = 0; i < scalars.size(); ++i) {
            const std::string stem = (is_complex ? "c" : "r") + std::string(scalars.at(i));
            const bool has_order = stem.back() != '8';
            names.push_back(has_order ? stem + "_le" : stem);
            formats.push_back({static_cast<scalar_kind>(i), is_complex});
            if (has_order) {
                names.push_back(stem + "_be");
                formats.push_back({static_cast<scalar_kind>(i), is_complex, true});
            }
        }
    }
    for (const int lanes : {2, 4}) {
        for (const bool is_complex : {true, false}) {
            names.push_back(fmt::format("dca1000_{}lane{}", lanes, is_complex ? "" : "_real"));
            formats.push_back({scalar_kind::i16, is_complex, false, false, lanes});
        }
    }
    return formats[check_choice("format", name, {names.begin(), names.end()})];
}

} // namespace

sample_format sample_format::parse(const std::string& name)
{
    const size_t colon = name.find(':');
    sample_format format = named(name.substr(0, colon));
    if (colon == std::string::npos)
        return format;
    require(format.scalar == scalar_kind::i16 && !format.big_endian,
            "format is \"{}\", but only little-endian 16-bit words can have fewer bits", name);
    format.spare_bits = 2 * static_cast<int>(check_choice(
                                "the format's bits", name.substr(colon + 1), {"16", "14", "12"}));
    return format;
}

size_t sample_format::size() const
{
    return (is_complex ? 2 : 1) * with_scalar(scalar, [](auto zero) { return sizeof zero; });
}

} // namespace gr::gpuradar::engine
