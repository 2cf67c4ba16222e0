// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "device/cpu/simd.h"
#include "stages/adaptive/spec.h"

#include <Eigen/Dense>

namespace gr::gpuradar::engine::cpu {

namespace {

using matrix = Eigen::MatrixXcd;

class weight_finder : public transform
{
public:
    explicit weight_finder(weight_spec spec)
        : d_spec(std::move(spec)), d_where(d_spec.where), d_size(d_where.size()),
          d_beams(static_cast<int>(d_spec.beams.size())),
          d_snapshots(d_size, d_where.cells * d_where.pulses), d_weights(d_where.problems),
          d_noises(d_where.problems)
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        for (int cpi = 0; cpi < cpis.count; ++cpi) {
            for (int problem = 0; problem < d_where.problems; ++problem) {
                gather(in, size_t{1} * cpi * d_where.rows, problem);
                solve(problem);
            }
            // One level for all Doppler rows, or a CFAR window across them would see steps.
            std::vector<double> noises = d_noises;
            const auto middle = noises.begin() + d_where.problems / 2;
            std::nth_element(noises.begin(), middle, noises.end());
            for (int problem = 0; problem < d_where.problems; ++problem) {
                const double level =
                    d_spec.is_stap() && d_noises[problem] > 0 ? std::sqrt(*middle) : 1.0;
                for (int beam = 0; beam < d_beams; ++beam)
                    Eigen::Map<Eigen::VectorXcf>(
                        out.row<sample>(beam, size_t{1} * cpi * d_where.problems + problem),
                        d_size) = (d_weights[problem].col(beam) * level).cast<sample>();
            }
        }
    }

private:
    //! A cell's snapshots lie side by side.
    void gather(const cube& in, size_t first_row, int problem)
    {
        for (int pulse = 0; pulse < d_where.pulses; ++pulse)
            for (int entry = 0; entry < d_size; ++entry) {
                const size_t row =
                    first_row + d_where.row(problem, pulse, entry / d_where.elements);
                const auto at = [&](int later, ptrdiff_t cell) {
                    return in.row<sample>(entry % d_where.elements,
                                          row + later)[cell * d_where.cell_step];
                };
                for (ptrdiff_t cell = 0; cell < d_where.cells; ++cell) {
                    sample value = at(0, cell);
                    if (d_where.cancels)
                        value = {cancelled(value.real(), at(1, cell).real(), at(2, cell).real()),
                                 cancelled(value.imag(), at(1, cell).imag(), at(2, cell).imag())};
                    d_snapshots(entry, cell * d_where.pulses + pulse) = value;
                }
            }
    }

    auto snapshots_in(int cell)
    {
        return d_snapshots.middleCols(Eigen::Index{cell} * d_where.pulses, d_where.pulses);
    }

    //! Factors the mean of d_sum, which has \p cells. Returns false if it has no finite power.
    bool factor(int cells)
    {
        d_covariance = d_sum.selfadjointView<Eigen::Lower>();
        d_covariance /= static_cast<double>(cells) * d_where.pulses;
        d_largest = d_covariance.diagonal().real().maxCoeff();
        if (!(d_covariance.diagonal().allFinite() && d_largest > 0))
            return false;
        d_factor.compute(d_covariance + least_pivot * d_largest * matrix::Identity(d_size, d_size));
        return d_factor.info() == Eigen::Success;
    }

    //! Forms the covariance without the cells that stand out, whose snapshots become zeros.
    bool train()
    {
        int kept = d_where.cells;
        d_is_kept.assign(kept, true);
        for (int round = 0;; ++round) {
            d_sum.setZero(d_size, d_size);
            d_sum.selfadjointView<Eigen::Lower>().rankUpdate(d_snapshots);
            if (!factor(kept))
                return false;
            if (round == censoring_rounds)
                return true;
            d_whitened = d_factor.matrixL().solve(d_snapshots);
            d_powers.resize(d_where.cells);
            for (Eigen::Index cell = 0; cell < d_where.cells; ++cell)
                d_powers[cell] =
                    d_whitened.middleCols(cell * d_where.pulses, d_where.pulses).squaredNorm();
            const int before = std::exchange(kept, censor(kept));
            if (kept == before)
                return true;
        }
    }

    //! Returns how many of the \p before cells are still kept.
    int censor(int before)
    {
        std::vector<double> sorted = d_powers;
        const auto median = sorted.end() - (before + 1) / 2;
        std::nth_element(sorted.begin(), median, sorted.end());
        const double limit = d_where.outlier * *median;
        int kept = before;
        const auto leave_out = [&](int cell) {
            snapshots_in(cell).setZero();
            d_is_kept[cell] = false;
            --kept;
        };
        std::vector<int> dominant;
        for (int cell = 0; cell < d_where.cells; ++cell)
            if (limit > 0 && d_powers[cell] > limit) {
                leave_out(cell);
                if (d_where.dominates(d_powers[cell], *median, before))
                    dominant.push_back(cell);
            }
        for (int reach = d_where.echo_cells; reach > 0 && !dominant.empty(); reach /= 2) {
            std::vector<int> near;
            for (int cell = 0; cell < d_where.cells; ++cell)
                if (const auto next =
                        std::lower_bound(dominant.begin(), dominant.end(), cell - reach);
                    d_is_kept[cell] && next != dominant.end() && *next <= cell + reach)
                    near.push_back(cell);
            if (kept - static_cast<int>(near.size()) >= d_where.fewest_cells()) {
                std::for_each(near.begin(), near.end(), leave_out);
                break;
            }
        }
        return kept;
    }

    //! 0 for a dead entry.
    double pivot(int entry) const
    {
        const double value = std::norm(d_factor.matrixLLT()(entry, entry));
        return value > live_pivot * d_largest ? value : 0.0;
    }

    //! The one of \p values that rank(size, live) names.
    static double ranked(std::vector<double> values, int (*rank)(int, int))
    {
        const auto size = static_cast<int>(values.size());
        const auto live = size - static_cast<int>(std::count(values.begin(), values.end(), 0.0));
        std::sort(values.begin(), values.end());
        return live == 0 ? 0.0 : values[rank(size, live)];
    }

    //! By element, as the middle bin shows.
    std::vector<bool> broken_elements() const
    {
        const int first = d_where.bins / 2 * d_where.elements;
        std::vector<double> pivots(d_where.elements);
        for (int element = 0; element < d_where.elements; ++element)
            pivots[element] = pivot(first + element);
        const double usual = ranked(pivots, median_rank);
        std::vector<bool> broken(d_where.elements);
        for (int element = 0; element < d_where.elements; ++element)
            broken[element] = d_covariance(first + element, first + element).real() <
                              d_spec.broken_shares[element] * usual;
        return broken;
    }

    void solve(int problem)
    {
        const int bins = d_where.bins, elements = d_where.elements;
        const Eigen::Map<const matrix> quiescent(d_spec.quiescent.data(), d_size, d_beams);
        const Eigen::Map<const matrix> steering(
            &d_spec.steering[size_t{1} * problem * d_beams * d_size], d_size, d_beams);
        matrix& weights = d_weights[problem] = quiescent;
        double& noise = d_noises[problem] = 0.0;
        if (!train())
            return;
        const double* unit = &d_spec.noise_pivots[size_t{1} * problem * bins];
        const std::vector<bool> broken = broken_elements();
        std::vector<double> pivots(d_size);
        for (int entry = 0; entry < d_size; ++entry)
            pivots[entry] = broken[entry % elements] ? 0.0 : pivot(entry) / unit[entry / elements];
        noise = ranked(pivots, noise_rank);
        if (noise == 0)
            return;

        const std::complex<double>* shape = &d_spec.noise_shape[size_t{1} * problem * bins * bins];
        matrix loaded = d_covariance;
        for (int i = 0; i < d_size; ++i)
            for (int j = i % elements; j < d_size; j += elements)
                loaded(i, j) += noise * shape[i / elements * bins + j / elements] *
                                loading_for(d_spec.loading, broken[i % elements]);
        loaded.diagonal().array() += least_pivot * d_largest;
        weights = loaded.llt().solve(steering);
        for (int beam = 0; beam < d_beams; ++beam) {
            const auto own = weights.col(beam);
            const double gain = quiescent.col(beam).dot(steering.col(beam)).real();
            const double scale = d_spec.is_stap()
                                     ? std::sqrt(gain / own.dot(d_covariance * own).real())
                                     : gain / own.dot(steering.col(beam)).real();
            weights.col(beam) *= std::isfinite(scale) ? scale : 0.0;
        }
    }

    weight_spec d_spec;
    snapshots d_where;
    int d_size, d_beams;
    matrix d_snapshots, d_whitened, d_sum, d_covariance;
    double d_largest = 0.0;
    Eigen::LLT<matrix> d_factor;
    std::vector<double> d_powers;
    std::vector<bool> d_is_kept;
    std::vector<matrix> d_weights; // these two by problem
    std::vector<double> d_noises;
};

class host_mixer : public mixer
{
public:
    explicit host_mixer(mix_spec spec)
        : d_spec(std::move(spec)), d_conjugates(d_spec.where.size()), d_row(d_spec.input.cells)
    {
    }

    void run(const cube& in, const cube& weights, const cube& out, int cpis) override
    {
        const snapshots& where = d_spec.where;
        const bool is_stap = d_spec.input.kind == stream_kind::map;
        for (size_t cpi = 0; cpi < static_cast<size_t>(cpis); ++cpi)
            for (int row = 0; row < where.rows; ++row)
                for (int beam = 0; beam < d_spec.beams; ++beam) {
                    const sample* own =
                        weights.row<sample>(beam, is_stap ? cpi * where.rows + row : cpi);
                    std::transform(own, own + where.size(), d_conjugates.begin(),
                                   [](sample weight) { return std::conj(weight); });
                    const auto entry = [&](int index) {
                        const int from = is_stap ? where.row(row, 0, index / where.elements) : row;
                        return in.row<sample>(index % where.elements, cpi * where.rows + from);
                    };
                    with_wide_loops([&] {
                        mix_rows(d_row.data(), d_conjugates.data(), where.size(),
                                 d_spec.input.cells, entry);
                    });
                    store_map_cells(out.row<std::byte>(beam, cpi * where.rows + row), 0,
                                    d_row.data(), d_spec.input.cells, is_stap);
                }
    }

private:
    mix_spec d_spec;
    std::vector<sample> d_conjugates, d_row;
};

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const weight_spec& spec)
{
    return std::make_unique<weight_finder>(spec);
}

std::unique_ptr<mixer> make(host /*cpu*/, const mix_spec& spec)
{
    return std::make_unique<host_mixer>(spec);
}

} // namespace gr::gpuradar::engine::cpu
