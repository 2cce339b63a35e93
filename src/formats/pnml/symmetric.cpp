// The symmetric nets of ISO/IEC 15909-2. Their labels are read beside the graph, which is then unfolded.
#include "formats/coloured/term_reader.hpp"
#include "formats/coloured/unfold.hpp"
#include "formats/pnml/dialect.hpp"
#include "model/copies.hpp"
#include "model/names.hpp"

namespace pnsim::formats {
namespace {

class Symmetric final : public Dialect {
public:
    explicit Symmetric(const Element& net) : declarations_(net) {
        colouring_.variables = declarations_.variables();
        colouring_.dot = declarations_.dot();
    }

    [[nodiscard]] std::string name() const override { return std::string(symmetric_dialect); }

    void read_place(const Element& element, Place& /*place*/) override {
        const std::optional<Element> type = element.take("type");
        const coloured::Sort& sort =
            colouring_.sorts.emplace_back(type ? declarations_.sort_of(coloured::structure_of(*type)) : colouring_.dot);
        auto& marking = colouring_.markings.emplace_back();
        if (const auto label = element.take("hlinitialMarking"))
            marking = coloured::read_multiset(*label, sort, declarations_);
    }

    void read_transition(const Element& element, Transition& /*transition*/) override {
        auto& condition = colouring_.conditions.emplace_back();
        if (const auto label = element.take("condition")) condition = coloured::read_condition(*label, declarations_);
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        arcs_.emplace_back(&arc, element.take("hlinscription"));
    }

    void finish(Net& net) override {
        for (std::size_t p = 0; p < net.places.size(); ++p) {
            if (!net.places[p].tokens || colouring_.markings[p] || colouring_.sorts[p] == colouring_.dot) continue;
            throw Error(net.places[p].position,
                        "the tokens of the coloured place " + called(net.places[p]) + " have no colour",
                        "Give them in a <hlinitialMarking>");
        }
        // An inscription is read only now, when the sort of its place is known.
        for (const auto& [draft, label] : arcs_) {
            if (draft->is_for_other_tools) continue;
            const Arc& arc = net.arcs[colouring_.inscriptions.size()];
            const coloured::Sort& sort = colouring_.sorts[arc.place];
            if (sort != colouring_.dot && (arc.kind == ArcKind::inhibitor || arc.kind == ArcKind::reset)) {
                throw Error(arc.position, "tools differ on what an inhibitor or reset arc at a coloured place means",
                            "Unfold the net in its own tool, and open that");
            }
            if (sort != colouring_.dot && !label)
                throw Error(arc.position, draft->called() + " names no colours", "Give it a <hlinscription>");
            auto& inscription = colouring_.inscriptions.emplace_back();
            if (label) inscription = coloured::read_multiset(*label, sort, declarations_);
        }
        coloured::unfold(net, colouring_);
    }

private:
    coloured::Declarations declarations_;
    coloured::Colouring colouring_;
    std::vector<std::pair<const ArcDraft*, std::optional<Element>>> arcs_;
};

}  // namespace

std::unique_ptr<Dialect> symmetric_net_dialect(const Evidence& evidence) {
    const Element& net = evidence.net;
    const std::string_view type = net.attribute("type").value_or("");
    const bool is_coloured = type.ends_with("symmetricnet") || type.ends_with("highlevelnet") ||
                             type.ends_with("hlpng") || evidence.has("place/hlinitialMarking") ||
                             evidence.has("arc/hlinscription");
    // TAPAAL's own files have the same labels, but their colours also choose the tokens' ages and intervals.
    if (evidence.has("place/valueTokens") || (is_coloured && evidence.has("place@initialMarking"))) {
        net.throw_error("this is a coloured (high-level) net of another kind than the symmetric nets that pnsim reads",
                        "Export it as standard PNML, or unfold it in its own tool");
    }
    return is_coloured ? std::make_unique<Symmetric>(net) : nullptr;
}

}  // namespace pnsim::formats
