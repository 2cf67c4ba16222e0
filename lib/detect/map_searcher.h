// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "transport/cpi_tags.h"

namespace gr::gpuradar {

/*!
 * A detector's block that can do the work of the MTD block in front of it, in one kernel with its
 * own. The MTD block finds it at the start of a run, and makes all of these calls on its own
 * thread. The detector's thread then only waits for the hits, and writes the reports.
 */
class map_searcher
{
public:
    virtual ~map_searcher() = default;

    //! Whether it takes on the maps that \p writer makes, in a ring of \p slots, for this run.
    virtual bool take_on(const gr::block& writer, const layout& maps, int slots) = 0;
    //! How many of \p cpis, which were compressed with \p pulse, have the first one's settings.
    virtual int admit_ahead(const engine::batch& cpis,
                            const transport::changed_pulse::sptr& pulse) = 0;
    //! Queues the maps, which begin in the ring's \p slot, and their search. \p mtd makes any maps
    //! that the detector doesn't.
    virtual void search_ahead(engine::transform& mtd, const engine::cube& profiles,
                              const engine::cube& maps, int slot, const engine::batch& cpis) = 0;
};

} // namespace gr::gpuradar
