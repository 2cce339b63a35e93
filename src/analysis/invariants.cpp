#include "pnsim/analysis/invariants.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "analysis/untimed.hpp"
#include "model/words.hpp"
#include "net/conservation.hpp"

namespace pnsim {
namespace {

using Exact = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using Rows = std::vector<std::optional<net::Sparse<Tokens>>>;

Rows changes_by_transition(const net::CompiledNet& net) {
    Rows rows;
    for (const net::Transition& transition : net.transitions) {
        auto& row = rows.emplace_back(std::in_place);
        for (const net::Link& link : transition.links) {
            if (!net::is_plain_sum(net, transition, link)) row.reset();
            if (row && link.change() != 0) row->push_back({link.place, link.change()});
        }
    }
    return rows;
}

/// `places` gives the totals, if the rows are places.
Invariants::Family solve(const Rows& rows, std::size_t columns, net::Weightings wanted, const InvariantOptions& options,
                         const std::vector<net::Place>* places) {
    const auto allowance = static_cast<std::int64_t>(std::min<std::uint64_t>(options.most_work, net::unlimited));
    net::Elimination<Exact> elimination(wanted, rows.size(), columns, allowance, options.stop);
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
        if (!rows[i]) continue;
        net::Sparse<Exact> row;
        for (const net::Weighted& entry : *rows[i]) row.push_back({entry.index, entry.weight});
        elimination.add_row(i, std::move(row));
    }
    std::vector<net::Sparse<Exact>> found = elimination.run();
    std::ranges::sort(found, [](const auto& a, const auto& b) {
        return std::ranges::lexicographical_compare(a, b, {}, &net::Entry<Exact>::index, &net::Entry<Exact>::index);
    });
    Invariants::Family family{.complete = elimination.is_complete()};
    for (const net::Sparse<Exact>& weights : found) {
        Invariant& invariant = family.members.emplace_back();
        Exact total = 0;
        for (const net::Entry<Exact>& entry : weights) {
            invariant.terms.push_back({entry.index, entry.weight.str()});
            if (places != nullptr) total += entry.weight * (*places)[entry.index].initial;
        }
        if (places != nullptr) invariant.total = total.str();
    }
    return family;
}

void note_left_out(const Rows& rows, const std::vector<std::string>& names, const std::string& kind,
                   std::vector<std::string>& notes) {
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
    using net::Weightings;
    const net::CompiledNet plain = analysis::compile_plain(net);
    const Rows places = changes_by_place(plain);
    const Rows transitions = changes_by_transition(plain);
    Invariants found{
        .name = plain.name,
        .places = plain.place_names.shown(),
        .transitions = plain.transition_names.shown(),
        .place_semiflows = solve(places, transitions.size(), Weightings::minimal_positive, options, &plain.places),
        .transition_semiflows = solve(transitions, places.size(), Weightings::minimal_positive, options, nullptr),
        .place_flows = solve(places, transitions.size(), Weightings::basis, options, &plain.places),
        .notes = plain.notes};
    note_left_out(places, found.places, "place", found.notes);
    note_left_out(transitions, found.transitions, "transition", found.notes);
    if (std::ranges::any_of(net.transitions,
                            [](const Transition& t) { return t.delay && t.firing == FiringRule::hold; })) {
        found.notes.emplace_back("The totals count the tokens of a hold in progress as still in its input places.");
    }
    return found;
}

}  // namespace pnsim
