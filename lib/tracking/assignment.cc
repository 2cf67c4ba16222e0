// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/assignment.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

namespace gr::gpuradar::tracking {
namespace {

//! Adds rows one at a time along the shortest augmenting path, with minus the gain as the cost.
//! Behind the real columns, each row has one of its own that stands for taking none.
class path_search
{
public:
    path_search(const std::vector<std::vector<offer>>& rows, int columns)
        : d_offers(rows), d_real(columns), d_rows(rows.size()), d_columns(columns + rows.size())
    {
    }

    void add(int first)
    {
        const int last = nearest_free_column(first);
        const double length = d_columns[last].distance;
        d_rows[first].potential += length;
        for (const int index : d_reached) {
            column& each = d_columns[index];
            if (each.settled && each.row >= 0) {
                each.potential -= length - each.distance;
                d_rows[each.row].potential += length - each.distance;
            }
            each.distance = unreached;
            each.settled = false;
        }
        for (int index = last; index >= 0;) {
            column& each = d_columns[index];
            each.row = each.reached_from;
            index = std::exchange(d_rows[each.row].column, index);
        }
        d_reached.clear();
        d_heap.clear();
    }

    int column_of(int row) const { return d_rows[row].column < d_real ? d_rows[row].column : -1; }

private:
    static constexpr double unreached = std::numeric_limits<double>::infinity();
    struct row {
        double potential = 0.0;
        int column = -1;
    };
    struct column {
        double potential = 0.0, distance = unreached;
        int row = -1, reached_from = -1;
        bool settled = false;
    };

    int nearest_free_column(int from)
    {
        for (double distance = 0.0;;) {
            for (const offer& each : d_offers[from])
                reach(from, each.column, distance - each.gain);
            reach(from, d_real + from, distance);
            int nearest = 0;
            do {
                std::pop_heap(d_heap.begin(), d_heap.end(), std::greater<>());
                nearest = d_heap.back().second;
                d_heap.pop_back();
            } while (d_columns[nearest].settled);
            column& found = d_columns[nearest];
            found.settled = true;
            if (found.row < 0)
                return nearest;
            from = found.row;
            distance = found.distance;
        }
    }

    void reach(int from, int index, double cost)
    {
        column& to = d_columns[index];
        const double distance = cost - d_rows[from].potential - to.potential;
        if (to.settled || distance >= to.distance)
            return;
        if (to.distance == unreached)
            d_reached.push_back(index);
        to.distance = distance;
        to.reached_from = from;
        d_heap.emplace_back(distance, index);
        std::push_heap(d_heap.begin(), d_heap.end(), std::greater<>());
    }

    const std::vector<std::vector<offer>>& d_offers;
    int d_real;
    std::vector<row> d_rows;
    std::vector<column> d_columns;
    std::vector<int> d_reached;
    std::vector<std::pair<double, int>> d_heap;
};

} // namespace

std::vector<int> best_pairs(const std::vector<std::vector<offer>>& rows, int columns)
{
    path_search search(rows, columns);
    const int count = static_cast<int>(rows.size());
    for (int row = 0; row < count; ++row)
        if (!rows[row].empty())
            search.add(row);
    std::vector<int> taken(count);
    for (int row = 0; row < count; ++row)
        taken[row] = search.column_of(row);
    return taken;
}

} // namespace gr::gpuradar::tracking
