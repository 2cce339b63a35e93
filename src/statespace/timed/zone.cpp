// Each operation keeps a zone tight in time proportional to its cells, where a new closure would take cubic time.
#include "statespace/timed/zone.hpp"

#include <algorithm>

namespace pnsim::statespace::timed {

std::span<Bound> Zone::reset(Row rows) {
    rows_ = rows;
    cells_.resize(std::size_t{rows} * rows);
    return cells_;
}

// The conditions contradict the zone only if they close a cycle of negative length. All of them begin in one row, so a
// simple cycle has just one of them, and they can be tested one at a time.
bool Zone::can_lead(Row row, std::span<const Bound> leads) const {
    for (Row j = 0; j < rows_; ++j) {
        if (sum_of(leads[j], at(j, row)) < at_most(0)) return false;
    }
    return true;
}

// For the same reason a shortest path uses at most one of them. So the row itself is tightened first, and then every
// path through it.
void Zone::make_lead(Row row, std::span<const Bound> leads) {
    Bound* const own = cells_.data() + std::size_t{row} * rows_;
    for (Row j = 0; j < rows_; ++j) {
        if (leads[j] >= own[j]) continue;
        for (Row k = 0; k < rows_; ++k) own[k] = std::min(own[k], sum_of(leads[j], at(j, k)));
    }
    for (Row i = 0; i < rows_; ++i) {
        const Bound to_row = at(i, row);
        if (i == row || to_row == no_bound) continue;
        Bound* const other = cells_.data() + std::size_t{i} * rows_;
        for (Row k = 0; k < rows_; ++k) other[k] = std::min(other[k], sum_of(to_row, own[k]));
    }
}

void Zone::tighten(Row i, Row j, Bound bound) {
    if (bound >= at(i, j)) return;
    std::vector<Bound> leads(rows_, no_bound);
    leads[j] = bound;
    make_lead(i, leads);
}

void Zone::fix(Row from, Row to, Ticks distance) {
    tighten(to, from, at_most(distance));
    tighten(from, to, at_most(-distance));
}

// A new clock is tied to the others only through the present.
void Zone::assign(const Zone& old, Row now, std::span<const Source> sources) {
    Bound* const first = reset(static_cast<Row>(sources.size() + 1)).data();
    first[0] = at_most(0);
    for (std::size_t j = 0; j < sources.size(); ++j)
        first[j + 1] = sources[j].row == 0 ? sources[j].fresh.negated : old.at(now, sources[j].row);
    Bound* cell = first + rows_;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Row from = sources[i].row;
        const Bound upper = from == 0 ? sources[i].fresh.upper : old.at(from, now);
        *cell++ = upper;
        for (std::size_t j = 0; j < sources.size(); ++j)
            cell[j] = from != 0 && sources[j].row != 0 ? old.at(from, sources[j].row) : sum_of(upper, first[j + 1]);
        cell[i] = at_most(0);
        cell += sources.size();
    }
}

}  // namespace pnsim::statespace::timed
