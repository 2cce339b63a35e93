// Wrappers of Graphviz's C interface, for drawing and for reading, which also hide the changes made in Graphviz 13.
#pragma once

#include <cgraph.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>

#include "support/words.hpp"

namespace pnsim::graphviz {

/// Graphviz is not thread-safe, so every call to it is made while holding this mutex.
inline std::mutex& graphviz_mutex() {
    static std::mutex mutex;
    return mutex;
}

/// cgraph takes strings as non-const pointers, although it only reads them.
inline char* text(const std::string& string) { return const_cast<char*>(string.c_str()); }  // NOLINT(*-const-cast)

using Graph = std::unique_ptr<Agraph_t, int (*)(Agraph_t*)>;

/// Releases a string from `agstrdup_html`. Since Graphviz 13, `agstrfree` must be told that the string is HTML.
template <class Char>
void free_html_string(Agraph_t* graph, Char* html) {
    if constexpr (requires { agstrfree(graph, html, true); }) {
        agstrfree(graph, html, true);
    } else {
        agstrfree(graph, html);
    }
}

/// Sets the line number of the parser. Graphviz 13 has no such call, and starts every read at line 1.
template <class Int>
void set_parser_line([[maybe_unused]] Int line) {
    if constexpr (requires { agreadline(line); }) agreadline(line);
}

/// Graphviz's last error message, or an empty string if there was none.
inline std::string last_error() {
    const std::unique_ptr<char, void (*)(void*)> reason(aglasterr(), std::free);
    return reason ? printable(trimmed(reason.get())) : "";
}

}  // namespace pnsim::graphviz
