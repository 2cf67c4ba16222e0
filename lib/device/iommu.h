// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace gr::gpuradar::engine {

//! Whether a PCI device's DMA is known to pass untranslated: it has no IOMMU, or one that is set to
//! pass-through. \p device is its folder in sysfs, which a container may hide.
inline bool dma_is_untranslated(const std::filesystem::path& device)
{
    std::error_code unreadable;
    if (!std::filesystem::is_directory(device, unreadable))
        return false;
    const std::filesystem::path group = device / "iommu_group";
    std::string type;
    std::ifstream(group / "type") >> type;
    return type == "identity" || std::filesystem::symlink_status(group, unreadable).type() ==
                                     std::filesystem::file_type::not_found;
}

} // namespace gr::gpuradar::engine
