#include "pnsim/support/error.hpp"

#include <utility>

namespace pnsim {
namespace {

std::string message(const SourcePosition& position, const std::string& cause, const std::string& hint) {
    std::string text = position.text();
    if (!text.empty()) text += ": ";
    text += cause + (cause.ends_with('.') || cause.ends_with('?') ? "" : ".");
    if (!hint.empty()) text += " " + hint + (hint.ends_with('?') ? "" : ".");
    return text;
}

}  // namespace

SourcePosition SourcePosition::in(std::string source, int line) {
    return {std::make_shared<const std::string>(std::move(source)), line};
}

std::string SourcePosition::text() const {
    if (!source) return {};
    if (line == 0) return *source;
    return *source + ":" + std::to_string(line) + (column > 0 ? ":" + std::to_string(column) : "");
}

Error::Error(SourcePosition position, const std::string& cause, const std::string& hint)
    : std::runtime_error(message(position, cause, hint)), position_(std::move(position)), cause_(cause), hint_(hint) {}

std::string Error::without_hint() const { return message(position_, cause_, {}); }

}  // namespace pnsim
