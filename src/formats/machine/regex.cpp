// Reads a regular expression, and builds an acceptor with empty moves for it. Neither step recurses, since a pattern
// that a program wrote may nest to any depth.
#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "formats/machine/forms.hpp"
#include "formats/text.hpp"
#include "model/machines.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::uint32_t unbounded = UINT32_MAX;
constexpr double largest_regex = 10'000'000;

/// A node of the syntax tree. A sequence without parts is ε, and a class without characters is ∅.
struct Term {
    enum class Kind : std::uint8_t { characters, sequence, choice, repetition };

    Kind kind = Kind::sequence;
    std::vector<std::uint32_t> parts;  ///< the characters, or the numbers of other terms
    std::uint32_t least = 0, most = 0;
    double size = 1;  ///< at least half of its states and moves, with the repetitions written out
};

std::string text_of_character(char32_t character) {
    std::string text;
    append_character(text, character);
    return text;
}

class RegexParser {
public:
    RegexParser(std::string_view pattern, SourcePosition source) : source_(std::move(source)) {
        while (!pattern.empty()) text_ += take_character(pattern);
    }

    /// The root is the last term.
    std::vector<Term> parse() {
        if (text_.empty()) throw Error(source_, "the pattern is empty", "Write ε for the empty word, or ∅ for no word");
        groups_.emplace_back();
        while (at_ < text_.size()) read_next();
        if (groups_.size() > 1)
            fail(groups_.back().begin, "is never closed", "Add a ), or write \\( for the character");
        add({Term::Kind::sequence, {close_group()}});
        return std::move(terms_);
    }

    std::set<char32_t> alphabet;
    Notes notes;

private:
    struct Group {
        std::size_t begin = 0;
        std::vector<std::uint32_t> alternatives, sequence;
    };

    [[noreturn]] void fail(std::size_t at, const std::string& fault, const std::string& hint) const {
        throw Error(source_,
                    "the " + text_of_character(text_[at]) + " at character " + std::to_string(at + 1) + " " + fault,
                    hint);
    }

    void note_once(const char* note) {
        if (std::ranges::count(notes, std::string_view(note)) == 0) notes.emplace_back(note);
    }

    std::uint32_t add(Term term) {
        for (const std::uint32_t part : term.parts)
            term.size += term.kind == Term::Kind::characters ? 1 : terms_[part].size;
        if (term.kind == Term::Kind::repetition)
            term.size *= std::max(1U, term.most == unbounded ? term.least : term.most);
        if (term.size > largest_regex) {
            throw Error(source_, "with its repetitions written out, the pattern has more than 10 million parts",
                        "Lower the counts", DiagnosticCode::limit_reached);
        }
        terms_.push_back(std::move(term));
        return static_cast<std::uint32_t>(terms_.size() - 1);
    }

    std::uint32_t joined(Term::Kind kind, std::vector<std::uint32_t> parts) {
        return parts.size() == 1 ? parts.front() : add({kind, std::move(parts)});
    }

    void close_alternative() {
        Group& group = groups_.back();
        group.alternatives.push_back(joined(Term::Kind::sequence, std::exchange(group.sequence, {})));
    }

    std::uint32_t close_group() {
        close_alternative();
        const std::uint32_t term = joined(Term::Kind::choice, std::move(groups_.back().alternatives));
        groups_.pop_back();
        return term;
    }

    void append(std::uint32_t term) { groups_.back().sequence.push_back(term); }

    void append_characters(std::vector<std::uint32_t> characters) {
        alphabet.insert(characters.begin(), characters.end());
        append(add({Term::Kind::characters, std::move(characters)}));
    }

    void read_next() {
        const std::size_t here = at_++;
        switch (text_[here]) {
            case '(': groups_.push_back({here}); return;
            case ')':
                if (groups_.size() == 1) fail(here, "is unmatched", "Add a (, or write \\) for the character");
                return append(close_group());
            case '|': return close_alternative();
            case '*': return repeat(here, 0, unbounded);
            case '+': return repeat(here, 1, unbounded);
            case '?': return repeat(here, 0, 1);
            case '{': return read_counts(here);
            case '[': return read_class(here);
            case ']':
            case '}': fail(here, "is unmatched", "Put a \\ before it for the character");
            case U'ε': return append(add({}));
            case U'∅': return append_characters({});
            case ' ': note_once("A blank in the pattern is an input like any other."); break;
            case '^':
            case '$': note_once("A pattern matches whole words, and ^ and $ are inputs like any other."); break;
            case U'λ':
            case U'ϵ': note_once("Only ε is the empty word. λ and ϵ are inputs like any other."); break;
            default: break;
        }
        at_ = here;
        append_characters({take_literal()});
    }

    char32_t take_literal() {
        if (text_[at_] == '\\') {
            if (at_ + 1 == text_.size()) fail(at_, "quotes nothing", "Write \\\\ for the character");
            if (std::u32string_view(U"dDwWsSnt").find(text_[++at_]) != std::u32string_view::npos)
                note_once("A \\ only quotes the character after it, so \\d is d. Write a class as in [0-9].");
        }
        if (text_[at_] == '\n') throw Error(source_, "the pattern has several lines", "Write it on one; | means or");
        return text_[at_++];
    }

    void repeat(std::size_t here, std::uint32_t least, std::uint32_t most) {
        std::vector<std::uint32_t>& sequence = groups_.back().sequence;
        if (sequence.empty()) fail(here, "has nothing before it to repeat", "Put a \\ before it for the character");
        sequence.back() = add({Term::Kind::repetition, {sequence.back()}, least, most});
    }

    bool skip(char32_t character) {
        if (at_ == text_.size() || text_[at_] != character) return false;
        ++at_;
        return true;
    }

    std::optional<std::uint32_t> take_count() {
        constexpr std::uint32_t too_many = 100'000'000;
        std::optional<std::uint32_t> count;
        while (skip(' ')) continue;
        for (; at_ < text_.size() && text_[at_] >= '0' && text_[at_] <= '9'; ++at_)
            count = std::min<std::uint32_t>(too_many, 10 * count.value_or(0) + (text_[at_] - '0'));
        while (skip(' ')) continue;
        return count;
    }

    void read_counts(std::size_t here) {
        const std::optional<std::uint32_t> least = take_count();
        const std::uint32_t most = skip(',') ? take_count().value_or(unbounded) : least.value_or(0);
        if (!least || !skip('}'))
            fail(here, "lacks a count or its closing }", "Write {n}, {m,n} or {m,}; or \\{ for the character");
        if (*least > most) fail(here, "has a least count that is greater than its most", "Put the smaller first");
        repeat(here, *least, most);
    }

    void read_class(std::size_t here) {
        if (skip('^'))
            fail(here + 1, "would negate a class, which is not possible", "List the characters, or write \\^");
        if (text_.compare(at_, 2, U"[:") == 0) fail(at_, "begins a named class", "List the characters, as in [a-z]");
        std::vector<std::uint32_t> characters;
        while (!skip(']')) {
            if (at_ == text_.size()) fail(here, "is never closed", "Add a ], or write \\[ for the character");
            if (text_[at_] == U'ε' || text_[at_] == U'∅')
                fail(at_, "is in a class, which holds only characters", "Write [...]?, or put a \\ before it");
            const char32_t first = take_literal();
            char32_t last = first;
            if (const std::size_t dash = at_; at_ + 1 < text_.size() && text_[at_ + 1] != ']' && skip('-')) {
                last = take_literal();
                if (last < first) fail(dash, "makes a range that runs backwards", "Put the smaller character first");
            }
            for (char32_t character = first; character <= last; ++character) {
                if (character < 0xd800 || character > 0xdfff) characters.push_back(character);  // Surrogates are none.
            }
            listed_ += last - first + 1;
            if (listed_ > largest_regex) fail(here, "brings the classes to over 10 million characters", "Narrow them");
        }
        if (characters.empty()) fail(here, "begins an empty class", "Write ∅ for no word, or \\] for the character");
        append_characters(std::move(characters));
    }

    SourcePosition source_;
    std::u32string text_;
    std::size_t at_ = 0;
    std::vector<Term> terms_;
    std::vector<Group> groups_;
    double listed_ = 0;  ///< the characters of all classes
};

/// Begins with one edge that is labelled with the whole pattern, and takes the labels apart. No edge of a term leads
/// into the state that the term leaves, or out of the one that it enters, so terms can share those two. The states are
/// numbered as they are first left or entered, which is from left to right in the pattern.
class RegexBuilder {
public:
    RegexBuilder(const std::vector<Term>& terms, const std::set<char32_t>& alphabet)
        : terms_(terms), alphabet_(alphabet.begin(), alphabet.end()) {}

    Machine build() {
        const std::uint32_t start = fresh();
        const std::uint32_t end = fresh();
        Machine acceptor{.kind = MachineKind::acceptor, .start = state(start)};
        for (open_.push_back({static_cast<std::uint32_t>(terms_.size() - 1), start, end}); !open_.empty();) {
            const Task task = open_.back();
            open_.pop_back();
            const auto first_part = std::ssize(open_);
            take_apart(task);
            std::reverse(open_.begin() + first_part, open_.end());
        }
        const StateIndex accepting = state(end);
        acceptor.states = numbered_names("q", count_);
        for (const char32_t character : alphabet_) acceptor.inputs.add(text_of_character(character));
        list_moves(acceptor, std::move(moves_));
        acceptor.accepting[accepting] = true;
        return acceptor;
    }

private:
    static constexpr std::uint32_t empty_word = UINT32_MAX;

    struct Task {
        std::uint32_t term, from, to;
    };

    std::uint32_t fresh() {
        numbers_.push_back(no_state);
        return static_cast<std::uint32_t>(numbers_.size() - 1);
    }

    StateIndex state(std::uint32_t point) {
        if (numbers_[point] == no_state) numbers_[point] = StateIndex{count_++};
        return numbers_[point];
    }

    /// Plans the term from `from` to `to`, or to a new point, which it returns.
    std::uint32_t plan(std::uint32_t term, std::uint32_t from, std::optional<std::uint32_t> to = {}) {
        return open_.emplace_back(Task{term, from, to ? *to : fresh()}).to;
    }

    void take_apart(Task task) {
        if (task.term == empty_word) {
            if (task.from != task.to) moves_.push_back({state(task.from), empty_input, state(task.to)});
            return;
        }
        const Term& term = terms_[task.term];
        if (term.kind == Term::Kind::repetition) return take_apart_repetition(term, task.from, task.to);
        if (term.kind == Term::Kind::sequence && term.parts.empty()) plan(empty_word, task.from, task.to);
        for (const std::uint32_t& part : term.parts) {
            if (term.kind == Term::Kind::characters) {
                const auto input =
                    static_cast<InputIndex>(std::ranges::lower_bound(alphabet_, part) - alphabet_.begin());
                moves_.push_back({state(task.from), input, state(task.to)});
            } else if (term.kind == Term::Kind::choice || &part == &term.parts.back()) {
                plan(part, task.from, task.to);
            } else {
                task.from = plan(part, task.from);
            }
        }
    }

    void take_apart_repetition(const Term& term, std::uint32_t from, std::uint32_t to) {
        const std::uint32_t part = term.parts.front();
        if (term.most == unbounded) {
            for (std::uint32_t i = 1; i < term.least; ++i) from = plan(part, from);
            const std::uint32_t before = plan(empty_word, from);
            const std::uint32_t after = term.least == 0 ? plan(part, before, before) : plan(part, before);
            plan(empty_word, after, before);  // NOLINT(*-suspicious-call-argument): the term comes first.
            plan(empty_word, after, to);      // NOLINT(*-suspicious-call-argument): the term comes first.
            return;
        }
        if (term.most == 0) plan(empty_word, from, to);
        for (std::uint32_t i = 0; i < term.most; ++i) {
            const std::uint32_t next = i + 1 == term.most ? plan(part, from, to) : plan(part, from);
            if (i >= term.least) plan(empty_word, from, to);
            from = next;
        }
    }

    const std::vector<Term>& terms_;
    std::vector<std::uint32_t> alphabet_;
    std::vector<Task> open_;
    std::vector<StateIndex> numbers_;  ///< the state of each point
    std::uint32_t count_ = 0;
    std::vector<Move> moves_;
};

}  // namespace

Machine read_regex(std::string_view pattern, const SourcePosition& source) {
    RegexParser parser(pattern, source);
    const std::vector<Term> terms = parser.parse();
    Machine acceptor = RegexBuilder(terms, parser.alphabet).build();
    acceptor.position = source;
    acceptor.dialect = "a regular expression";
    acceptor.notes = std::move(parser.notes);
    return acceptor;
}

Machine read_regex_file(std::string_view text, const SourcePosition& source) {
    const std::string_view pattern = trimmed(text);
    // A blank at the end belongs to the pattern if a backslash quotes it.
    const std::size_t backslashes = pattern.size() - 1 - pattern.find_last_not_of('\\');
    const bool ends_in_blank =
        backslashes % 2 == 1 && text.substr(pattern.data() - text.data() + pattern.size()).starts_with(' ');
    return read_regex({pattern.data(), pattern.size() + (ends_in_blank ? 1 : 0)}, source);
}

}  // namespace pnsim::formats

pnsim::Machine pnsim::from_regex(std::string_view pattern) {
    const SourcePosition source = SourcePosition::in("the pattern " + quote(pattern));
    return formats::read_regex(formats::decode(pattern, "UTF-8", source), source);
}
