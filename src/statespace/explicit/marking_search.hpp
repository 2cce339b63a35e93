// The explicit search of the markings, from the compiled net to its results.
#pragma once

#include "statespace/explicit/marking_space.hpp"
#include "statespace/logic/proofs.hpp"
#include "statespace/logic/questions.hpp"

namespace pnsim::statespace {

/// It goes on in short stretches, so that another search can take turns with it. It keeps references to its arguments.
class MarkingSearch {
public:
    MarkingSearch(const CoreNet& net, const Questions& questions, const ReachOptions& options);

    /// Searches a little further. It must not have ended.
    void go_on();
    /// Whether it is complete, has proved the net unbounded, or has met a limit.
    [[nodiscard]] bool has_ended() const { return explorer_.is_complete() || proofs_.pump || cutoff_ != Cutoff::none; }
    /// The limit that it has met.
    [[nodiscard]] Cutoff cutoff() const { return cutoff_; }
    [[nodiscard]] bool may_be_unbounded() const { return may_grow_ && !explorer_.is_complete(); }
    [[nodiscard]] bool is_unbounded() const { return proofs_.pump.has_value(); }
    [[nodiscard]] const Explorer& explorer() const { return explorer_; }
    /// The search may go on afterwards even if it had met the old limit.
    void limit_bytes(std::uint64_t most);

    /// Ends the search. Unless it has ended by itself, `otherwise` must say why.
    [[nodiscard]] Reachability findings(Cutoff otherwise = Cutoff::none);

private:
    Cutoff conclude();
    Cutoff advance(std::size_t pause_at);
    void build_cover();
    bool is_open(const std::optional<net::Formula>& condition, bool sought, StateId& examined) const;
    bool has_open_question();
    StateGraph coverability_drawing();
    [[nodiscard]] std::uint64_t count_deadlocks() const;

    const CoreNet& net_;
    const Questions& questions_;
    const ReachOptions& options_;
    bool needs_edges_;
    bool may_grow_;
    Explorer explorer_;
    MarkingSpace space_;
    Proofs proofs_;
    Cutoff cutoff_ = Cutoff::none;
    std::size_t next_look_for_pump_ = 18;
    StateId examined_for_find_ = 0;
    StateId examined_for_assertion_ = 0;
    StateGraph coverability_drawing_;
};

}  // namespace pnsim::statespace
