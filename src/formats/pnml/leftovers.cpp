#include "formats/pnml/leftovers.hpp"

#include <algorithm>
#include <array>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::array<std::string_view, 9> pictures_and_labels{
    "graphics", "name", "label", "labels", "arcpath", "breakPoint", "exported", "description", "finalmarkings"};

/// Tools whose blocks hold only layout, or only restate the net.
constexpr std::array<std::string_view, 4> harmless_tools{"nupn", "ProM", "org.pnml.tools.epnk.diagraminfo", "JARP"};

constexpr std::array<std::string_view, 25> words_of_meaning{
    "time",  "delay", "duration",   "rate",    "distrib", "interval",    "prior",     "prob",    "weight",
    "guard", "capac", "server",     "marking", "token",   "inscription", "multiplic", "inhibit", "invariant",
    "set",   "place", "transition", "arc",     "type",    "condition",   "variable"};

template <std::size_t Size>
bool is_among(std::string_view word, const std::array<std::string_view, Size>& words) {
    return std::ranges::find(words, word) != words.end();
}

bool has_meaning(std::string_view name) {
    const std::string lower = lower_case(name);
    if (lower.find("offset") != std::string::npos) return false;
    // The short words are common inside others, so they count only at the start.
    return std::ranges::any_of(words_of_meaning, [&](std::string_view word) {
        const std::size_t at = lower.find(word);
        return at == 0 || (at != std::string::npos && (word.size() > 4 || word == "time"));
    });
}

/// The first name in it that speaks of behaviour.
std::string meaning_in(const Element& element) {
    std::string found;
    std::ignore = element.contains([&](const Element& inner) {
        if (has_meaning(inner.name())) found = inner.name();
        for (const auto& [name, value] : inner.attributes()) {
            const bool is_key = name == "key" || name == "name";
            if (found.empty() && has_meaning(is_key ? value : name)) found = is_key ? value : name;
        }
        return !found.empty();
    });
    return found;
}

constexpr const char* hint =
    R"(Remove it, and say the same with <toolspecific tool="pnsim" version="1"><set .../></toolspecific>)";

}  // namespace

void Leftovers::check(const Element& element) {
    for (const Element& child : element.children()) {
        if (child.was_read() || is_among(child.name(), pictures_and_labels)) continue;
        const std::string_view tool = child.name() == "toolspecific" ? child.attribute("tool").value_or("") : "";
        if (is_among(tool, harmless_tools)) continue;
        if (lower_case(tool) == "pnsim")
            child.throw_error("pnsim's settings are not read here",
                              "Write tool=\"pnsim\", in a net, place, transition or arc");
        if (const std::string word = meaning_in(child); !word.empty()) {
            child.throw_error(quote(word) + (tool.empty() ? "" : " of the tool " + quote(tool)) +
                                  " may change how the net behaves, and pnsim does not understand it",
                              hint);
        }
        first_lines_.try_emplace(tool.empty() ? "<" + std::string(child.name()) + ">" : "the data of " + quote(tool),
                                 child.position().line);
    }
    const bool typed = element.name() == "arc" || element.name() == "net";
    for (const auto& [name, value] : element.attributes()) {
        if ((typed && name == "type") || !has_meaning(name) || element.was_read()) continue;
        element.throw_error("the attribute " + quote(name) + " of this <" + printable(element.name()) +
                                "> may change how the net behaves, and pnsim does not understand it",
                            hint);
    }
}

void Leftovers::add_notes(Net& net) const {
    std::vector<std::string> items;
    items.reserve(first_lines_.size());
    for (const auto& [what, line] : first_lines_) items.push_back(what + " (line " + std::to_string(line) + ")");
    if (!items.empty()) net.notes.push_back("Ignored: " + listed(items) + ".");
}

}  // namespace pnsim::formats
