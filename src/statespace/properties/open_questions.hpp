// Gives the cheap methods a try at the questions of `reach` that its search has left open.
#pragma once

#include "statespace/logic/questions.hpp"

namespace pnsim::statespace::properties {

/// It takes up to about a second, and less after a short or an interrupted search. In time it can only show that a
/// condition never holds. A witness that it adds need not be a shortest one, which a note then says.
void settle_open_questions(const CoreNet& net, const Questions& questions, Reachability& found);

}  // namespace pnsim::statespace::properties
