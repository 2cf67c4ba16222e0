// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/framer/sample_format.h"

#include "core/checks.h"

#include <array>

namespace gr::gpuradar::engine {

sample_format sample_format::parse(const std::string& name)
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
    return formats[check_choice("format", name, {names.begin(), names.end()})];
}

size_t sample_format::size() const
{
    return (is_complex ? 2 : 1) * with_scalar(scalar, [](auto zero) { return sizeof zero; });
}

} // namespace gr::gpuradar::engine
