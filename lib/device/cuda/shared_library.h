// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <dlfcn.h>
#include <stdexcept>
#include <string>

namespace gr::gpuradar::engine::cuda {

//! A library that may be absent. It stays loaded until the process ends.
class shared_library
{
public:
    explicit shared_library(const std::string& name)
        : d_name(name), d_handle(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL))
    {
    }

    std::string why_not_loaded() const
    {
        return d_handle != nullptr ? "" : d_name + " can't be loaded";
    }

    //! Throws std::runtime_error if the library or the function is missing.
    template <typename Function>
    Function* function(const char* name) const
    {
        void* found = d_handle != nullptr ? dlsym(d_handle, name) : nullptr;
        if (found == nullptr)
            throw std::runtime_error(d_handle != nullptr ? d_name + " has no " + name
                                                         : why_not_loaded());
        return reinterpret_cast<Function*>(found);
    }

private:
    std::string d_name;
    void* d_handle;
};

} // namespace gr::gpuradar::engine::cuda
