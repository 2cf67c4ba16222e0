// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/reports.h"
#include "core/checks.h"
#include "device/map_cells.h"

#include <algorithm>

namespace gr::gpuradar {

uint64_t searched_cells(const layout& map, int rows)
{
    const engine::map_shape shape(map);
    return uint64_t{1} * map.searched * rows * (shape.own_end - shape.own_begin);
}

layout detections_layout(const layout& map, int rows, int capacity)
{
    constexpr uint64_t least = 4096;
    constexpr uint64_t most = limits::report_records;
    check_range("capacity", capacity, 0, most);
    const uint64_t cells = std::max<uint64_t>(searched_cells(map, rows), 1);
    layout made = map;
    made.kind = stream_kind::detections;
    made.capacity = static_cast<int>(
        std::min(cells, capacity > 0 ? capacity : std::clamp((cells + 99) / 100, least, most)));
    return made;
}

void label_report(report_header& header, const layout& reports, uint64_t cpi, uint64_t cells_tested)
{
    header.magic = reports.kind == stream_kind::plots ? plots_magic : detections_magic;
    header.version = report_version;
    header.cpi = cpi;
    header.time_s = reports.time_s(cpi);
    header.cells_tested = (header.status & status::not_finite) != 0 ? 0 : cells_tested;
}

} // namespace gr::gpuradar
