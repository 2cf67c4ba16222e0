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
                const sample* from = in.row<sample>(
                    entry % d_where.elements,
                    first_row + d_where.row(problem, pulse, entry / d_where.elements));
                for (ptrdiff_t cell = 0; cell < d_where.cells; ++cell)
                    d_snapshots(entry, cell * d_where.pulses + pulse) =
                        from[cell * d_where.cell_step];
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
            std::vector<double> sorted = d_powers;
            const auto median = sorted.end() - (kept + 1) / 2; // of those that are kept
            std::nth_element(sorted.begin(), median, sorted.end());
            const int before = kept;
            const double limit = d_where.outlier() * *median;
            for (int cell = 0; cell < d_where.cells; ++cell)
                if (limit > 0 && d_powers[cell] > limit) {
                    snapshots_in(cell).setZero();
                    --kept;
                }
            if (kept == before)
                return true;
        }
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
        std::vector<double> pivots(d_size);
        int live = 0;
        for (int entry = 0; entry < d_size; ++entry)
            if (const double pivot = std::norm(d_factor.matrixLLT()(entry, entry));
                pivot > live_pivot * d_largest) {
                pivots[entry] = pivot / unit[entry / elements];
                ++live;
            }
        if (live == 0)
            return;
        std::sort(pivots.begin(), pivots.end());
        noise = pivots[noise_rank(d_size, live)];

        const std::complex<double>* shape = &d_spec.noise_shape[size_t{1} * problem * bins * bins];
        matrix loaded = d_covariance;
        for (int i = 0; i < d_size; ++i)
            for (int j = i % elements; j < d_size; j += elements)
                loaded(i, j) += noise * shape[i / elements * bins + j / elements] *
                                loading_for(d_spec.loading, quietness(i % elements, noise, shape));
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

    //! An element's power in the middle bin, over the noise's.
    double quietness(int element, double noise, const std::complex<double>* shape) const
    {
        const int bin = d_where.bins / 2, entry = bin * d_where.elements + element;
        return d_covariance(entry, entry).real() / (noise * shape[bin * d_where.bins + bin].real());
    }

    weight_spec d_spec;
    snapshots d_where;
    int d_size, d_beams;
    matrix d_snapshots, d_whitened, d_sum, d_covariance;
    double d_largest = 0.0;
    Eigen::LLT<matrix> d_factor;
    std::vector<double> d_powers;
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
