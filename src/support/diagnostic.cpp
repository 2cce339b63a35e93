// Puts the parts of errors and notes together as text, and respells the options that they name.
#include <algorithm>

#include "pnsim/support/error.hpp"

namespace pnsim {
namespace {

std::string as_sentence(const std::string& hint) { return hint.ends_with('?') ? hint : hint + "."; }

}  // namespace

SourcePosition SourcePosition::in(std::string source, int line) {
    return {std::make_shared<const std::string>(std::move(source)), line};
}

std::string SourcePosition::text() const {
    if (!source) return {};
    if (line == 0) return *source;
    return *source + ":" + std::to_string(line) + (column > 0 ? ":" + std::to_string(column) : "");
}

std::string Diagnostic::text() const {
    const std::string where = position.text();
    return context + (where.empty() ? "" : where + ": ") + (cause.ends_with('.') ? cause : as_sentence(cause)) +
           (hint.empty() ? "" : " " + as_sentence(hint));
}

Diagnostic Diagnostic::after(const std::string& words) const {
    return {position, cause, hint, code, subject, words + context};
}

void Diagnostic::add_hint(const std::string& more) { hint = hint.empty() ? more : as_sentence(hint) + " " + more; }

Error::Error(SourcePosition position, const std::string& cause, const std::string& hint, DiagnosticCode code,
             const std::string& subject)
    : Error(Diagnostic{std::move(position), cause, hint, code, subject}) {}

Error::Error(Diagnostic diagnostic) : std::runtime_error(diagnostic.text()), diagnostic_(std::move(diagnostic)) {
    const auto& source = position().source;
    if (code() != DiagnosticCode::general || !source || !source->starts_with('`') || !source->ends_with('`')) return;
    diagnostic_.code = DiagnosticCode::bad_option;
    diagnostic_.subject = source->substr(1, source->size() - 2);
}

Note::Note(std::string cause, std::string hint, DiagnosticCode code, std::string subject)
    : Note(Diagnostic{{}, std::move(cause), std::move(hint), code, std::move(subject)}) {}

Note::Note(Diagnostic diagnostic)
    : std::string(diagnostic.text()), parts_(std::make_shared<const Diagnostic>(std::move(diagnostic))) {}

std::string OptionSpelling::operator()(std::string_view message) const {
    std::string text;
    for (std::size_t open = message.find('`'); open != std::string_view::npos; open = message.find('`')) {
        const std::size_t close = message.find('`', open + 1);
        if (close == std::string_view::npos) break;
        const auto entry = std::ranges::find(names, message.substr(open + 1, close - open - 1),
                                             &std::pair<std::string_view, std::string_view>::first);
        // A user's text may hold a lone backtick, so the one that closes an unknown name may open a known one.
        const bool is_known = entry != names.end();
        text.append(message.substr(0, is_known ? open : close)).append(is_known ? entry->second : "");
        message.remove_prefix(is_known ? close + 1 : close);
    }
    return text.append(message);
}

Notes OptionSpelling::operator()(Notes notes) const {
    for (Note& note : notes) {
        if ((*this)(note) == note) continue;
        Diagnostic parts = note.diagnostic();
        for (std::string* part : {&parts.cause, &parts.hint, &parts.context}) *part = (*this)(*part);
        if (auto& source = parts.position.source) source = std::make_shared<const std::string>((*this)(*source));
        note = Note(std::move(parts));
    }
    return notes;
}

}  // namespace pnsim
