// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <vector>

namespace gr::gpuradar::tracking {

//! A k-d tree of points in the plane, each with a time.
class point_tree
{
public:
    struct point {
        Eigen::Vector3d at; //!< east, north and time
        int index;          //!< the caller's
    };
    //! The bounds of some points.
    struct box {
        Eigen::Vector3d middle, half;
    };

    point_tree() = default;
    explicit point_tree(std::vector<point> points) : d_points(std::move(points))
    {
        d_nodes.reserve(d_points.size() / 2 + 1);
        if (!d_points.empty())
            build(0, static_cast<int>(d_points.size()));
    }

    //! Calls \p visit for each point in the boxes that \p wanted accepts, roughly outwards from
    //! \p centre. \p wanted may grow stricter meanwhile.
    template <typename Wanted, typename Visit>
    void search(const Eigen::Vector2d& centre, const Wanted& wanted, const Visit& visit,
                int from = 0) const
    {
        if (d_nodes.empty() || !wanted(d_nodes[from].bounds))
            return;
        const node& here = d_nodes[from];
        if (here.upper == 0) {
            for (int each = here.begin; each < here.end; ++each)
                visit(d_points[each]);
            return;
        }
        const bool lower_first = centre[here.axis] < here.split;
        search(centre, wanted, visit, lower_first ? from + 1 : here.upper);
        search(centre, wanted, visit, lower_first ? here.upper : from + 1);
    }

private:
    static constexpr int leaf_points = 8;
    struct node {
        box bounds;
        int begin, end;
        int upper = 0; //!< the second child, or 0 in a leaf. The first follows its parent.
        int axis = 0;
        double split = 0.0;
    };

    int build(int begin, int end)
    {
        Eigen::Vector3d low = d_points[begin].at, high = low;
        for (int each = begin; each < end; ++each) {
            low = low.cwiseMin(d_points[each].at);
            high = high.cwiseMax(d_points[each].at);
        }
        const int self = static_cast<int>(d_nodes.size());
        d_nodes.push_back({{(low + high) / 2, (high - low) / 2}, begin, end});
        if (end - begin > leaf_points) {
            const int axis = high.x() - low.x() < high.y() - low.y() ? 1 : 0;
            // Halving the box is far quicker than finding the median, and does unless it is
            // lopsided.
            double split = (low[axis] + high[axis]) / 2;
            int middle = begin;
            for (int each = begin; each < end; ++each) {
                const bool is_lower = d_points[each].at[axis] < split;
                std::swap(d_points[each], d_points[middle]);
                middle += is_lower ? 1 : 0;
            }
            if (8 * std::min(middle - begin, end - middle) < end - begin) {
                const auto first = d_points.begin();
                middle = (begin + end) / 2;
                std::nth_element(
                    first + begin, first + middle, first + end,
                    [axis](const point& a, const point& b) { return a.at[axis] < b.at[axis]; });
                split = d_points[middle].at[axis];
            }
            d_nodes[self].axis = axis;
            d_nodes[self].split = split;
            build(begin, middle);
            const int upper = build(middle, end);
            d_nodes[self].upper = upper;
        }
        return self;
    }

    std::vector<point> d_points;
    std::vector<node> d_nodes;
};

} // namespace gr::gpuradar::tracking
