// Answers queries by giving all methods turns of growing length, the cheap ones first.
#pragma once

#include <span>

#include "pnsim/analysis/reach.hpp"
#include "statespace/properties/agenda.hpp"

namespace pnsim::statespace::properties {

/// Which methods take part. The tests try each alone.
struct Methods {
    bool walks = true;
    bool equation = true;
    bool local_search = true;
    bool reductions = true;
    bool listing = true;
    bool diagrams = true;
};

/// Fills in the answers. If some stay open, it returns the limit that is to blame. The facts must be those of the net,
/// which must have passed `require_marking_is_state`.
Cutoff answer_queries(const CoreNet& net, Facts& facts, std::span<Query> queries, SearchLimits limits,
                      const Methods& methods = {}, const std::function<void(std::size_t answered)>& progress = {});

}  // namespace pnsim::statespace::properties
