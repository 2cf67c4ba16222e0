// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gr::gpuradar::io {

//! An open file. Errors are std::system_error with the path.
class file
{
public:
    enum class mode { read, write };

    //! A file for writing is created, or emptied.
    file(std::string path, mode use);
    file(const file&) = delete;
    file& operator=(const file&) = delete;
    ~file();

    //! Reads exactly \p bytes. Several threads may do so at once.
    void read_at(uint64_t offset, std::byte* to, size_t bytes) const;
    //! Waits a moment for a pipe. Returns false if it has neither data nor an end to give.
    bool is_ready() const;
    //! Reads what has come, up to \p bytes; 0 at the end.
    size_t read_some(std::byte* to, size_t bytes) const;

    //! Adds all of \p bytes or, if that fails, none of them.
    void append(std::string_view bytes);
    void overwrite(uint64_t offset, std::string_view bytes);

private:
    [[noreturn]] void fail(const char* doing, int error) const;

    std::string d_path;
    int d_descriptor;
    uint64_t d_size = 0;
};

} // namespace gr::gpuradar::io
