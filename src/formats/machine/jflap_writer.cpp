// JFLAP's .jff, in the layout of version 7, which version 8 also opens.
#include <tinyxml2.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/machine/forms.hpp"
#include "model/machines.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// JFLAP draws each state where the file puts it. On a circle no arrow passes through another state, but many states
/// fit the window only as a grid.
Point place_of_state(std::uint32_t state, std::uint32_t states) {
    constexpr std::uint32_t most_on_circle = 16;
    constexpr double margin = 90;
    constexpr double spacing = 130;
    if (states > most_on_circle) {
        const auto columns = static_cast<std::uint32_t>(std::ceil(std::sqrt(states)));
        const std::uint32_t row = state / columns;
        return {margin + spacing * (state % columns), margin + spacing * row};
    }
    const double radius = spacing * (states + 2) / (2 * std::numbers::pi);
    const double angle = 2 * std::numbers::pi * state / states;
    return {margin + radius * (1 - std::cos(angle)), margin + radius * (1 - std::sin(angle))};
}

class JflapWriter {
public:
    explicit JflapWriter(const Machine& machine) : machine_(machine) {}

    std::string write() {
        printer_.PushDeclaration(R"(xml version="1.0" encoding="UTF-8" standalone="no")");
        printer_.PushComment(own_jflap_comment);
        printer_.OpenElement("structure");
        element("type", machine_.is_acceptor() ? "fa" : (is_moore() ? "moore" : "mealy"));
        printer_.OpenElement("automaton");
        for (std::uint32_t z = 0; z < machine_.states.size(); ++z) write_state(z);
        for (std::uint32_t z = 0; z < machine_.states.size(); ++z) {
            for (const Move& move : machine_.moves_from(StateIndex{z})) {
                if (move.to != no_state) write_move(move);
            }
        }
        printer_.CloseElement();
        printer_.CloseElement();
        return printer_.CStr();
    }

private:
    [[nodiscard]] bool is_moore() const { return machine_.kind == MachineKind::moore; }

    [[nodiscard]] std::string checked_name(std::string_view name) const {
        if (std::ranges::none_of(name, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n'; }))
            return std::string(name);
        throw Error(machine_.position, "XML cannot hold the control character in " + quote(name), "Write CSV");
    }

    void element(const char* name, std::string_view text = {}) {
        printer_.OpenElement(name);
        if (!text.empty()) printer_.PushText(checked_name(text).c_str());
        printer_.CloseElement();
    }

    void write_state(std::uint32_t z) {
        printer_.OpenElement("state");
        printer_.PushAttribute("id", z);
        printer_.PushAttribute("name", checked_name(machine_.states[z]).c_str());
        const Point place = place_of_state(z, machine_.states.size());
        element("x", std::to_string(std::lround(place.x)) + ".0");
        element("y", std::to_string(std::lround(place.y)) + ".0");
        if (z == machine_.start) element("initial");
        if (machine_.is_acceptor() && machine_.accepting[z]) element("final");
        if (is_moore()) element("output", machine_.outputs[machine_.output[z]]);
        printer_.CloseElement();
    }

    void write_move(const Move& move) {
        const std::string_view input = machine_.inputs[move.input];
        if (std::string_view rest = input; machine_.is_acceptor() && !input.empty()) {
            if (is_control(take_character(rest)) || !rest.empty()) {
                throw Error(machine_.position,
                            "JFLAP would read the input " + quote(input) +
                                (rest.empty() ? " as none" : " as a word of several characters"),
                            "Rename it to a single character, or write CSV or DOT");
            }
        }
        printer_.OpenElement("transition");
        element("from", std::to_string(move.from));
        element("to", std::to_string(move.to));
        element("read", input);
        if (!machine_.is_acceptor()) element("transout", machine_.outputs[move.output]);
        printer_.CloseElement();
    }

    const Machine& machine_;
    tinyxml2::XMLPrinter printer_;
};

}  // namespace

Written write_jflap(const Machine& machine) {
    constexpr std::size_t most_parts = 1'000'000;
    if (machine.states.size() + machine.next.size() + machine.rows.size() > most_parts)
        throw Error(machine.position, "a JFLAP file is for up to a million states and moves", "Write CSV");
    const Machine single = with_one_start(machine);
    Written written{JflapWriter(single).write()};
    if (single.states.size() > machine.states.size())
        written.notes.emplace_back("JFLAP allows one start, so a new one has an empty move to each of the others.");
    if (machine.kind == MachineKind::second_kind)
        written.notes.emplace_back("JFLAP has no second kind, so this is written as the equivalent Mealy machine.");
    note_idle_entries(machine, written);
    return written;
}

}  // namespace pnsim::formats
