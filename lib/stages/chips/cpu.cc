// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/chips/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

class host_chips : public chip_engine
{
public:
    explicit host_chips(const chip_spec& spec) : d_spec(spec) {}

    void run(const cube& maps, const std::vector<chip_query>& queries, float* chips) override
    {
        for (chip_query query : queries) {
            const map_plane map{
                maps.row<std::byte>(query.channel, size_t{1} * query.cpi * d_spec.map.rows),
                maps.pitch, d_spec.map.is_complex};
            centre(query, d_spec, map);
            for (int index = 0; index < d_spec.size(); ++index)
                *chips++ = chip_value(query, d_spec, map, index);
        }
    }

private:
    chip_spec d_spec;
};

} // namespace

std::unique_ptr<chip_engine> make(host /*cpu*/, const chip_spec& spec)
{
    return std::make_unique<host_chips>(spec);
}

} // namespace gr::gpuradar::engine::cpu
