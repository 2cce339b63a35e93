// The exception for bad input.
#pragma once

#include <stdexcept>
#include <string>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// The one exception that the library throws for bad input. `what()` reads "file:line: cause. Hint."
class Error : public std::runtime_error {
public:
    /// An error whose position is an option of the library gets the code bad_option, with that option as its subject.
    Error(SourcePosition position, const std::string& cause, const std::string& hint = {}, DiagnosticCode code = {},
          const std::string& subject = {});
    explicit Error(Diagnostic diagnostic);

    [[nodiscard]] const Diagnostic& diagnostic() const noexcept { return diagnostic_; }
    [[nodiscard]] DiagnosticCode code() const noexcept { return diagnostic_.code; }
    [[nodiscard]] const SourcePosition& position() const noexcept { return diagnostic_.position; }
    [[nodiscard]] const std::string& hint() const noexcept { return diagnostic_.hint; }

private:
    Diagnostic diagnostic_;
};

}  // namespace pnsim
