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

/// The one exception that the library throws for bad input. `what()` reads "file:line: cause. Mend."
class Error : public std::runtime_error {
public:
    Error(SourcePosition position, const std::string& cause, const std::string& hint = {});

    [[nodiscard]] const SourcePosition& position() const noexcept { return position_; }

private:
    SourcePosition position_;
};

}  // namespace pnsim
