// The .pn text form. docs/reference/text.md has its grammar.
#include <algorithm>
#include <map>
#include <utility>

#include "formats/pn/cursor.hpp"
#include "formats/readers.hpp"
#include "model/attributes.hpp"
#include "model/builder.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

using Kind = Statement::Kind;

constexpr std::size_t deepest_loop = 16;

const std::vector<std::string>& keywords() {
    static const std::vector<std::string> words{"net",  "time_unit", "param",   "parameter", "place",
                                                "port", "flow",      "measure", "use",       "module",
                                                "for",  "end",       "set",     "class",     "attribute"};
    return words;
}

const std::vector<std::string>& settings(bool of_places) {
    static const std::vector<std::string> of_a_place = setting_names(true);
    static const std::vector<std::string> of_a_transition = setting_names(false);
    return of_places ? of_a_place : of_a_transition;
}

/// `name`, `id`, `x` and `y` are likely names of places too, so they are settings only after an arc or a setting.
bool is_main_setting(std::string_view word) {
    const std::vector<std::string>& all = settings(false);
    return std::find(all.begin(), all.end() - 4, word) != all.end() - 4;
}

/// These settings may be the names of places too.
bool is_setting_of_customers(std::string_view word) {
    return word == "where" || word == "preempt" || word == "sharing" || word == "assign";
}

bool starts_value(std::string_view text) {
    if (text.starts_with("->") || text.starts_with("==") || text.starts_with("!=")) return false;
    const std::string word = lower_case(text.substr(0, name_length(text)));
    return word.empty() ? text.find_first_of("=(-[#.!0123456789") == 0 : word != "and" && word != "or";
}

/// Whether a word such as `where`, with the text `after` it, begins a setting. If it is a place, then what follows is
/// a sign, a loop, or another setting with its value.
bool begins_setting_of_customers(std::string_view after, const Net& net) {
    if (!starts_value(after)) return false;
    const std::string_view next = after.substr(0, name_length(after));
    const std::string word = lower_case(next);
    if (is_attribute(net, next) || (word != "for" && std::ranges::count(settings(false), word) == 0)) return true;
    const std::string_view value = trimmed(after.substr(next.size()));
    return !starts_value(value) && !value.starts_with('"');
}

/// Whether a setting's word, with the text `after` it, may have been meant as a place in a list of places.
bool may_be_meant_as_place(std::string_view after) {
    if (after.empty() || after.starts_with("->") || after.find_first_of(",;+*") == 0) return true;
    const std::string next = lower_case(after.substr(0, name_length(after)));
    return next == "for" || is_main_setting(next) || is_setting_of_places(next);
}

bool is_final(const Statement& statement) {
    const auto is_plain = [](const Member& member) { return member.loops.empty() && member.place.literal; };
    return statement.kind != Kind::instance && statement.loops.empty() && statement.name.literal &&
           std::ranges::all_of(statement.members, is_plain);
}

class TextReader {
public:
    TextReader(const std::string& text, const SourcePosition& source, const ModuleFinder& find_module)
        : cursor_(text, source), find_module_(find_module) {}

    // NOLINTNEXTLINE(misc-no-recursion): modules do not nest in a file
    void read(Net& net, const std::optional<Mention>& module) {
        Body body{.net = net, .amends = !net.places.empty() || !net.transitions.empty() || !net.statements.empty()};
        const std::size_t parameters = net.parameters.size();
        bool closed = false;
        while (!closed && cursor_.next_statement()) {
            if (is_keyword("end") && (module || !body.loops.empty())) {
                closed = body.loops.empty();
                if (!closed) body.loops.pop_back();
            } else if (is_keyword("module")) {
                if (module || !body.loops.empty())
                    cursor_.fail("the 'end' of what came before", "Define modules at the top level");
                const Mention name = cursor_.name("the module's name");
                cursor_.expect_end();
                auto defined = std::make_shared<Net>(Net{.name = name.name, .position = name.position});
                read(*defined, name);
                if (!modules_.emplace(name.name, std::move(defined)).second) {
                    throw Error(name.position, "the module " + quote(name.name) + " is defined twice", "Rename one");
                }
            } else {
                read_line(body);
            }
            cursor_.expect_end();
        }
        if (!body.loops.empty())
            throw Error(body.loops.back().first.position(), "this loop has no 'end'", "Add one after its last line");
        if (module && !closed) throw Error(module->position, "this module has no 'end'", "Add one after its last line");
        if (body.amends) replace_earlier(net.parameters, parameters);
        build(body);
    }

private:
    struct Body {
        Net& net;
        bool amends = false;  ///< the text adds to a net that was read from another file
        std::vector<Loop> loops;
        std::vector<Statement> statements;
    };

    static void build(Body& body) {
        Net& net = body.net;
        if (!net.statements.empty() || !std::ranges::all_of(body.statements, is_final)) {
            std::ranges::move(body.statements, std::back_inserter(net.statements));
            return;
        }
        const std::size_t flows = net.flows.size();
        const std::size_t measures = net.measures.size();
        Builder builder(net);
        // Places that are declared keep their order, wherever they are first used.
        for (const bool places : {true, false}) {
            for (const Statement& statement : body.statements) {
                if ((statement.kind == Kind::place) == places) builder.add(statement);
            }
        }
        builder.finish();
        if (!body.amends) return;
        replace_earlier(net.flows, flows);
        replace_earlier(net.measures, measures);
    }

    /// A transition may have a keyword's name; its colon tells.
    bool is_keyword(std::string_view word) {
        return cursor_.sees(word) && !cursor_.word_is_followed_by(":") && cursor_.accept(word);
    }

    Expression expression(const std::string& subject) {
        return expression_of(cursor_.expression("", subject), subject);
    }

    Loop loop() {
        const Mention variable = cursor_.name("the loop's variable");
        cursor_.expect("in", "Write for i in 1..n");
        Expression first = expression("the start of the loop");
        cursor_.expect("..", "Write for i in 1..n");
        return {variable.name, std::move(first), expression("the end of the loop")};
    }

    std::vector<Loop> trailing_loops() {
        std::vector<Loop> loops;
        while (cursor_.accept("for")) add_loop(loops);
        return loops;
    }

    void add_loop(std::vector<Loop>& loops) {
        if (loops.size() == deepest_loop)
            throw Error(cursor_.position(), "loops are nested more than 16 deep", "Nest fewer");
        loops.push_back(loop());
    }

    void read_line(Body& body) {
        std::vector<Loop> loops = body.loops;
        while (is_keyword("for")) {
            add_loop(loops);
            const bool has_colon = cursor_.accept(":");
            if (cursor_.at_end()) {
                if (loops.size() > body.loops.size() + 1)
                    cursor_.fail("a statement", "Give each loop of a block a line of its own");
                return body.loops.push_back(loops.back());
            }
            if (!has_colon) cursor_.fail("':'");
        }
        const std::size_t first = body.statements.size();
        read_statement(body, loops.empty());
        for (std::size_t i = first; i < body.statements.size(); ++i) body.statements[i].loops = loops;
    }

    void read_statement(Body& body, bool once) {
        if (is_keyword("net")) {
            body.net.name = cursor_.name("the net's name").name;
        } else if (is_keyword("time_unit")) {
            cursor_.accept("=");
            const Mention unit = cursor_.name("a unit of time");
            set(body.net, "time_unit", unit.name, unit.position);
        } else if (is_keyword("param") || is_keyword("parameter")) {
            do {
                add_parameter(body, definition(Kind::parameter, "the parameter"), once);
            } while (cursor_.accept(","));
        } else if (is_keyword("class")) {
            read_declarations(body.net, once, true);
        } else if (is_keyword("attribute")) {
            read_declarations(body.net, once, false);
        } else if (is_keyword("measure")) {
            body.statements.push_back(definition(Kind::measure, "the measure"));
        } else if (is_keyword("set")) {
            body.statements.push_back(definition(Kind::change, "the setting"));
        } else if (is_keyword("place") || is_keyword("port")) {
            read_places(body);
        } else if (is_keyword("flow")) {
            Statement& flow =
                body.statements.emplace_back(Statement{.kind = Kind::flow, .name = cursor_.name("the flow's name")});
            cursor_.expect("=", "Write flow jobs = queue, busy");
            do {
                flow.members.push_back({.place = cursor_.name("a place"), .loops = trailing_loops()});
            } while (cursor_.accept(","));
        } else if (is_keyword("use")) {
            body.statements.push_back(instance());
        } else {
            body.statements.push_back(transition(body));
        }
    }

    void read_declarations(Net& net, bool once, bool of_classes) {
        if (!once) throw Error(cursor_.position(), "a class or an attribute is declared in a loop", "Move it out");
        do {
            const Mention name = cursor_.name(of_classes ? "a class's name" : "an attribute's name");
            if (of_classes) {
                add_class(net, name.name, name.position);
                continue;
            }
            const bool has_value = cursor_.accept("=");
            add_attribute(net, name.name, has_value ? expression("the attribute " + quote(name.name)).text() : "",
                          name.position);
        } while (cursor_.accept(","));
    }

    Statement definition(Kind kind, const std::string& what) {
        Statement statement{.kind = kind, .name = cursor_.name(what + "'s name")};
        cursor_.expect("=");
        statement.settings.push_back(cursor_.expression("", what + " " + quote(statement.name.name)));
        return statement;
    }

    void add_parameter(Body& body, Statement parameter, bool once) {
        if (!once || !parameter.name.literal) return body.statements.push_back(std::move(parameter));
        const std::string& name = parameter.name.name;
        const Setting& value = parameter.settings.front();
        std::vector<Definition>& all = body.net.parameters;
        const auto earlier = body.amends ? std::ranges::find(all, name, &Definition::name) : all.end();
        if (earlier != all.end() && !earlier->time_unit.empty())
            return set(body.net, name, value.value, value.position);
        all.push_back({name, expression_of(value, "the parameter " + quote(name))});
        if (!cursor_.accept("time_unit")) return;
        const Mention unit = cursor_.name("a unit of time");
        set_time_unit(all.back(), unit.name, unit.position);
    }

    void read_places(Body& body) {
        while (true) {
            Statement& place =
                body.statements.emplace_back(Statement{.kind = Kind::place, .name = cursor_.name("a place's name")});
            if (cursor_.accept("="))
                place.settings.push_back(cursor_.expression("tokens", "the tokens of " + quote(place.name.name)));
            for (bool comma = cursor_.accept(","); true; comma = cursor_.accept(",")) {
                if (!comma && (cursor_.at_end() || cursor_.sees(";"))) return;
                if (comma && !sees_setting_of(place)) break;
                read_settings_or_name_the_place(comma,
                                                [&] { place.settings.push_back(setting(true, place.name.name)); });
            }
        }
    }

    /// Calls `read`. If that fails, and its first word stands where a place could and looks like one, the error says
    /// so. The failure has to decide, because `servers delay` may as well give the servers by a parameter called
    /// `delay`.
    template <class Read>
    void read_settings_or_name_the_place(bool a_place_could_follow, const Read& read_settings) {
        const Mention word{std::string(cursor_.next_word()), true, cursor_.position()};
        const bool is_suspect =
            a_place_could_follow && is_word_of_text(word.name) && may_be_meant_as_place(cursor_.after_word());
        try {
            read_settings();
        } catch (const Error&) {
            if (!is_suspect) throw;
            throw Error(word.position, quote(word.name) + " is read as the name of a setting, and lacks its value",
                        "If it is a place, rename it or put it in quotes, as in \"" + word.name + "\"");
        }
    }

    /// After a comma, where the next place could begin too: `place x = 2, y = 1` declares two.
    bool sees_setting_of(const Statement& place) {
        const std::string word = lower_case(cursor_.next_word());
        // A place may be called `role`, so the word is a setting only with a role after it.
        if (word == "role") return sees_role();
        if (is_setting_of_places(word)) return true;
        if (place.settings.empty() || std::ranges::count(settings(true), word) == 0) return false;
        if (word != "x" && word != "y") return true;
        return cursor_.word_is_followed_by("-.0123456789") || (word == "y" && place.settings.back().name == "x");
    }

    bool sees_role() {
        const std::string value = lower_case(cursor_.word_after_next());
        return value == "auto" || value == "queue" || value == "service" || value == "station";
    }

    bool sees_setting_of_places() {
        return cursor_.next_word() == "role" ? sees_role() : is_setting_of_places(cursor_.next_word());
    }

    Setting setting(bool of_a_place, const std::string& node) {
        const std::string word = lower_case(cursor_.next_word());
        if (std::ranges::count(settings(of_a_place), word) == 0) {
            const bool is_fraction = !word.empty() && word.front() >= '0' && word.front() <= '9';
            cursor_.fail("a setting", is_fraction ? "Write decimals with a point, as in 0.5"
                                                  : suggest(word, settings(of_a_place), "settings"));
        }
        cursor_.accept(word);
        cursor_.accept("=");
        if (word == "order" && cursor_.accept("by")) return order_by_setting(expression("the order of " + quote(node)));
        if (word == "assign" && (!cursor_.sees("none") || cursor_.word_is_followed_by("="))) {
            const Mention attribute = cursor_.name("an attribute");
            cursor_.expect("=", "Write, for example, assign due = now + 5");
            Expression value = expression("the assignment to " + quote(attribute.name) + " of " + quote(node));
            return setting_of(Assignment{attribute.name, std::move(value)});
        }
        if (word != "id" && word != "name") return cursor_.expression(word, "the " + word + " of " + quote(node));
        const Mention value = cursor_.name("a name");
        return {word, value.name, value.position};
    }

    Member arc(ArcKind kind, const std::string& transition) {
        Member member{.kind = kind};
        using Mark = std::tuple<const char*, const char*, ArcKind>;
        for (const auto& [sign, word, other] : {Mark{"!", "inhibitor", ArcKind::inhibitor},
                                                Mark{"?", "read", ArcKind::read}, Mark{"~", "reset", ArcKind::reset}}) {
            if (member.kind != ArcKind::input) break;
            if (cursor_.accept(sign) || (!cursor_.word_is_followed_by(",-*") && cursor_.accept(word)))
                member.kind = other;
        }
        const std::string subject = "the weight of an arc of " + quote(transition);
        if (const std::string count(cursor_.next_word());
            !count.empty() && count.find_first_not_of("0123456789") == std::string::npos) {
            member.weight.emplace(count, cursor_.position(), subject);
            cursor_.accept(count);
            cursor_.accept("*");
        }
        member.place = cursor_.name("a place");
        if (!member.weight && cursor_.accept("*")) member.weight = expression(subject);
        member.loops = trailing_loops();
        return member;
    }

    Statement transition(const Body& body) {
        const std::string first(cursor_.next_word());
        Statement statement{.kind = Kind::transition, .name = cursor_.name("a statement")};
        if (!cursor_.accept(":")) {
            const auto near = nearest(first, keywords());
            throw Error(statement.name.position, quote(statement.name.name) + " begins no statement",
                        near && first != "end" ? "Did you mean " + quote(*near) + "?"
                                               : "A transition is written name: inputs -> outputs");
        }
        const std::string& name = statement.name.name;
        const auto sees_setting = [&] {
            const std::string word = lower_case(cursor_.next_word());
            return is_setting_of_customers(word) ? begins_setting_of_customers(cursor_.after_word(), body.net)
                                                 : is_main_setting(word);
        };
        const bool sees_position =
            (cursor_.sees("x") || cursor_.sees("y")) && cursor_.word_is_followed_by("0123456789");
        bool a_place_could_follow = true;
        if (sees_setting() || sees_position || (body.amends && sees_setting_of_places())) {
            statement.kind = Kind::change;
        } else {
            for (bool more = !cursor_.sees("->"); more; more = cursor_.accept(",") || cursor_.accept("+")) {
                statement.members.push_back(arc(ArcKind::input, name));
            }
            cursor_.expect("->", "A transition is written name: inputs -> outputs, with commas between the places");
            a_place_could_follow = !cursor_.at_end() && !cursor_.sees(",");
            while (a_place_could_follow && !sees_setting()) {
                statement.members.push_back(arc(ArcKind::output, name));
                a_place_could_follow = cursor_.accept(",") || cursor_.accept("+");
            }
        }
        read_settings_or_name_the_place(a_place_could_follow, [&] {
            while (!cursor_.at_end() && !cursor_.sees(";")) {
                cursor_.accept(",");
                const bool of_a_place = statement.kind == Kind::change && is_setting_of_places(cursor_.next_word());
                statement.settings.push_back(setting(of_a_place, name));
            }
        });
        return statement;
    }

    Statement instance() {
        Statement statement{.kind = Kind::instance, .name = cursor_.name("the instance's name")};
        cursor_.expect("=", "Write use NAME = MODULE(port=place, parameter=value)");
        const bool is_path = cursor_.sees("\"");
        Mention module = cursor_.name("a module's name, or its file in quotes");
        module.literal = is_path;
        const auto defined = is_path ? modules_.end() : modules_.find(module.name);
        const Module found = defined == modules_.end() ? find_module_(module) : Module{defined->second};
        statement.module = found.net;
        statement.machine = found.machine;
        if (cursor_.accept("(") && !cursor_.accept(")")) {
            do {
                const Mention bound = cursor_.name("a parameter or a place of the module");
                if (std::ranges::count(statement.settings, bound.name, &Setting::name) > 0) {
                    throw Error(bound.position, quote(bound.name) + " is bound twice", "Remove one");
                }
                cursor_.expect("=", "Write each argument as name=value");
                statement.settings.push_back(cursor_.expression(bound.name, "the argument " + quote(bound.name)));
            } while (cursor_.accept(","));
            cursor_.expect(")");
        }
        while (!cursor_.at_end()) {
            cursor_.accept(",");
            if (cursor_.accept("atomic")) {
                statement.atomic = true;
            } else if (!cursor_.accept("virtual")) {
                if (!cursor_.accept("guard")) cursor_.fail("'atomic' or 'guard'");
                cursor_.accept("=");
                statement.guard = expression("the guard of " + quote(statement.name.name));
            }
        }
        return statement;
    }

    Cursor cursor_;
    const ModuleFinder& find_module_;
    std::map<std::string, std::shared_ptr<const Net>> modules_;
};

}  // namespace

bool is_word_of_text(std::string_view word) {
    const std::string lower = lower_case(word);
    return is_main_setting(lower) || is_setting_of_places(lower) || lower == "for" || lower == "inhibitor" ||
           lower == "read" || lower == "reset";
}

void read_text(const std::string& text, const SourcePosition& source, const ModuleFinder& find_module, Net& net) {
    TextReader(text, source, find_module).read(net, std::nullopt);
}

}  // namespace pnsim::formats
