// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "stages/angles/fit.h"

namespace gr::gpuradar::engine {

//! The tables of an array_model.
struct angle_spec {
    int rows;          //!< of a map
    array_model model; //!< whose pointers the engine sets
    std::vector<array_element> elements;
    std::vector<direction> points;
    std::vector<phasor_pair> steering;
};

class angle_engine
{
public:
    virtual ~angle_engine() = default;
    //! Returns when it has written an answer for each query.
    virtual void run(const cube& maps, const std::vector<angle_query>& queries,
                     angle_answer* answers) = 0;
};

namespace cpu {
std::unique_ptr<angle_engine> make(host, const angle_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<angle_engine> make(const context& gpu, const angle_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
