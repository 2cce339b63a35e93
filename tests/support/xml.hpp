// Pieces of PNML.
#pragma once

#include <string>

namespace pnsim::test {

/// The content begins on line 2.
inline std::string pnml(const std::string& content, const std::string& attributes = "") {
    return "<pnml><net id='n' " + attributes + ">\n" + content + "</net></pnml>";
}

inline std::string tool(const std::string& name, const std::string& content) {
    return "<toolspecific tool='" + name + "' version='1'>" + content + "</toolspecific>";
}

inline std::string tag(const std::string& name, const std::string& content) {
    return "<" + name + ">" + content + "</" + name + ">";
}

inline std::string place(const std::string& id, int tokens = 0) {
    return "<place id='" + id + "'>" + tag("initialMarking", tag("text", std::to_string(tokens))) + "</place>";
}

inline std::string transition(const std::string& id, const std::string& content = "") {
    return "<transition id='" + id + "'>" + content + "</transition>";
}

inline std::string arc(const std::string& source, const std::string& target, const std::string& content = "") {
    return "<arc source='" + source + "' target='" + target + "'>" + content + "</arc>";
}

}  // namespace pnsim::test
