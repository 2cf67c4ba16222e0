// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! The start of a packet, little-endian. Each channel's rows follow, then zeros to a whole page.
struct packet_header {
    static constexpr uint32_t our_magic = 0x49504347; //!< "GCPI"
    static constexpr uint16_t our_version = 1;

    uint32_t magic = our_magic;
    uint16_t version = our_version;
    uint8_t type = 0; //!< a sample_type
    uint8_t gated = 0;
    uint32_t channels = 0;
    uint32_t rows = 0;
    uint32_t cells = 0;
    uint32_t reserved = 0;
    uint64_t layout_hash = 0;
    uint64_t sequence = 0; //!< counts a run's packets, so that loss is told from a dropped CPI
    uint64_t cpi = 0;
    double time_s = 0.0; //!< of the CPI's first transmission
    uint64_t spare = 0;
};
static_assert(sizeof(packet_header) == 64);

//! The bytes in a packet of one CPI: the vector length for the blocks that carry it.
GPURADAR_API int packet_size(const layout& stream);

//! \brief Packs each CPI, with all its channels, into one item. A link that loses items or tags,
//! as ZeroMQ may, then loses only whole CPIs, and a cpi_unpacker can tell which.
class GPURADAR_API cpi_packer : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<cpi_packer>;

    static sptr make(const layout& input, const placement& where = {});
};

//! What a link has delivered and lost, over all runs.
struct link_totals {
    uint64_t cpis = 0;      //!< passed on
    uint64_t cpis_lost = 0; //!< packed but not received, counting from the sender's start
    uint64_t gaps = 0;      //!< runs of lost CPIs
    uint64_t restarts = 0;  //!< of the sender
    uint64_t silences = 0;  //!< waits for a packet of over 5 s and four CPIs
};

//! \brief Turns a cpi_packer's items back into its input, with each CPI's index and time. A packet
//! of another layout or version is a fault. Loss and silence are logged and counted.
class GPURADAR_API cpi_unpacker : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<cpi_unpacker>;

    //! \param output the layout that the packer was given
    static sptr make(const layout& output, const placement& where = {});

    virtual link_totals totals() const = 0;
};

} // namespace gr::gpuradar
