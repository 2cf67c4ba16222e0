// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <cmath>

/*
 * The maximum-likelihood directions of one or two targets, from one sample of each element. Both
 * back ends use it. A direction is a pair of cosines: u across and v up.
 *
 * A Team shares the grid's search among threads, all of which run the rest alike. It has first()
 * and step(), best(score, index), which leaves the team's highest in each, and sync().
 */
namespace gr::gpuradar::engine {

struct phasor_pair {
    float real, imag;

    GPURADAR_HOST_DEVICE float power() const { return real * real + imag * imag; }
    //! This times the conjugate of \p other.
    GPURADAR_HOST_DEVICE phasor_pair against(phasor_pair other) const
    {
        return {real * other.real + imag * other.imag, imag * other.real - real * other.imag};
    }
    GPURADAR_HOST_DEVICE void add(phasor_pair other, float weight)
    {
        real += weight * other.real;
        imag += weight * other.imag;
    }
    GPURADAR_HOST_DEVICE static phasor_pair at(float radians)
    {
        return {std::cos(radians), std::sin(radians)};
    }
};

struct direction {
    float u, v;
};

struct array_element {
    direction phase; //!< radians for a unit of each cosine, from the array's centre
    float polarity;
    float turn; //!< how far through a round of the transmitters it is sampled, from 0 to 1
};

struct array_model {
    int elements;
    int turns;
    int points;
    const array_element* element;
    const direction* point;      //!< of the grid
    const phasor_pair* steering; //!< by element, then point
    float inverse[3];            //!< uu, uv and vv of the phases' covariance's pseudo-inverse
    //! The most of one target's residual that a richer model may leave; 0 if two can't be fitted.
    float unexplained;
};

struct angle_query {
    int cpi; //!< in the batch
    int row, cell;
    float doppler; //!< over the PRF
    float noise;   //!< in one channel
};

struct angle_answer {
    int targets;
    int fold; //!< the PRFs by which the Doppler was too low, modulo the turns
    direction towards[2];
    float power[2]; //!< in one channel
};

template <typename Team>
class angle_fit
{
public:
    //! \p scratch is the team's own, with room for twice the elements.
    GPURADAR_HOST_DEVICE angle_fit(const array_model& array, Team team, phasor_pair* scratch)
        : d_array(array), d_team(team), d_samples(scratch), d_rest(scratch + array.elements)
    {
    }

    //! sample(element) gives the cell's value.
    template <typename Sample>
    GPURADAR_HOST_DEVICE angle_answer operator()(const angle_query& query, Sample sample)
    {
        const float total = load(sample, query.doppler);
        const wave plain = strongest(d_samples);
        const float left = total - energy(plain);
        angle_answer answer{1, 0, {plain.towards, {}}, {plain.amplitude.power(), 0.0F}};

        // A richer model must explain more than noise would, and more than a real array's errors.
        // Those of uncalibrated boards look like a second target 11 to 14 dB down.
        const float noise =
            query.noise * (d_array.elements + 2 * std::sqrt(1.0F * d_array.elements));
        float least = std::fmin(left - 14 * query.noise - 0.1F * energy(plain),
                                std::fmax(d_array.unexplained * left, noise));
        if (!(least > 0) || d_array.unexplained == 0)
            return answer;

        wave pair[2] = {plain, {}};
        if (const float both = fit_two(pair); both < least) {
            least = both + 5 * query.noise; // for its three more unknowns
            answer = {2,
                      0,
                      {pair[0].towards, pair[1].towards},
                      {pair[0].amplitude.power(), pair[1].amplitude.power()}};
        }
        // A Doppler that has folded leaves a step of phase from each transmitter to the next.
        for (int fold = 1; fold < d_array.turns; ++fold) {
            load(sample, query.doppler + static_cast<float>(fold));
            if (const wave folded = strongest(d_samples); total - energy(folded) < least) {
                least = total - energy(folded);
                answer = {1, fold, {folded.towards, {}}, {folded.amplitude.power(), 0.0F}};
            }
        }
        return answer;
    }

private:
    struct wave {
        direction towards;
        phasor_pair amplitude;
    };

    GPURADAR_HOST_DEVICE float energy(const wave& one) const
    {
        return one.amplitude.power() * static_cast<float>(d_array.elements);
    }

    GPURADAR_HOST_DEVICE float phase(int element, direction towards) const
    {
        const direction& per_unit = d_array.element[element].phase;
        return per_unit.u * towards.u + per_unit.v * towards.v;
    }

    //! Sets values[i] = make(i) for each element. Returns their energy.
    template <typename Make>
    GPURADAR_HOST_DEVICE float fill(phasor_pair* values, Make make)
    {
        d_team.sync();
        for (int i = d_team.first(); i < d_array.elements; i += d_team.step())
            values[i] = make(i);
        d_team.sync();
        float sum = 0.0F;
        for (int i = 0; i < d_array.elements; ++i)
            sum += values[i].power();
        return sum;
    }

    //! The samples, less the Doppler's phase since the first transmitter's turn.
    template <typename Sample>
    GPURADAR_HOST_DEVICE float load(Sample sample, float doppler)
    {
        return fill(d_samples, [&](int i) {
            const array_element& element = d_array.element[i];
            phasor_pair value{};
            value.add(sample(i).against(phasor_pair::at(6.2831853F * doppler * element.turn)),
                      element.polarity);
            return value;
        });
    }

    GPURADAR_HOST_DEVICE float take_out(const wave& one)
    {
        return fill(d_rest, [&](int i) {
            phasor_pair value = d_samples[i];
            value.add(one.amplitude.against(phasor_pair::at(-phase(i, one.towards))), -1.0F);
            return value;
        });
    }

    GPURADAR_HOST_DEVICE wave strongest(const phasor_pair* values)
    {
        float highest = -1.0F;
        int best = 0;
        for (int point = d_team.first(); point < d_array.points; point += d_team.step()) {
            phasor_pair beam{};
            for (int i = 0; i < d_array.elements; ++i)
                beam.add(values[i].against(d_array.steering[i * d_array.points + point]), 1.0F);
            if (beam.power() > highest) {
                highest = beam.power();
                best = point;
            }
        }
        d_team.best(highest, best);
        return climb(values, d_array.point[best], 4);
    }

    //! Gauss-Newton steps up the beam's peak.
    GPURADAR_HOST_DEVICE wave climb(const phasor_pair* values, direction towards, int steps) const
    {
        for (;; --steps) {
            const float share = 1.0F / static_cast<float>(d_array.elements);
            phasor_pair beam{};
            phasor_pair across{};
            phasor_pair up{};
            for (int i = 0; i < d_array.elements; ++i) {
                const phasor_pair aligned = values[i].against(phasor_pair::at(phase(i, towards)));
                beam.add(aligned, share);
                across.add(aligned, share * d_array.element[i].phase.u);
                up.add(aligned, share * d_array.element[i].phase.v);
            }
            if (steps == 0 || !(beam.power() > 0))
                return {towards, beam};
            const float u = across.against(beam).imag / beam.power();
            const float v = up.against(beam).imag / beam.power();
            const direction step{d_array.inverse[0] * u + d_array.inverse[1] * v,
                                 d_array.inverse[1] * u + d_array.inverse[2] * v};
            // A step may turn the elements' phases by half a radian rms at most.
            const float scale =
                1 / std::fmax(2 * std::sqrt(std::fabs(step.u * u + step.v * v)), 1.0F);
            towards = {towards.u + scale * step.u, towards.v + scale * step.v};
        }
    }

    //! Fits each in turn to what the other leaves. Returns the residual, or infinity if they are
    //! too close to be told apart.
    GPURADAR_HOST_DEVICE float fit_two(wave (&pair)[2])
    {
        take_out(pair[0]);
        pair[1] = strongest(d_rest);
        float left = 0.0F;
        for (int round = 0; round < 16; ++round) {
            wave& fitted = pair[round % 2];
            left = take_out(pair[1 - round % 2]);
            fitted = climb(d_rest, fitted.towards, 1);
            left -= energy(fitted);
        }
        phasor_pair likeness{};
        for (int i = 0; i < d_array.elements; ++i)
            likeness.add(phasor_pair::at(phase(i, pair[0].towards) - phase(i, pair[1].towards)),
                         1.0F / static_cast<float>(d_array.elements));
        return likeness.power() < 0.4F ? left : INFINITY;
    }

    const array_model& d_array;
    Team d_team;
    phasor_pair* d_samples;
    phasor_pair* d_rest;
};

} // namespace gr::gpuradar::engine
