// Runs an acceptor input by input, on sets of states.
#include <utility>

#include "automata/acceptor/subsets.hpp"

namespace pnsim {

struct AcceptorRun::Parts {
    /// The constant data that all copies of a run share.
    struct Shared {
        automata::Nfa nfa;
        Machine machine;
    };

    std::shared_ptr<const Shared> shared;
    automata::Successors successors;
    std::vector<std::uint32_t> states, next;
};

AcceptorRun::AcceptorRun(Machine acceptor) {
    automata::require_acceptor(acceptor);
    automata::Nfa nfa = automata::nfa_of(acceptor);
    const auto shared = std::make_shared<const Parts::Shared>(Parts::Shared{std::move(nfa), std::move(acceptor)});
    parts_ = std::make_unique<Parts>(Parts{shared, automata::Successors(shared->nfa)});
    reset();
}

AcceptorRun::AcceptorRun(const AcceptorRun& other) : parts_(std::make_unique<Parts>(*other.parts_)) {}
AcceptorRun::AcceptorRun(AcceptorRun&& other) noexcept = default;
AcceptorRun& AcceptorRun::operator=(const AcceptorRun& other) { return *this = AcceptorRun(other); }
AcceptorRun& AcceptorRun::operator=(AcceptorRun&& other) noexcept = default;
AcceptorRun::~AcceptorRun() = default;

void AcceptorRun::step(std::string_view input) {
    const std::uint32_t letter = machine().inputs.find(input);
    if (letter == Symbols::absent) return parts_->states.clear();
    parts_->successors.follow(parts_->states, letter, parts_->next);
    parts_->states.swap(parts_->next);
}

void AcceptorRun::reset() {
    parts_->states = parts_->shared->nfa.starts;
    parts_->successors.close(parts_->states);
}

std::span<const std::uint32_t> AcceptorRun::states() const { return parts_->states; }

bool AcceptorRun::accepts() const { return parts_->shared->nfa.accepts_any(parts_->states); }

const Machine& AcceptorRun::machine() const { return parts_->shared->machine; }

}  // namespace pnsim
