// LoLA's place/transition nets: PLACE, MARKING, and a TRANSITION with CONSUME and PRODUCE for each transition.
#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "formats/readers.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// Cuts LoLA's text into words and punctuation, without its comments.
class LolaWords {
public:
    LolaWords(std::string_view text, SourcePosition source) : rest_(text), source_(std::move(source)) { take(); }

    /// The next word; empty at the end.
    [[nodiscard]] std::string_view peek() const { return next_; }
    [[nodiscard]] SourcePosition position() const { return source_.at_line(line_); }

    std::string_view take() {
        const std::string_view taken = next_;
        skip_blanks_and_comments();
        next_ = rest_.substr(0, std::max<std::size_t>(1, rest_.find_first_of(",;:(){} \t\n")));
        rest_.remove_prefix(next_.size());
        return taken;
    }

private:
    void skip(std::size_t length) {
        line_ += static_cast<int>(std::ranges::count(rest_.substr(0, length), '\n'));
        rest_.remove_prefix(length);
    }

    void skip_blanks_and_comments() {
        while (true) {
            const std::size_t start = rest_.find_first_not_of(" \t\n");
            if (start == std::string_view::npos) return rest_.remove_prefix(rest_.size());
            skip(start);
            if (!rest_.starts_with('{') && !rest_.starts_with("/*")) return;
            const std::size_t end = rest_.starts_with('{') ? end_of_braces() : rest_.find("*/", 2);
            if (end == std::string_view::npos) throw Error(position(), "this comment never ends", "Close it");
            skip(end + (rest_.starts_with('{') ? 1 : 2));
        }
    }

    /// LoLA's comment in braces runs to the last closing brace of its line, and so swallows what stands between two
    /// comments. Its author may well have meant that to count.
    [[nodiscard]] std::size_t end_of_braces() const {
        const std::string_view line = rest_.substr(0, rest_.find('\n'));
        const std::size_t last = line.rfind('}');
        if (last == std::string_view::npos) return rest_.find('}');
        int depth = 0;
        for (const char c : line.substr(0, last)) {
            depth += c == '{' ? 1 : 0;
            if (depth == 0 && c != ' ' && c != '\t' && line.find('{', line.find('}')) < last) {
                throw Error(position(), "LoLA would skip what stands between the two comments of this line",
                            "Write them as /* ... */, or put each on a line of its own");
            }
            depth -= c == '}' && depth > 0 ? 1 : 0;
        }
        return last;
    }

    std::string_view rest_;
    SourcePosition source_;
    std::string_view next_;
    int line_ = 1;
};

class LolaReader {
public:
    LolaReader(std::string_view text, const SourcePosition& source)
        : words_(text, source), net_{.position = source, .dialect = "LoLA"} {}

    Net read() {
        expect("PLACE");
        while (!accept("MARKING")) read_places();
        read_marking();
        while (accept("TRANSITION")) read_transition();
        // The first version of LoLA had its question at the end of the net.
        if (words_.peek() == "ANALYSE" || words_.peek() == "FORMULA") {
            net_.notes.push_back("The question from line " + std::to_string(words_.position().line) +
                                 " on is ignored.");
        } else if (!words_.peek().empty()) {
            fail("TRANSITION");
        }
        if (has_fairness_) net_.notes.emplace_back("WEAK FAIR and STRONG FAIR are ignored: every path counts.");
        return std::move(net_);
    }

private:
    /// A place in a list, with its tokens or its arc's weight.
    struct Item {
        std::size_t place = 0;
        Tokens count = 1;
        SourcePosition position;
    };

    [[noreturn]] void fail(const std::string& expected) const {
        constexpr std::array of_colours{"SORT", "FUNCTION", "VAR", "GUARD"};
        const std::string_view word = words_.peek();
        if (std::ranges::find(of_colours, word) != of_colours.end()) {
            throw Error(words_.position(),
                        quote(word) + " belongs to LoLA's high-level nets, which pnsim does not read",
                        "Unfold the net in LoLA, and open the result");
        }
        throw Error(
            words_.position(),
            "there is " + (word.empty() ? "the end of the file" : quote(word)) + " where " + expected + " should be",
            "LoLA's form is: PLACE p, q; MARKING p: 2; TRANSITION t CONSUME p: 1; PRODUCE q: 1;");
    }

    bool accept(std::string_view word) {
        if (words_.peek() != word) return false;
        words_.take();
        return true;
    }

    void expect(std::string_view word) {
        if (!accept(word)) fail(quote(word));
    }

    std::string_view name(const std::string& expected) {
        constexpr std::array keywords{"PLACE", "MARKING", "TRANSITION", "CONSUME", "PRODUCE", "SAFE"};
        const std::string_view word = words_.peek();
        if (word.empty() || word.find_first_of(",;:(){}") == 0 || std::ranges::find(keywords, word) != keywords.end())
            fail(expected);
        return words_.take();
    }

    Tokens count() {
        const std::string_view word = words_.peek();
        Tokens value = 0;
        const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), value);
        if (fault != std::errc{} || end != word.data() + word.size() || value < 0) fail("a whole number below 2^63");
        words_.take();
        return value;
    }

    /// SAFE is a promise that lets LoLA save memory. It is no capacity, and so changes nothing here.
    void read_places() {
        if (accept("SAFE")) {
            if (words_.peek() != ":") count();
            expect(":");
        }
        for (bool has_more = true; has_more; has_more = accept(",")) {
            const SourcePosition position = words_.position();
            const std::string_view place = name(net_.places.empty() ? "a place" : "a place or MARKING");
            if (!places_.emplace(place, net_.places.size()).second)
                throw Error(position, "two places are named " + quote(place), "Rename one");
            net_.places.push_back({Node{.id = std::string(place), .position = position}});
        }
        expect(";");
    }

    /// A place that is listed twice gets the sum.
    std::vector<Item> read_list() {
        std::vector<Item> items;
        std::unordered_map<std::size_t, std::size_t> indices;
        for (bool has_more = words_.peek() != ";"; has_more; has_more = accept(",") && words_.peek() != ";") {
            const SourcePosition position = words_.position();
            const std::size_t place = index_of(name("a place"), position);
            const auto [entry, is_new] = indices.emplace(place, items.size());
            if (is_new) items.push_back({place, 0, position});
            Tokens& sum = items[entry->second].count;
            if (__builtin_add_overflow(sum, accept(":") ? count() : 1, &sum))
                throw Error(position, "these tokens add up to 2^63 or more", "Use fewer");
        }
        expect(";");
        return items;
    }

    std::size_t index_of(std::string_view place, const SourcePosition& position) const {
        if (const auto found = places_.find(place); found != places_.end()) return found->second;
        std::vector<std::string> known;
        known.reserve(net_.places.size());
        for (const Place& declared : net_.places) known.push_back(declared.id);
        throw Error(position, "PLACE does not list " + quote(place), suggest(place, known, "places"));
    }

    void read_marking() {
        for (const auto& [place, tokens, position] : read_list()) {
            if (tokens > 0) set(net_.places[place], "tokens", std::to_string(tokens), position);
        }
    }

    void read_transition() {
        const SourcePosition position = words_.position();
        const std::string_view transition = name("the name of a transition");
        if (!transitions_.insert(transition).second)
            throw Error(position, "two transitions are named " + quote(transition), "Rename one");
        if (accept("WEAK") || accept("STRONG")) {
            expect("FAIR");
            has_fairness_ = true;
        }
        for (const ArcKind kind : {ArcKind::input, ArcKind::output}) {
            expect(kind == ArcKind::input ? "CONSUME" : "PRODUCE");
            for (const Item& item : read_list()) {
                if (item.count == 0) continue;
                net_.arcs.push_back({kind, item.place, net_.transitions.size(), std::nullopt, item.position});
                if (item.count > 1)
                    net_.arcs.back().weight.emplace(std::to_string(item.count), item.position, "the weight");
            }
        }
        net_.transitions.push_back({Node{.id = std::string(transition), .position = position}});
    }

    LolaWords words_;
    Net net_;
    std::unordered_map<std::string_view, std::size_t> places_;
    std::unordered_set<std::string_view> transitions_;
    bool has_fairness_ = false;
};

}  // namespace

bool looks_like_lola(std::string_view text) {
    const std::string_view start = trimmed(text);
    const bool begins_so =
        start.starts_with("PLACE") || start.starts_with("SORT") || start.starts_with('{') || start.starts_with("/*");
    return begins_so && text.find("MARKING") != std::string_view::npos &&
           text.find("CONSUME") != std::string_view::npos;
}

Net read_lola(std::string_view text, const SourcePosition& source) { return LolaReader(text, source).read(); }

}  // namespace pnsim::formats
