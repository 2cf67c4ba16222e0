// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

namespace gr::gpuradar::engine {

//! A lane whose engines all come from the overloads of one back end's function \c make.
template <typename Factory>
class lane_of : public lane
{
public:
    explicit lane_of(Factory factory) : d_make(std::move(factory)) {}

    std::unique_ptr<stage> make(const convert_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const ddc_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const beam_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const compression_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const range_fft_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const mti_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const mtd_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const bank_spec& spec) final { return d_make(spec); }
    std::unique_ptr<stage> make(const shrink_spec& spec) final { return d_make(spec); }
    std::unique_ptr<detector> make(const cfar_spec& spec) final { return d_make(spec); }
    std::unique_ptr<clutter_detector> make(const clutter_map_spec& spec) final
    {
        return d_make(spec);
    }

private:
    Factory d_make;
};

} // namespace gr::gpuradar::engine
