// The man page, from the same table as --help.
#include "man_page.hpp"

#include <set>

namespace pnsim::cli {
namespace {

std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char c : text) {
        switch (c) {
            case '\\': escaped += "\\e"; break;
            case '-': escaped += "\\-"; break;
            case '\'': escaped += "\\(aq"; break;
            default: escaped += c;
        }
    }
    return escaped + "\n";
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
    std::string page = R"(.TH PNSIM 1 "" "pnsim )" PNSIM_VERSION R"("
.SH NAME
pnsim \- simulate and analyse timed Petri nets and automata
.SH SYNOPSIS
.B pnsim
.RI [ COMMAND ] " MODEL " [ OPTION ]...
.SH DESCRIPTION
MODEL is a net or a machine: PNML, text (.pn), matrices (.csv), DOT, KISS2 or JFLAP.
With no command, a timed net is run, an untimed one is explored, and a machine is shown.
.SH COMMANDS
)";
    std::set<std::pair<std::string, std::string>> described;
    for (const Command& command : commands) {
        page += ".SS " + roff("pnsim " + command.name + " " + command.operand.name + " " + command.more_operands) +
                roff(command.help + ".");
        std::string as_above;
        for (const Option& option : command.options) {
            if (described.emplace(option.name, option.help).second) {
                page += ".TP\n.B " + roff(option.name + " " + option.value) + roff(option.help);
            } else {
                as_above += (as_above.empty() ? "" : ", ") + option.name;
            }
        }
        if (!as_above.empty()) page += ".PP\n" + roff("As above: " + as_above + ".");
        page += ".PP\nExample:\n.EX\n" + roff(command.example) + ".EE\n";
    }
    return page + R"(.SH EXIT STATUS
0 for an answer, 1 for a check that failed, 2 for bad usage or a bad model, 3 for a partial answer.
.SH FILES
Under the prefix of the installation, the examples are in share/pnsim/pnml, and the manual is in share/doc/pnsim.
)";
}

}  // namespace pnsim::cli
