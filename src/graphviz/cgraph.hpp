// What drawing and reading share of Graphviz.
#pragma once

#include <cgraph.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>

#include "model/words.hpp"

namespace pnsim::graphviz {

/// Graphviz is not thread-safe, so every call of it is made under this.
inline std::mutex& turn() {
    static std::mutex mutex;
    return mutex;
}

/// cgraph's strings are not const, but it only reads them.
inline char* text(const std::string& string) { return const_cast<char*>(string.c_str()); }  // NOLINT(*-const-cast)

using Graph = std::unique_ptr<Agraph_t, decltype(&agclose)>;

/// Empty if there was none.
inline std::string last_error() {
    const std::unique_ptr<char, decltype(&std::free)> reason(aglasterr(), std::free);
    return reason ? printable(trimmed(reason.get())) : "";
}

}  // namespace pnsim::graphviz
