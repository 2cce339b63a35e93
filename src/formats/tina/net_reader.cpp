// Reads Tina's .net format: a list of declarations, each of which begins with a keyword.
#include <algorithm>
#include <array>

#include "formats/readers.hpp"
#include "formats/text.hpp"
#include "formats/tina/declarations.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

bool is_tina_keyword(std::string_view word) {
    constexpr std::array<std::string_view, 6> keywords{"net", "pl", "tr", "pr", "nt", "lb"};
    return std::ranges::count(keywords, word) > 0;
}

class TinaNetReader {
public:
    TinaNetReader(std::string_view text, const SourcePosition& source)
        : scanner_(text, source), declared_(source, "Tina .net") {}

    Net read() {
        while (!scanner_.at_end()) {
            if (!is_tina_keyword(scanner_.next_word())) {
                scanner_.fail(
                    "a declaration of Tina's .net format",
                    "Begin it with net, pl, tr, pr or nt, and put a name with other signs than _ and ' in braces");
            }
            read_declaration(scanner_.name("a keyword"));
        }
        return declared_.finish();
    }

private:
    void read_declaration(const std::string& keyword) {
        if (keyword == "tr") return read_transition();
        if (keyword == "pl") return read_place();
        if (keyword == "pr") return read_priorities();
        if (keyword == "net") {
            if (!scanner_.at_end_of_line()) declared_.net.name = scanner_.field("the net's name");
            return;
        }
        scanner_.name("a name");
        if (keyword == "nt") scanner_.count("0 or 1");
        scanner_.name("a text in braces");
    }

    bool sees_node() { return scanner_.sees_name() && !is_tina_keyword(scanner_.next_word()); }

    std::size_t node(bool is_place) {
        const SourcePosition position = scanner_.position();
        if (scanner_.at_end_of_line() && !sees_node()) scanner_.fail("a name");
        return is_place ? declared_.place(scanner_.name("the name of a place"), position)
                        : declared_.transition(scanner_.name("the name of a transition"), position);
    }

    void skip_label() {
        if (scanner_.accept(":")) scanner_.name("a label");
    }

    void read_transition() {
        const std::size_t transition = node(false);
        skip_label();
        const SourcePosition position = scanner_.position();
        const bool is_open_below = scanner_.accept("]");
        if (is_open_below || scanner_.accept("["))
            declared_.add_interval(transition, interval(is_open_below), position);
        read_arcs({.transition = transition}, true);
    }

    FiringInterval interval(bool is_open_below) {
        const std::string hint = "Write an interval as [1,2], ]1,2[ or [4,w[";
        FiringInterval read{.low = scanner_.time("the earliest time"), .is_open_below = is_open_below};
        scanner_.expect(",", hint);
        if (!scanner_.accept("w")) read.high = scanner_.time("the latest time, or w,");
        read.is_open_above = scanner_.accept("[");
        if (!read.is_open_above) scanner_.expect("]", hint);
        return read;
    }

    void read_place() {
        const std::size_t place = node(true);
        skip_label();
        if (const SourcePosition position = scanner_.position(); scanner_.accept("(")) {
            declared_.add_tokens(place, scanner_.count("the number of tokens"), position);
            scanner_.expect(")", "Write the tokens as in: pl p (2)");
        }
        read_arcs({.place = place}, false);
    }

    /// Reads `inputs -> outputs`, if they are there. `arc` has the node that is being declared.
    void read_arcs(Arc arc, bool lists_places) {
        const auto read_side = [&](ArcKind kind) {
            const std::size_t before = declared_.net.arcs.size();
            for (arc.kind = kind; sees_node();) {
                arc.position = scanner_.position();
                (lists_places ? arc.place : arc.transition) = node(lists_places);
                declared_.add_arc(arc, read_arc_label(scanner_, "*"));
            }
            return declared_.net.arcs.size() > before;
        };
        if (read_side(lists_places ? ArcKind::input : ArcKind::output)) {
            scanner_.expect("->", "Write inputs -> outputs, and put a name with other signs than _ and ' in braces");
        } else if (!scanner_.accept("->")) {
            return;
        }
        read_side(lists_places ? ArcKind::output : ArcKind::input);
    }

    void read_priorities() {
        const SourcePosition position = scanner_.position();
        const auto read_side = [&] {
            std::vector<std::size_t> transitions{node(false)};
            while (sees_node()) transitions.push_back(node(false));
            return transitions;
        };
        std::vector<std::size_t> higher = read_side();
        const bool is_reversed = scanner_.accept("<");
        if (!is_reversed) scanner_.expect(">", "Write a priority as in: pr a b > c");
        std::vector<std::size_t> lower = read_side();
        if (is_reversed) std::swap(higher, lower);
        for (const std::size_t first : higher) {
            for (const std::size_t second : lower) declared_.add_priority({first, second, position});
        }
    }

    TinaScanner scanner_;
    TinaDeclarations declared_;
};

}  // namespace

// In .pn text `tr: a -> b` is a transition, and `net x` gives the name, so neither is enough.
bool looks_like_tina_net(std::string_view text) {
    while (!text.empty()) {
        const std::string_view line = trimmed(take_line(text));
        if (line.empty() || line.starts_with('#')) continue;
        const std::string_view keyword = line.substr(0, line.find_first_of(" \t"));
        const std::string_view rest = trimmed(line.substr(keyword.size()));
        if (!is_tina_keyword(keyword) || rest.empty() || rest.starts_with(':') || rest.starts_with(',')) return false;
        if (keyword == "tr") return true;
    }
    return false;
}

Net read_tina_net(std::string_view text, const SourcePosition& source) { return TinaNetReader(text, source).read(); }

}  // namespace pnsim::formats
