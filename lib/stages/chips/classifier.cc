// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/recognition.h>

#include "core/appendix.h"
#include "core/checks.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

class plot_classifier_impl : public plot_classifier, public transport::cpi_block
{
public:
    plot_classifier_impl(const layout& plots, model logits, const std::vector<std::string>& classes,
                         const placement& where)
        : gr::block("plot_classifier", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {plots}, {plots}), d_plots(plots), d_model(std::move(logits)),
          d_classes(classes.size())
    {
        for (const std::string& name : classes)
            d_names.append(name).append("\n");
    }

    bool may_be_escorted() const override { return false; } // the model may take any time

private:
    // The model is given one CPI at a time, so that its answers don't depend on the batch.
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        const appendix like{appendix_kind::evidence, d_classes, 0, d_names};
        for (int i = 0; i < cpis.count; ++i) {
            const report_header& given = read_report(in[0].row<std::byte>(0, i), d_plots);
            const appendix chips = appendix_of(given, d_plots, appendix_kind::chips);
            require(chips.chip_rows > 0 && given.stored <= like.room(d_plots),
                    "the plots have no chips; they must come straight from a chip_cutter");
            report_header& report = *out[0].row<report_header>(0, i) = given;
            std::copy_n(records_of<plot>(&given), given.stored, records_of<plot>(&report));
            float* logits = add_appendix(report, d_plots, like);
            if (given.stored > 0)
                d_model({chips.values, given.stored, chips.chip_rows,
                         static_cast<int>(chips.width) / chips.chip_rows},
                        logits);
            require(std::all_of(logits, logits + given.stored * d_classes,
                                [](float logit) { return std::isfinite(logit); }),
                    "the model gave a NaN or an infinity for a plot of CPI {}", given.cpi);
        }
    }

    layout d_plots;
    model d_model;
    size_t d_classes;
    std::string d_names;
};

} // namespace

layout plot_classifier::shape(const layout& input, const std::vector<std::string>& classes)
{
    check_range("the number of classes", classes.size(), 2, most_classes);
    for (const std::string& name : classes) {
        check_range("the number of bytes in a class's name", name.size(), 1, most_name_bytes);
        require(std::none_of(name.begin(), name.end(),
                             [](unsigned char each) { return each < ' ' || each == 0x7f; }),
                "a class's name has a control character, but must be plain text");
        require(std::count(classes.begin(), classes.end(), name) == 1,
                "classes has \"{}\" twice, but each must have a name of its own", name);
    }
    return check_reports(input, stream_kind::plots);
}

plot_classifier::sptr plot_classifier::make(const layout& input, model logits,
                                            const std::vector<std::string>& classes,
                                            const placement& where)
{
    require(static_cast<bool>(logits), "the model is empty");
    return gnuradio::make_block_sptr<plot_classifier_impl>(shape(input, classes), std::move(logits),
                                                           classes, where);
}

} // namespace gr::gpuradar
