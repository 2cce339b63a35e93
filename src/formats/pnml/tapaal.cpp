// TAPAAL's own files, as far as they are untimed. Their data are attributes; read as standard PNML, they would lose
// every token.
#include <map>

#include "formats/pnml/dialect.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

[[noreturn]] void refuse_timed(const Element& where, const std::string& feature) {
    where.throw_error(
        "this is a timed-arc net: it has " + feature + ", and pnsim times transitions, not the ages of tokens",
        "Analyse it in TAPAAL, or export it as an untimed PNML and add delays with `set()`");
}

std::string without_blanks(std::string_view text) {
    std::string rest(text);
    std::erase(rest, ' ');
    return rest;
}

class Tapaal final : public Dialect {
public:
    explicit Tapaal(const Element& root) : root_(root) {}

    [[nodiscard]] std::string name() const override { return "TAPAAL"; }

    void read_net(const Element& element, Net& net) override {
        int components = 0;
        for (const Element& child : root_.children()) {
            if (child.name() == "net" && is_in_use(child) && ++components > 1) {
                child.throw_error("this is a second TAPAAL component, and they may share nodes",
                                  "Merge them in TAPAAL, or switch off all but one");
            }
            if (child.name() == "shared-place") shared_places_.emplace(child.required("name"), child);
            if (child.name() != "constant") continue;
            const std::string name(child.required("name"));
            net.parameters.push_back(
                {name, Expression(child.required("value"), child.position(), "the constant " + quote(name))});
        }
        if (const auto transport = element.child("transportArc")) refuse_timed(*transport, "a transport arc");
    }

    void read_place(const Element& element, Place& place) override {
        read_node(element, place);
        // A place that components share has its tokens and its invariant in the declaration outside them.
        const auto shared = shared_places_.find(place.name);
        const Element& declaration = shared == shared_places_.end() ? element : shared->second;
        if (without_blanks(declaration.attribute("invariant").value_or("<inf")) != "<inf")
            refuse_timed(declaration, "an age invariant");
        set(place, "tokens", declaration.attribute("initialMarking").value_or("0"), declaration.position());
    }

    void read_transition(const Element& element, Transition& transition) override {
        read_node(element, transition);
        has_players_ = has_players_ || element.attribute("player").value_or("0") != "0";
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        element.mark_read();
        if (element.attribute("type") == "transport") refuse_timed(element, "a transport arc");
        const std::string inscription = without_blanks(element.attribute("inscription").value_or("1"));
        const bool is_interval = inscription.starts_with('[') || inscription.starts_with('(');
        if (is_interval && inscription != "[0,inf)") refuse_timed(element, "the age interval " + quote(inscription));
        arc.set_weight(element.attribute("weight").value_or(is_interval ? "1" : inscription.c_str()), element);
    }

    void finish(Net& net) override {
        if (has_players_) net.notes.emplace_back("This is a game; the transitions of both players are taken alike.");
    }

private:
    static void read_node(const Element& element, Node& node) {
        element.mark_read();
        node.name = element.attribute("name").value_or("");
        node.layout = element.point("positionX", "positionY");
    }

    Element root_;
    std::map<std::string, Element> shared_places_;  ///< by name
    bool has_players_ = false;
};

}  // namespace

std::unique_ptr<Dialect> tapaal_dialect(const Evidence& evidence) {
    if (!evidence.has("place@initialMarking")) return nullptr;
    // Its stochastic nets have high-level inscriptions even without colours, so this comes before the test for those.
    const auto feature = evidence.document.root().child("feature");
    if (feature ? feature->attribute("isStochastic") == "true" : evidence.has("transition@distribution")) {
        refuse_timed(feature.value_or(evidence.net), "TAPAAL's stochastic firing");
    }
    return std::make_unique<Tapaal>(evidence.document.root());
}

}  // namespace pnsim::formats
