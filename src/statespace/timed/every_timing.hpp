// Every run in time is a run of the untimed net, so what is true of all its runs is true for every timing.
#pragma once

#include "statespace/logic/questions.hpp"

namespace pnsim::statespace::timed {

/// What an incomplete search of the classes has seen, beyond its results.
struct SeenInTime {
    Marking most_tokens;
    std::vector<bool> fired;
};

/// Settles the unknown answers of `found` by those of `wider`, which are for a net that can make all its runs. With
/// `keeps_moving`, a run in time ends only where `wider` has a dead marking. No witness is taken over.
void take_over_proofs(Reachability& found, const SeenInTime& seen, const Reachability& wider,
                      const Questions& questions, bool keeps_moving);

}  // namespace pnsim::statespace::timed
