#include <algorithm>
#include <array>
#include <utility>

#include "formats/readers.hpp"
#include "model/builder.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

std::string name_text(std::string_view name) {
    // Outside quotes, a word processor's blank or arrow is read as ours.
    const bool typeset = name.find("\xc2\xa0") != std::string_view::npos || name.find("→") != std::string_view::npos;
    return is_word_of_text(name) || typeset ? in_quotes(printable(name)) : name_in_expression(printable(name));
}

std::string settings_text(std::span<const Setting> settings) {
    std::string text;
    for (const Setting& setting : settings) {
        const bool is_name = setting.name == "id" || setting.name == "name";
        text += (text.empty() ? "" : ", ") + setting.name + " " +
                (is_name ? in_quotes(printable(setting.value)) : printable(setting.value));
    }
    return text;
}

std::string members_text(const Statement& statement, bool outputs) {
    constexpr std::array marks{"", "", "inhibitor ", "read ", "reset "};
    std::string text;
    for (const Member& member : statement.members) {
        if ((member.kind == ArcKind::output) != outputs) continue;
        text += (text.empty() ? "" : ", ") +
                (marks.at(static_cast<std::size_t>(member.kind)) + name_text(member.place.name));
        if (member.weight && member.weight->text() != "1") {
            const bool is_one_term = member.weight->syntax().back().kind != Term::Kind::operation;
            text += is_one_term ? " * " + printable(member.weight->text())
                                : " * (" + printable(member.weight->text()) + ")";
        }
    }
    return text;
}

std::string place_line(const Statement& place) {
    std::span<const Setting> settings = place.settings;
    std::string line = "place " + name_text(place.name.name);
    const bool has_tokens = !settings.empty() && settings.front().name == "tokens";
    if (has_tokens) line += " = " + printable(settings.front().value);
    settings = settings.subspan(has_tokens ? 1 : 0);
    return settings.empty() ? line : line + (has_tokens ? ", " : " ") + settings_text(settings);
}

std::string transition_line(const Statement& transition) {
    const std::string inputs = members_text(transition, false);
    const std::string outputs = members_text(transition, true);
    std::string line = name_text(transition.name.name) + ": " + inputs + (inputs.empty() ? "->" : " ->") +
                       (outputs.empty() ? "" : " " + outputs);
    if (transition.settings.empty()) return line;
    constexpr std::size_t column_of_settings = 40;
    if (outputs.empty() && !is_word_of_text(transition.settings.front().name)) line += " ,";  // else x would be a place
    line.resize(std::max(line.size() + 2, column_of_settings), ' ');
    return line + settings_text(transition.settings);
}

}  // namespace

std::string write_text(const Net& net) {
    std::string text;
    if (!net.name.empty()) text += "net " + in_quotes(printable(net.name)) + "\n";
    if (!net.time_unit.empty()) text += "time_unit " + net.time_unit + "\n";
    for (const Mention& one : net.classes) {
        text += (&one == net.classes.data() ? "class " : ", ") + one.name + (&one == &net.classes.back() ? "\n" : "");
    }
    for (const Definition& attribute : net.attributes) {
        const std::string& initial = attribute.value.text();
        text += "attribute " + attribute.name + (initial == "0" ? "" : " = " + printable(initial)) + "\n";
    }
    for (const Definition& parameter : net.parameters) {
        text += "param " + name_text(parameter.name) + " = " + printable(parameter.value.text());
        text += parameter.time_unit.empty() ? "\n" : "  time_unit " + parameter.time_unit + "\n";
    }
    Statement::Kind last = Statement::Kind::parameter;
    for (const Statement& statement : statements_of(net, true)) {
        if (std::exchange(last, statement.kind) != statement.kind && !text.empty()) text += "\n";
        switch (statement.kind) {
            case Statement::Kind::place: text += place_line(statement); break;
            case Statement::Kind::transition: text += transition_line(statement); break;
            case Statement::Kind::flow:
                text += "flow " + name_text(statement.name.name) + " = " + members_text(statement, false);
                break;
            default:
                text +=
                    "measure " + name_text(statement.name.name) + " = " + printable(statement.settings.front().value);
        }
        text += "\n";
    }
    return text;
}

}  // namespace pnsim::formats
