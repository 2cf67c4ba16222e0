// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/recognition.h>

#include "core/appendix.h"
#include "core/checks.h"
#include "io/npy_file.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

class chip_sink_impl : public chip_sink, public transport::cpi_block
{
public:
    chip_sink_impl(const layout& plots, const std::string& path, int rows, int cells,
                   const placement& where)
        : gr::block("chip_sink", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {plots}, {}), d_plots(plots), d_rows(rows), d_cells(cells),
          d_file(path, "<f4", {1, rows, cells})
    {
    }

private:
    void process(const cubes& in, const cubes& /*out*/, const engine::batch& cpis) override
    {
        for (int i = 0; i < cpis.count; ++i) {
            const report_header& report = read_report(in[0].row<std::byte>(0, i), d_plots);
            const appendix chips = appendix_of(report, d_plots, appendix_kind::chips);
            require(chips.chip_rows == d_rows && chips.width == size_t{1} * d_rows * d_cells,
                    "the plots have no chips of {} × {}; they must come from a chip_cutter of that "
                    "size",
                    d_rows, d_cells);
            if (report.stored > 0)
                d_file.add(chips.values, report.stored * chips.width * sizeof(float),
                           report.stored);
        }
    }

    layout d_plots;
    int d_rows, d_cells;
    io::npy_file d_file;
};

} // namespace

chip_sink::sptr chip_sink::make(const layout& input, const std::string& path, int rows, int cells,
                                const placement& where)
{
    check_range("rows", rows, 1, chip_cutter::most_side);
    check_range("cells", cells, 1, chip_cutter::most_side);
    return gnuradio::make_block_sptr<chip_sink_impl>(check_reports(input, stream_kind::plots), path,
                                                     rows, cells, where);
}

} // namespace gr::gpuradar
