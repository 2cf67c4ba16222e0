// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/host_ring.h"

#include "dsp/tables.h"
#include "transport/ring.h"

#include <gnuradio/buffer_double_mapped.h>

#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace gr::gpuradar::transport {

namespace {

void check_system(bool succeeded, size_t bytes)
{
    if (!succeeded)
        throw std::system_error(errno, std::generic_category(),
                                "mapping a ring of " + std::to_string(bytes) + " bytes");
}

size_t mapped_bytes(gr::buffer& buffer)
{
    if (const auto* ours = dynamic_cast<ring*>(&buffer))
        return ours->host_bytes();
    const bool stock = dynamic_cast<gr::buffer_double_mapped*>(&buffer) != nullptr;
    return stock ? buffer.bufsize() * buffer.get_sizeof_item() : 0;
}

} // namespace

double_mapping::double_mapping(size_t bytes)
    : d_size(engine::round_up(bytes, sysconf(_SC_PAGESIZE)))
{
    void* space = mmap(nullptr, 2 * d_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check_system(space != MAP_FAILED, d_size);
    d_data = {static_cast<std::byte*>(space),
              [size = 2 * d_size](std::byte* held) { munmap(held, size); }};
    // Remapping none of a shared mapping makes a second view of its pages.
    check_system(
        mmap(space, d_size, PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED &&
            mremap(space, 0, d_size, MREMAP_MAYMOVE | MREMAP_FIXED, data() + d_size) != MAP_FAILED,
        d_size);
}

host_ring::host_ring(gr::buffer_sptr buffer, engine::processor& processor)
    : d_buffer(std::move(buffer)),
      d_base(reinterpret_cast<std::byte*>(const_cast<char*>(d_buffer->base()))),
      d_size(mapped_bytes(*d_buffer)),
      d_pin(d_size > 0 ? processor.pin(d_base, 2 * d_size) : nullptr)
{
}

// Only the first mapping is pinned, so copies are cut where the ring wraps, even inside a row.
// copy(host, first row, first byte, width, rows) queues one piece.
template <typename Copy>
void host_ring::split(const std::byte* host, size_t host_pitch, const engine::transfer& what,
                      Copy copy) const
{
    if (d_size == 0)
        return copy(const_cast<std::byte*>(host), 0, 0, what.width, what.rows);
    for (size_t row = 0; row < what.rows;) {
        const size_t offset = (host - d_base + row * host_pitch) % d_size;
        const size_t room = d_size - offset;
        if (room < what.width) {
            copy(d_base + offset, row, 0, room, 1);
            copy(d_base, row, room, what.width - room, 1);
            ++row;
        } else {
            const size_t rows = std::min((room - what.width) / host_pitch + 1, what.rows - row);
            copy(d_base + offset, row, 0, what.width, rows);
            row += rows;
        }
    }
}

void host_ring::upload(engine::queue& copies, const engine::transfer& what) const
{
    split(what.from, what.from_pitch, what,
          [&](std::byte* host, size_t row, size_t byte, size_t width, size_t rows) {
              copies.copy({what.to + row * what.to_pitch + byte, what.to_pitch, host,
                           what.from_pitch, width, rows});
          });
}

void host_ring::download(engine::queue& copies, const engine::transfer& what) const
{
    split(what.to, what.to_pitch, what,
          [&](std::byte* host, size_t row, size_t byte, size_t width, size_t rows) {
              copies.copy({host, what.to_pitch, what.from + row * what.from_pitch + byte,
                           what.from_pitch, width, rows});
          });
}

} // namespace gr::gpuradar::transport
