// What the library has to say about its input, as values. An Error holds one Diagnostic, and so does a Note.
//
// A message names an option of the library in backticks, as in "Raise `RunOptions::budget`" or "Add it with `set()`".
// A program with names of its own for the options puts those in with an OptionSpelling.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pnsim {

/// Where something was written: a file and a line, or an option and no line.
struct SourcePosition {
    std::shared_ptr<const std::string> source;
    int line = 0;
    int column = 0;

    [[nodiscard]] static SourcePosition in(std::string source, int line = 0);
    [[nodiscard]] SourcePosition at_line(int other) const { return {source, other}; }
    /// "net.pnml:12", "net.pn:12:5", "`RunOptions::until`" or "".
    [[nodiscard]] std::string text() const;
};

/// The kinds of diagnostic that a caller may want to treat differently. Later versions may add more.
enum class DiagnosticCode : std::uint8_t {
    general,           ///< any that has no kind of its own
    bad_option,        ///< The option that is the subject has a value that cannot be used.
    needs_simulation,  ///< The net cannot be analysed exactly, and the hint advises simulating it.
    too_many_tokens,   ///< The place that is the subject has too many tokens to follow one by one.
    limit_reached,     ///< A limit or an interruption ended the solution of a Markov chain.
    assumed_start,     ///< The file marks no single start state, so the subject was taken for it.
};

/// The parts of an error or a note.
struct Diagnostic {
    SourcePosition position;
    std::string cause;
    std::string hint;  ///< how to mend it, without a full stop; may be empty
    DiagnosticCode code = DiagnosticCode::general;
    std::string subject;  ///< the name of the option, node or state that the code is about; may be empty
    std::string context;  ///< what the text begins with, such as "with agents=3: " at a point of a sweep

    /// "file:line: cause. Hint.", after the context.
    [[nodiscard]] std::string text() const;
    /// A copy whose context begins with `words`.
    [[nodiscard]] Diagnostic after(const std::string& words) const;
    /// Adds a sentence to the hint.
    void add_hint(const std::string& more);
};

/// A remark on a result. It is the string of its text, and also keeps the parts that the text was made from.
class Note : public std::string {
public:
    Note() = default;
    // NOLINTBEGIN(*-explicit-*): a plain sentence is a note.
    Note(std::string text) : std::string(std::move(text)) {}
    Note(const char* text) : std::string(text) {}
    // NOLINTEND(*-explicit-*)
    Note(std::string cause, std::string hint, DiagnosticCode code = {}, std::string subject = {});
    explicit Note(Diagnostic diagnostic);

    /// A note that was made from plain text, as a stored one is, has all of that as its cause.
    [[nodiscard]] Diagnostic diagnostic() const { return parts_ ? *parts_ : Diagnostic{.cause = *this}; }
    [[nodiscard]] DiagnosticCode code() const { return parts_ ? parts_->code : DiagnosticCode::general; }

private:
    std::shared_ptr<const Diagnostic> parts_;
};

/// A list of notes. It converts to and from a vector of strings, which is what version 0.2.0 had in its place.
class Notes : public std::vector<Note> {
public:
    using std::vector<Note>::vector;
    // NOLINTBEGIN(*-explicit-*)
    Notes(const std::vector<std::string>& texts) : std::vector<Note>(texts.begin(), texts.end()) {}
    operator std::vector<std::string>() const { return {begin(), end()}; }
    // NOLINTEND(*-explicit-*)
};

/// A program's own names for the library's options. The default keeps the library's.
struct OptionSpelling {
    /// Pairs of a name without its backticks, such as "RunOptions::until", and what to write for it. The caller keeps
    /// them alive.
    std::span<const std::pair<std::string_view, std::string_view>> names;

    /// Respells the options that a message names. Those that are not listed stay as they are.
    [[nodiscard]] std::string operator()(std::string_view message) const;
    /// The same for each note. Codes and subjects do not change.
    [[nodiscard]] Notes operator()(Notes notes) const;
};

}  // namespace pnsim
