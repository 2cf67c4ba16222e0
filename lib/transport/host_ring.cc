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

// Both mappings are pinned as one. CUDA refuses a copy that is only partly in pinned memory, as
// that of a neighbour's own library would be where the ring wraps.
void pinned_rings::renew(const std::vector<gr::buffer_sptr>& buffers, engine::processor& processor)
{
    std::vector<pinned> rings;
    for (const gr::buffer_sptr& buffer : buffers)
        if (const size_t bytes = mapped_bytes(*buffer); bytes > 0)
            if (std::shared_ptr<void> pin = processor.pin(buffer->base(), 2 * bytes))
                rings.push_back({buffer, std::move(pin)});
    d_rings.swap(rings);
}

} // namespace gr::gpuradar::transport
