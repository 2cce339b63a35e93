#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace pnsim {

/// Where something was written: a file and a line, or an option such as "--set" and no line.
struct SourcePosition {
    std::shared_ptr<const std::string> source;
    int line = 0;
    int column = 0;

    [[nodiscard]] static SourcePosition in(std::string source, int line = 0);
    [[nodiscard]] SourcePosition at_line(int other) const { return {source, other}; }
    /// "net.pnml:12", "net.pn:12:5", "--set" or "".
    [[nodiscard]] std::string text() const;
};

/// The one exception that the library throws for bad input. `what()` reads "file:line: cause. Hint."
class Error : public std::runtime_error {
public:
    Error(SourcePosition position, const std::string& cause, const std::string& hint = {});

    [[nodiscard]] const SourcePosition& position() const noexcept { return position_; }
    /// The advice on how to mend the fault, as it was given to the constructor. It may be empty.
    [[nodiscard]] const std::string& hint() const noexcept { return hint_; }
    /// The message up to the hint: "file:line: cause."
    [[nodiscard]] std::string without_hint() const;

private:
    SourcePosition position_;
    std::string cause_;
    std::string hint_;
};

}  // namespace pnsim
