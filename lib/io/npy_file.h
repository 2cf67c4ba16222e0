// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/file.h"

#include <fmt/ranges.h>

#include <vector>

namespace gr::gpuradar::io {

//! A NumPy array that grows along its first axis, and can be opened after every addition.
class npy_file
{
public:
    //! \param type NumPy's name, such as "<f4"
    npy_file(const std::string& path, std::string type, std::vector<int> element_shape)
        : d_file(path, file::mode::write), d_type(std::move(type)),
          d_shape(std::move(element_shape))
    {
        d_file.append(header());
    }

    void add(const void* elements, size_t bytes, uint64_t count = 1)
    {
        d_file.append({static_cast<const char*>(elements), bytes});
        d_elements += count;
        d_file.overwrite(0, header());
    }

private:
    //! Format 1.0, always of 128 bytes.
    std::string header() const
    {
        using namespace std::string_literals;
        return "\x93NUMPY\x01\x00\x76\x00"s +
               fmt::format(
                   "{:<117}\n",
                   fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {})}}",
                               d_type, d_elements, fmt::join(d_shape, ", ")));
    }

    file d_file;
    std::string d_type;
    std::vector<int> d_shape;
    uint64_t d_elements = 0;
};

} // namespace gr::gpuradar::io
