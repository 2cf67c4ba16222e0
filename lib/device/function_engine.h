// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <memory>

namespace gr::gpuradar::engine {

//! A stage that calls \p body, for those with nothing to keep but what a lambda captures.
template <typename Body>
std::unique_ptr<transform> function_engine(Body body)
{
    struct wrapper : transform {
        explicit wrapper(Body wrapped) : body(std::move(wrapped)) {}
        void run(const cube& in, const cube& out, const batch& cpis) override
        {
            body(in, out, cpis);
        }
        Body body;
    };
    return std::make_unique<wrapper>(std::move(body));
}

} // namespace gr::gpuradar::engine
