// JFLAP's .jff, in the layout of versions 4 to 7 and in that of version 8.
#include <map>
#include <utility>

#include "formats/machine/forms.hpp"
#include "support/unicode.hpp"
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
            if (is_acceptor() && state.child("final")) builder_.accept(names_.at(id));
        }
        for (const Element& move : children_called(automaton, "transition")) {
            if (is_acceptor()) {
                add_word(move, state_of(move, text_of(move, "from")), "read", state_of(move, text_of(move, "to")));
                continue;
            }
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
            is_acceptor() ? add_letters(symbol.text()) : void(builder_.at(symbol.position()).input(symbol.text()));
        for (const Element& state : children_called(part("final_states"), "state")) {
            if (is_acceptor()) builder_.accept(state_of(state, text_of(state, "id")));
        }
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
            if (is_acceptor()) {
                add_word(move, state_in(move, "from"), "input", state_in(move, "to"));
                continue;
            }
            const std::pair cell(state_in(move, "from"), input_of(move, "input"));
            builder_.at(move.position()).move(cell.first, cell.second, state_in(move, "to"), outputs[cell]);
        }
        return finish("JFLAP 8");
    }

private:
    [[nodiscard]] bool is_acceptor() const { return kind_ == MachineKind::acceptor; }

    static std::string_view take_letter(std::string_view& word) {
        const std::string_view whole = word;
        take_character(word);
        return whole.substr(0, whole.size() - word.size());
    }

    void add_letters(std::string_view word) {
        while (!word.empty()) builder_.input(take_letter(word));
    }

    /// An acceptor's label is a word, so each letter but the last leads to a new state.
    void add_word(const Element& move, const std::string& from, std::string_view child, const std::string& to) {
        const std::optional<Element> label = move.child(child);
        const std::string word = label && label->attribute("blank") ? " " : text_of(move, child);
        builder_.at(move.position());
        if (word.empty()) builder_.empty_move(from, to);
        if (word == "λ" || word == "ε") literal_epsilon_ = word;
        std::string state = from;
        for (std::string_view rest = word; !rest.empty();) {
            const std::string_view letter = take_letter(rest);
            if (!rest.empty() && first_word_.empty()) first_word_ = word;
            std::string next =
                rest.empty() ? to
                             : std::string(shown_[shown_.add_distinct(from + "." + std::to_string(++inner_states_))]);
            builder_.move(state, letter, next);
            state = std::move(next);
        }
    }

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
        if (!first_word_.empty()) {
            machine.notes.push_back("As in JFLAP, a label such as " + quote(first_word_) +
                                    " is read letter by letter, through states that are added for it.");
        }
        if (!literal_epsilon_.empty()) {
            machine.notes.push_back("As in JFLAP, a label that was typed as " + literal_epsilon_ +
                                    " is an input like any other. An empty move has no label.");
        }
        return machine;
    }

    Element root_;
    MachineKind kind_;
    MachineBuilder builder_;
    Symbols shown_;
    std::map<std::string, std::string> names_;  ///< by id
    bool has_start_ = false;
    bool has_empty_input_ = false;
    std::string first_word_;  ///< the first label of several letters
    std::string literal_epsilon_;
    std::size_t inner_states_ = 0;
};

/// JFLAP 8 wraps a machine in the structures of its editor.
Element without_wrapping(Element structure) {
    while (structure.attribute("type") == "editor_panel" || structure.attribute("type") == "transition_graph" ||
           structure.attribute("type") == "block_editor_panel" || structure.attribute("type") == "block_graph") {
        const std::optional<Element> inner = structure.child("structure");
        if (!inner) break;
        structure = *inner;
    }
    return structure;
}

[[noreturn]] void refuse_type(const Element& structure, const std::string& type) {
    if (type == "re" || type == "regex") {
        structure.throw_error("this JFLAP file is a regular expression in JFLAP's notation",
                              "Write it as re:PATTERN, with | for + and ε for the empty word");
    }
    std::string what = "of the type " + quote(type);
    if (type == "pda") what = "a pushdown automaton";
    if (type.find("turing") != std::string::npos || type.ends_with("tm")) what = "a Turing machine";
    if (type == "grammar") what = "a grammar";
    if (type.find("system") != std::string::npos) what = "an L-system, which is a kind of grammar";
    structure.throw_error("this JFLAP file is " + what + ", not a finite automaton",
                          "Draw it in JFLAP as a finite automaton, or as a Mealy or Moore machine");
}

}  // namespace

std::string with_blank_labels_marked(std::string xml) {
    constexpr std::string_view blank = "<read> </read>";
    if (xml.find(blank) == std::string::npos) return xml;
    std::string marked;
    std::size_t begin = 0;
    for (std::size_t at = 0; (at = xml.find(blank, begin)) != std::string::npos; begin = at + blank.size())
        marked.append(xml, begin, at - begin).append(R"(<read blank=""/>)");
    return marked.append(xml, begin);
}

Machine read_jflap(const Element& root) {
    const Element structure = without_wrapping(root);
    const std::string type =
        structure.attribute("type") ? std::string(structure.required("type")) : text_of(structure, "type");
    if (type == "mealy" || type == "moore")
        return JflapReader(structure, type == "moore" ? MachineKind::moore : MachineKind::mealy).read_classic();
    if (type == "mealy_machine" || type == "moore_machine")
        return JflapReader(structure, type == "moore_machine" ? MachineKind::moore : MachineKind::mealy).read_eighth();
    if (type == "fa") return JflapReader(structure, MachineKind::acceptor).read_classic();
    if (type == "fsa") return JflapReader(structure, MachineKind::acceptor).read_eighth();
    refuse_type(structure, type);
}

}  // namespace pnsim::formats
