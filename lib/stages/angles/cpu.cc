// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/angles/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

struct one_thread {
    static int first() { return 0; }
    static int step() { return 1; }
    static void best(float& /*score*/, int& /*index*/) {}
    static void sync() {}
};

class host_angles : public angle_engine
{
public:
    explicit host_angles(const angle_spec& spec) : d_spec(spec), d_scratch(2 * spec.elements.size())
    {
        d_spec.model.element = d_spec.elements.data();
        d_spec.model.point = d_spec.points.data();
        d_spec.model.steering = d_spec.steering.data();
    }

    void run(const cube& maps, const std::vector<angle_query>& queries,
             angle_answer* answers) override
    {
        angle_fit<one_thread> fit(d_spec.model, {}, d_scratch.data());
        for (const angle_query& query : queries)
            *answers++ = fit(query, [&](int channel) {
                return maps.row<phasor_pair>(channel, size_t{1} * query.cpi * d_spec.rows +
                                                          query.row)[query.cell];
            });
    }

private:
    angle_spec d_spec;
    std::vector<phasor_pair> d_scratch;
};

} // namespace

std::unique_ptr<angle_engine> make(host /*cpu*/, const angle_spec& spec)
{
    return std::make_unique<host_angles>(spec);
}

} // namespace gr::gpuradar::engine::cpu
