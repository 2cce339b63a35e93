// Implements `invariants`: the P-semiflows, the T-semiflows and a basis of the P-flows of the incidence matrix.
#include "pnsim/analysis/invariants.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "net/structure/conservation.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/untimed.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using Exact = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using Rows = std::vector<std::optional<net::Sparse<Tokens>>>;

/// Returns the incidence matrix by transitions. A transition whose effect is not constant has no row.
Rows changes_by_transition(const net::CoreNet& net) {
    Rows rows;
    for (const net::Transition& transition : net.transitions) {
        auto& row = rows.emplace_back(std::in_place);
        for (const net::ArcEffect& effect : transition.effects) {
            if (!net::is_plain_sum(net, transition, effect)) row.reset();
            if (row && effect.change() != 0) row->push_back({effect.place, effect.change()});
        }
    }
    return rows;
}

/// Computes one family of invariants in the integer type Number, or nothing if a weight overflows it. If the rows are
/// places, `places` gives their initial tokens, from which each invariant gets its total.
template <class Number>
std::optional<Invariants::Family> family_in(const Rows& rows, std::size_t columns, net::Semiflows wanted,
                                            const InvariantOptions& options, const std::vector<net::Place>* places) {
    using Entry = net::Entry<Number>;
    const auto allowance = static_cast<std::int64_t>(std::min<std::uint64_t>(options.most_work, net::unlimited));
    net::Elimination<Number> elimination(wanted, rows.size(), columns, allowance, options.stop);
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
        if (!rows[i]) continue;
        net::Sparse<Number> row;
        for (const net::Weighted& entry : *rows[i]) row.push_back({entry.index, entry.weight});
        elimination.add_row(i, std::move(row));
    }
    std::vector<net::Sparse<Number>> found = elimination.run();
    if (elimination.has_overflowed()) return std::nullopt;
    std::ranges::sort(found, [](const auto& a, const auto& b) {
        return std::ranges::lexicographical_compare(a, b, {}, &Entry::index, &Entry::index);
    });
    Invariants::Family family{.complete = elimination.is_complete()};
    for (const net::Sparse<Number>& weights : found) {
        Invariant& invariant = family.members.emplace_back();
        Exact total = 0;
        for (const Entry& entry : weights) {
            const Exact weight = entry.weight;
            invariant.terms.push_back({entry.index, weight.str()});
            if (places != nullptr) total += weight * (*places)[entry.index].initial;
        }
        if (places != nullptr) invariant.total = total.str();
    }
    return family;
}

/// Tries 64-bit integers first, which are quicker and nearly always enough, and then integers of any size.
Invariants::Family family_of(const Rows& rows, std::size_t columns, net::Semiflows wanted,
                             const InvariantOptions& options, const std::vector<net::Place>* places) {
    auto family = family_in<Tokens>(rows, columns, wanted, options, places);
    return family ? std::move(*family) : family_in<Exact>(rows, columns, wanted, options, places).value();
}

void note_left_out(const Rows& rows, const std::vector<std::string>& names, const std::string& kind, Notes& notes) {
    std::vector<std::string> left_out;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (!rows[i]) left_out.push_back(quote(names[i]));
    }
    if (left_out.empty()) return;
    notes.push_back("The " + kind + " invariants leave out " + listed(left_out) +
                    ": with a reset, a varying weight or when_full=lose, the change is not a constant.");
}

}  // namespace

Invariants invariants(const Net& net, const InvariantOptions& options) {
    using net::Semiflows;
    const Flat flat(net);
    const net::CoreNet plain = statespace::compile_plain(flat.net());
    const Rows places = changes_by_place(plain);
    const Rows transitions = changes_by_transition(plain);
    Invariants found{
        .name = plain.name,
        .places = plain.place_names.shown(),
        .transitions = plain.transition_names.shown(),
        .place_semiflows = family_of(places, transitions.size(), Semiflows::minimal_positive, options, &plain.places),
        .transition_semiflows = family_of(transitions, places.size(), Semiflows::minimal_positive, options, nullptr),
        .place_flows = family_of(places, transitions.size(), Semiflows::basis, options, &plain.places),
        .notes = plain.notes};
    note_left_out(places, found.places, "place", found.notes);
    note_left_out(transitions, found.transitions, "transition", found.notes);
    if (std::ranges::any_of(flat.net().transitions,
                            [](const Transition& t) { return t.delay && t.firing == FiringRule::hold; })) {
        found.notes.emplace_back("The totals count the tokens of a hold in progress as still in its input places.");
    }
    return found;
}

}  // namespace pnsim
