// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/iommu.h"

#include <boost/test/unit_test.hpp>

#include <unistd.h>

namespace {

using gr::gpuradar::engine::dma_is_untranslated;

//! A PCI device and an IOMMU group, laid out as in Linux's ABI/testing/sysfs-kernel-iommu_groups.
struct sysfs_tree {
    sysfs_tree() { std::filesystem::create_directories(device); }
    sysfs_tree(const sysfs_tree&) = delete;
    sysfs_tree& operator=(const sysfs_tree&) = delete;
    ~sysfs_tree()
    {
        std::error_code ignored;
        std::filesystem::remove_all(root, ignored);
    }

    void join_group() const
    {
        std::filesystem::create_directory_symlink(group, device / "iommu_group");
    }

    std::filesystem::path root =
        std::filesystem::temp_directory_path() / ("gpuradar-sysfs-" + std::to_string(getpid()));
    std::filesystem::path device = root / "0000:3b:00.0";
    std::filesystem::path group = root / "7";
};

} // namespace

BOOST_AUTO_TEST_SUITE(iommu)

BOOST_FIXTURE_TEST_CASE(a_device_in_no_group_is_untranslated, sysfs_tree)
{
    BOOST_TEST(dma_is_untranslated(device));
}

BOOST_FIXTURE_TEST_CASE(only_an_identity_group_is_untranslated, sysfs_tree)
{
    std::filesystem::create_directory(group);
    join_group();
    for (const std::string type : {"DMA", "DMA-FQ", "unmanaged", "identity"}) {
        std::ofstream(group / "type") << type << '\n';
        BOOST_TEST(dma_is_untranslated(device) == (type == "identity"), type);
    }
}

BOOST_FIXTURE_TEST_CASE(what_is_hidden_counts_as_translated, sysfs_tree)
{
    BOOST_TEST(!dma_is_untranslated(root / "0000:af:00.0"));
    join_group();
    BOOST_TEST(!dma_is_untranslated(device));
    std::filesystem::create_directory(group); // an old kernel's has no type
    BOOST_TEST(!dma_is_untranslated(device));
}

BOOST_AUTO_TEST_SUITE_END()
