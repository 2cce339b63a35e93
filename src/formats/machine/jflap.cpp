// JFLAP's .jff, in the layout of versions 4 to 7 and in that of version 8.
#include <map>
#include <utility>

#include "formats/machine/forms.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

std::vector<Element> children_called(const std::optional<Element>& parent, std::string_view name) {
    std::vector<Element> found = parent ? parent->children() : std::vector<Element>{};
    std::erase_if(found, [&](const Element& child) { return child.name() != name; });
    return found;
}

std::string text_of(const Element& parent, std::string_view child) {
    const auto found = parent.child(child);
    return found ? found->text() : "";
}

class JflapReader {
public:
    JflapReader(const Element& root, MachineKind kind) : root_(root), kind_(kind), builder_(kind) {}

    Machine read_classic() {
        const Element automaton = root_.child("automaton").value_or(root_);
        for (const Element& state : children_called(automaton, "state")) {
            const std::string id(trimmed(state.required("id")));
            declare(state, id, std::string(trimmed(state.attribute("name").value_or(""))));
            if (kind_ == MachineKind::moore) builder_.state(names_.at(id), text_of(state, "output"));
            if (state.child("initial")) begin_at(state, names_.at(id));
        }
        for (const Element& move : children_called(automaton, "transition")) {
            builder_.at(move.position())
                .move(state_of(move, text_of(move, "from")), input_of(move, "read"),
                      state_of(move, text_of(move, "to")),
                      kind_ == MachineKind::moore ? "" : text_of(move, "transout"));
        }
        return finish("JFLAP");
    }

    Machine read_eighth() {
        for (const Element& state : children_called(part("state_set"), "state"))
            declare(state, text_of(state, "id"), text_of(state, "name"));
        for (const Element& symbol : children_called(part("input_alph"), "symbol"))
            builder_.at(symbol.position()).input(symbol.text());
        for (const Element& state : children_called(part("start_state"), "state"))
            begin_at(state, state_of(state, text_of(state, "id")));
        const auto state_in = [&](const Element& parent, std::string_view role) {
            return state_of(parent, text_of(parent.child(role).value_or(parent), "id"));
        };
        std::map<std::pair<std::string, std::string>, std::string> outputs;
        for (const Element& entry : children_called(part("output_set"), "output_func")) {
            if (kind_ == MachineKind::moore) {
                builder_.at(entry.position()).state(state_in(entry, "state"), text_of(entry, "output"));
            } else {
                outputs[{state_in(entry, "state"), input_of(entry, "input")}] = text_of(entry, "output");
            }
        }
        for (const Element& move : children_called(part("transition_set"), "fsa_trans")) {
            const std::pair cell(state_in(move, "from"), input_of(move, "input"));
            builder_.at(move.position()).move(cell.first, cell.second, state_in(move, "to"), outputs[cell]);
        }
        return finish("JFLAP 8");
    }

private:
    [[nodiscard]] std::optional<Element> part(std::string_view type) const {
        for (const Element& child : children_called(root_, "structure")) {
            if (child.attribute("type") == type) return child;
        }
        return std::nullopt;
    }

    /// JFLAP lets two states have one name, so the names are made distinct.
    void declare(const Element& state, const std::string& id, const std::string& name) {
        const std::string_view distinct = shown_[shown_.add_distinct(name.empty() ? "q" + id : name)];
        if (!names_.emplace(id, distinct).second)
            state.throw_error("two states have the id " + quote(id), "Change one");
        builder_.at(state.position()).state(distinct);
    }

    void begin_at(const Element& state, const std::string& name) {
        if (std::exchange(has_start_, true)) state.throw_error("this is a second initial state", "Mark only one");
        builder_.start(name);
    }

    [[nodiscard]] std::string state_of(const Element& user, const std::string& id) const {
        const auto found = names_.find(id);
        if (found == names_.end())
            user.throw_error("no state has the id " + quote(id), "Save the file from JFLAP again");
        return found->second;
    }

    std::string input_of(const Element& parent, std::string_view child) {
        const std::string input = text_of(parent, child);
        has_empty_input_ = has_empty_input_ || input.empty();
        return input.empty() ? "λ" : input;
    }

    Machine finish(const std::string& dialect) {
        Machine machine = builder_.at(root_.position()).build();
        machine.dialect = dialect;
        if (!has_start_) machine.start = no_state;
        if (has_empty_input_)
            machine.notes.emplace_back("A move that reads nothing is taken to read an input called λ, like any other.");
        return machine;
    }

    Element root_;
    MachineKind kind_;
    MachineBuilder builder_;
    Symbols shown_;
    std::map<std::string, std::string> names_;  ///< by id
    bool has_start_ = false;
    bool has_empty_input_ = false;
};

}  // namespace

Machine read_jflap(const Element& structure) {
    const std::string type =
        structure.attribute("type") ? std::string(structure.required("type")) : text_of(structure, "type");
    if (type == "mealy" || type == "moore")
        return JflapReader(structure, type == "moore" ? MachineKind::moore : MachineKind::mealy).read_classic();
    if (type == "mealy_machine" || type == "moore_machine")
        return JflapReader(structure, type == "moore_machine" ? MachineKind::moore : MachineKind::mealy).read_eighth();
    structure.throw_error("this JFLAP file is of the type " + quote(type) + ", not a Mealy or Moore machine",
                          "Draw it in JFLAP as one of those");
}

}  // namespace pnsim::formats
