// A condition that can be reached is reported only with its firing sequence, so only walks and the state equation take
// part.
#include "statespace/properties/open_questions.hpp"

#include <algorithm>
#include <unordered_map>

#include "statespace/properties/cheap_methods.hpp"
#include "statespace/properties/translation.hpp"

namespace pnsim::statespace::properties {
namespace {

/// The walk as a trace, without the detours that come back to a marking.
Trace trace_of_walk(const PlainNet& net, std::span<const MoveId> walk) {
    std::vector<MoveId> kept;
    // The sum of a fixed odd number for each token tells which markings may be equal.
    const auto print_of = [&](MoveId m) {
        std::uint64_t print = 0;
        for (const auto& [place, change] : net.moves[m].changes) {
            const std::uint64_t mixed = (place + std::uint64_t{1}) * 0x9e3779b97f4a7c15U;
            print += static_cast<std::uint64_t>(change) * (((mixed ^ (mixed >> 29U)) * 0xbf58476d1ce4e5b9U) | 1U);
        }
        return print;
    };
    const auto changes_nothing = [&](std::span<const MoveId> moves) {
        std::map<PlaceId, Tokens> changes;
        for (const MoveId m : moves) {
            for (const auto& [place, change] : net.moves[m].changes) changes[place] += change;
        }
        return std::ranges::all_of(changes, [](const auto& entry) { return entry.second == 0; });
    };
    std::unordered_map<std::uint64_t, std::size_t> lengths{{0, 0}};
    std::uint64_t print = 0;
    for (const MoveId m : walk) {
        kept.push_back(m);
        print += print_of(m);
        const std::size_t earlier = lengths.try_emplace(print, kept.size()).first->second;
        if (earlier >= kept.size() || !changes_nothing(std::span(kept).subspan(earlier))) continue;
        for (std::uint64_t passed = print; kept.size() > earlier; kept.pop_back()) {
            if (passed != print) lengths.erase(passed);
            passed -= print_of(kept.back());
        }
    }
    Trace trace{.marking = net.initial};
    for (const MoveId m : kept) {
        trace.firings.push_back(net.moves[m].transition);
        for (const auto& [place, change] : net.moves[m].changes) trace.marking[place] += change;
    }
    return trace;
}

class OpenQuestions {
public:
    OpenQuestions(const CoreNet& net, std::optional<PlainNet> plain, bool has_finals)
        : facts_(net, table_),
          has_finals_(has_finals),
          methods_(net, std::move(plain), facts_, effort_, {}, [this](Literal goal, std::span<const MoveId> walk) {
              if (const auto asked = std::ranges::find(open_, goal, &Open::goal); asked != open_.end())
                  witnesses_.emplace(goal, trace_of_walk(*methods_.plain(), walk));
          }) {}

    /// The verdict is to be `if_reached` if the condition can have that value, and else the opposite.
    void add(const net::Formula& condition, bool if_reached, Verdict& verdict) {
        const std::optional<Literal> literal = translate(condition, table_, deadlock_for(condition));
        if (literal) open_.push_back({literal->negated_if(!if_reached), if_reached, &verdict});
    }

    /// Takes the formula if it is EF or AG of a condition.
    void add(const CtlFormula& formula, Verdict& verdict) {
        std::optional<Literal> deadlock;
        for (const CtlFormula::Part& part : formula.parts)
            deadlock = deadlock ? deadlock : deadlock_for(part.condition);
        const std::optional<Literal> literal = translate(formula, table_, deadlock);
        const std::optional<Literal> goal = literal ? table_.goal_of(literal->positive()) : std::nullopt;
        if (goal && !table_[*goal].is_temporal) open_.push_back({*goal, !literal->is_negated(), &verdict});
    }

    void settle(std::uint64_t longest_turn, Notes& notes) {
        for (std::uint64_t steps = longest_turn / 64; steps <= longest_turn; steps *= 2) {
            Agenda agenda;
            for (const Open& open : open_) {
                if (!facts_.can_hold(open.goal)) agenda.goals.push_back(open.goal);
            }
            if (agenda.is_empty()) break;
            methods_.solve_equation(agenda, steps);
            methods_.walk(agenda, steps);
        }
        bool has_proof = false;
        for (const auto& [goal, if_reached, verdict] : open_) {
            if (const auto witness = witnesses_.find(goal); witness != witnesses_.end())
                *verdict = Verdict{if_reached, witness->second};
            if (facts_.can_hold(goal) != false) continue;
            verdict->holds = !if_reached;
            has_proof = true;
        }
        if (has_proof)
            notes.emplace_back("The state equation, with traps and siphons, decided what the search had left open.");
        if (!witnesses_.empty())
            notes.emplace_back(
                "A guided walk found a marking that the search had not come to. A shorter way may lead there.");
    }

private:
    struct Open {
        Literal goal;
        bool if_reached = true;
        Verdict* verdict = nullptr;
    };

    /// What the atom stands for, if the condition has it and the moves alone decide it.
    std::optional<Literal> deadlock_for(const net::Formula& condition) {
        const PlainNet& plain = *methods_.plain();
        if (!condition.uses(net::Op::argument) || has_finals_ || !plain.is_exact) return std::nullopt;
        std::vector<Literal> enablings;
        for (MoveId m = 0; m < plain.moves.size(); ++m) enablings.push_back(plain.enabling_of(m, table_));
        return !table_.any_of(enablings);
    }

    FormulaTable table_;
    Facts facts_;
    Effort effort_{{}};
    bool has_finals_;
    std::vector<Open> open_;
    std::map<Literal, Trace> witnesses_;
    CheapMethods methods_;
};

}  // namespace

void settle_open_questions(const CoreNet& net, const Questions& questions, Reachability& found) {
    const auto is_open = [](const auto& asked) { return !asked.answer.holds; };
    const bool finds = found.find && is_open(*found.find);
    const bool asserts = found.assertion && is_open(*found.assertion);
    if (found.is_complete() || (!finds && !asserts && std::ranges::none_of(found.formulas, is_open))) return;
    std::optional<PlainNet> plain = PlainNet::of(net);
    if (!plain) return;
    plain->is_exact = plain->is_exact && !found.in_time;
    OpenQuestions open(net, std::move(plain), questions.finals.has_value());
    if (finds) open.add(*questions.find, true, found.find->answer);
    if (asserts) open.add(*questions.assertion, false, found.assertion->answer);
    for (std::size_t i = 0; i < found.formulas.size(); ++i) {
        if (is_open(found.formulas[i])) open.add(questions.formulas[i], found.formulas[i].answer);
    }
    const std::uint64_t most = found.cutoff == Cutoff::interrupted ? 5'000'000 : 25'000'000;
    open.settle(std::clamp<std::uint64_t>(100 * std::min(found.states, most), 200'000, most), found.notes);
}

}  // namespace pnsim::statespace::properties
