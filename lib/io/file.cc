// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <system_error>
#include <unistd.h>

namespace gr::gpuradar::io {

file::file(std::string path, mode use)
    : d_path(std::move(path)),
      // Without O_NONBLOCK, opening a named pipe would wait for its writer.
      d_descriptor(open(
          d_path.c_str(),
          O_CLOEXEC | (use == mode::read ? O_RDONLY | O_NONBLOCK : O_WRONLY | O_CREAT | O_TRUNC),
          0666))
{
    if (d_descriptor < 0)
        fail("open", errno);
}

file::~file() { close(d_descriptor); }

void file::fail(const char* doing, int error) const
{
    throw std::system_error(error, std::generic_category(),
                            std::string("can't ") + doing + " " + d_path);
}

void file::read_at(uint64_t offset, std::byte* to, size_t bytes) const
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t count =
            pread(d_descriptor, to + done, bytes - done, static_cast<off_t>(offset + done));
        if (count <= 0)
            fail("read", count < 0 ? errno : ENODATA);
        done += count;
    }
}

bool file::is_ready() const
{
    constexpr int milliseconds = 100;
    pollfd wanted{d_descriptor, POLLIN, 0};
    return poll(&wanted, 1, milliseconds) > 0;
}

size_t file::read_some(std::byte* to, size_t bytes) const
{
    const ssize_t count = read(d_descriptor, to, bytes);
    if (count < 0)
        fail("read", errno);
    return count;
}

void file::append(std::string_view bytes)
{
    for (size_t done = 0; done < bytes.size();) {
        const ssize_t count = write(d_descriptor, bytes.data() + done, bytes.size() - done);
        if (count < 0) {
            const int error = errno;
            if (ftruncate(d_descriptor, static_cast<off_t>(d_size)) == 0)
                lseek(d_descriptor, 0, SEEK_END);
            fail("write", error);
        }
        done += count;
    }
    d_size += bytes.size();
}

void file::overwrite(uint64_t offset, std::string_view bytes)
{
    if (pwrite(d_descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset)) < 0)
        fail("write", errno);
}

} // namespace gr::gpuradar::io
