// Puts the numbers of data files into a net's expressions. They become part of the model, so a converted copy is whole.
#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "formats/duration_column.hpp"
#include "formats/text.hpp"
#include "model/syntax.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using formats::DataFile;
using formats::DataUnit;
using formats::Datum;
using formats::Role;
using formats::Sheet;

/// A call of empirical, trace or schedule that names a file.
struct DataCall {
    std::string function;
    std::string file;
    std::string column;
    std::string unit;
    std::string content;
    std::string dates;
    std::string origin;
    Terms other_arguments;
};

std::optional<DataCall> data_call_in(Syntax call) {
    const std::string& name = call.back().name;
    if (call.back().kind != Term::Kind::call || (name != "empirical" && name != "trace" && name != "schedule"))
        return std::nullopt;
    DataCall found{name};
    const std::map<std::string_view, std::string*> texts{{"file", &found.file},   {"column", &found.column},
                                                         {"unit", &found.unit},   {"as", &found.content},
                                                         {"dates", &found.dates}, {"origin", &found.origin}};
    for (const Syntax argument : operands_of(call)) {
        const Term& root = argument.back();
        if (const auto text = texts.find(root.label); text != texts.end() && root.kind == Term::Kind::text) {
            *text->second = root.name;
        } else {
            append(found.other_arguments, rewritten(argument), root.label);
        }
    }
    return found.file.empty() ? std::nullopt : std::optional(found);
}

formats::DurationRequest request_in(const DataCall& call, const Expression& whole) {
    using formats::Content;
    const bool is_trace = call.function == "trace";
    if (!call.content.empty() && call.content != "moments" && call.content != "gaps")
        whole.throw_error(quote(call.content) + " is not what a column can hold", R"(Write as="moments" or as="gaps")");
    if (!call.origin.empty() && (call.origin != "midnight" || !is_trace))
        whole.throw_error(quote(call.origin) + " is no origin for " + call.function,
                          R"(Only a trace takes one, origin="midnight")");
    if (call.function == "schedule" && !(call.content + call.dates).empty())
        whole.throw_error("a schedule takes neither as= nor dates=", "Leave them out");
    formats::DurationRequest request{.heading = call.column,
                                     .moments = {.order = formats::date_order_called(call.dates, whole.position())},
                                     .ignores_units = call.unit == "none",
                                     .content = call.content == "gaps"                        ? Content::durations
                                                : call.content.empty() && call.origin.empty() ? Content::unknown
                                                                                              : Content::moments,
                                     .are_replayed = is_trace,
                                     .from_midnight = !call.origin.empty()};
    if (call.unit.empty() || request.ignores_units) return request;
    const std::optional<DataUnit>& unit = request.moments.unit = formats::unit_in_cell(call.unit);
    if (!unit || !unit->seconds || unit->is_rate)
        whole.throw_error(quote(call.unit) + " is not a unit of time", "Use ms, s, min, h, d, mm:ss, hh:mm or none");
    return request;
}

bool names_a_file(const Expression& expression) {
    return std::ranges::count(expression.syntax(), "file", &Term::label) > 0;
}

/// Visits the net's own expressions that name a file, and keeps what `visit` makes of them.
template <class Visit>
void for_each_use_of_data(Net& net, const Visit& visit) {
    for_each_expression(net, [&](Expression& expression) {
        if (names_a_file(expression)) visit(expression);
    });
    for (Statement& statement : net.statements) {
        for (Setting& setting : statement.settings) {
            if (setting.name == "id" || setting.name == "name" || setting.value.find('"') == std::string::npos)
                continue;
            Expression value = expression_of(setting);
            if (!names_a_file(value)) continue;
            visit(value);
            setting = setting_of(setting.name, value);
        }
    }
}

// NOLINTBEGIN(misc-no-recursion): modules nest no deeper than the files and definitions that were read.
class DataLoader {
public:
    DataLoader(Net& top, const LoadOptions& options) : top_(top), options_(options) {}

    /// Loads the data, and returns whether the net or one of its modules named any file. `time_unit` is the net's own
    /// unit, or else the one that it inherits.
    bool load(Net& net, const std::filesystem::path& folder, const std::string& time_unit) {
        bool has_data = false;
        for_each_use_of_data(net, [&](Expression& expression) {
            Terms loaded = rewritten(expression.syntax(), [&](Syntax part) {
                const auto call = data_call_in(part);
                return call ? std::optional(with_numbers(*call, folder, time_unit, expression)) : std::nullopt;
            });
            expression = Expression(std::move(loaded), expression.position(), expression.subject());
            has_data = true;
        });
        for (Statement& statement : net.statements) {
            if (!statement.module) continue;
            auto loaded = with_data(statement.module, folder, time_unit);
            has_data = has_data || loaded != statement.module;
            statement.module = std::move(loaded);
        }
        return has_data;
    }

private:
    /// Modules are shared, so one that names a file is copied.
    std::shared_ptr<const Net> with_data(const std::shared_ptr<const Net>& module, std::filesystem::path folder,
                                         const std::string& outer_unit) {
        const std::string& unit = module->time_unit.empty() ? outer_unit : module->time_unit;
        std::shared_ptr<const Net>& loaded = modules_[{module, unit}];
        if (loaded) return loaded;
        if (module->position.source) folder = std::filesystem::path(*module->position.source).parent_path();
        auto copy = std::make_shared<Net>(*module);
        return loaded = load(*copy, folder, unit) ? copy : module;
    }

    Terms with_numbers(const DataCall& call, const std::filesystem::path& folder, const std::string& time_unit,
                       const Expression& whole) {
        const bool is_schedule = call.function == "schedule";
        const formats::DurationRequest request = request_in(call, whole);
        const SourcePosition source = SourcePosition::in((folder / call.file).string());
        const Sheet sheet(formats::load_text(folder / call.file, options_),
                          is_schedule ? formats::Columns::several : formats::Columns::one_or_more, source);
        Terms arguments;
        if (is_schedule) {
            const DataFile file(sheet, call.column, true);
            for (const Note& note : file.notes()) add_note(note);
            if (call.unit.empty()) require_the_nets_unit(file.unit_of(Role::schedule_values), source, time_unit);
            const std::optional<DataUnit> unit_of_times = file.unit_of(Role::schedule_times);
            const std::vector<Datum> times = file.read(Role::schedule_times, unit_of_times);
            if (std::ranges::any_of(times, &Datum::is_clock_time)) top_.has_clock_times = true;
            append(arguments, list(times, unit_of_times, source, time_unit), "times");
            const std::optional<DataUnit>& unit = request.moments.unit;
            append(arguments, list(file.read(Role::schedule_values, unit), unit, source, time_unit), "values");
        } else {
            const formats::DurationColumn column = formats::duration_column_in(sheet, request);
            for (const Note& note : column.notes) add_note(note);
            if (request.from_midnight && !time_unit.empty()) top_.has_clock_times = true;
            append(arguments, list(column.data, column.unit, source, time_unit), "values");
        }
        append(arguments, call.other_arguments);
        return compound({.kind = Term::Kind::call, .name = call.function}, std::move(arguments));
    }

    /// A schedule's values go into formulas that may convert them already, as `calls / 1 h` does. So they are never
    /// converted unasked.
    static void require_the_nets_unit(const std::optional<DataUnit>& unit, const SourcePosition& file,
                                      const std::string& time_unit) {
        if (!unit || time_unit.empty() || unit->seconds == seconds_in(time_unit)) return;
        throw Error(
            file, "the values are in " + quote(unit->text) + ", but the net's time_unit is " + time_unit,
            unit->is_rate
                ? R"(Add unit="none" after the file, and convert them in the model, as in schedule(...) / 1 h)"
                : R"(Add their unit after the file, as in unit="min", or unit="none" if the model converts them)");
    }

    Terms list(const std::vector<Datum>& data, const std::optional<DataUnit>& unit, const SourcePosition& file,
               const std::string& time_unit) {
        Terms items;
        for (const auto& [number, own_unit, is_clock_time] : data) {
            const std::optional<double> seconds = own_unit || !unit ? own_unit : scale_of(*unit, file, time_unit);
            append(items, seconds ? literal(number * *seconds, Term::Kind::duration) : literal(number));
        }
        return compound({.kind = Term::Kind::list}, std::move(items));
    }

    /// The seconds in the unit of a column, or nothing if its numbers are in the net's unit already.
    std::optional<double> scale_of(const DataUnit& unit, const SourcePosition& file, const std::string& time_unit) {
        const bool is_known = unit.seconds && !unit.is_rate;
        if (!is_known && (unit.is_rate || !time_unit.empty())) {
            throw Error(file, "the numbers are in " + quote(unit.text) + ", which pnsim cannot convert to a time",
                        R"(Name their unit after the file, as in unit="min"; unit="none" takes them as they stand)");
        }
        if (time_unit.empty()) require_one_unit(unit, file);
        if (!is_known) return std::nullopt;
        if (!options_.time_unit_may_change)
            return time_unit.empty() || unit.seconds == seconds_in(time_unit) ? std::nullopt : unit.seconds;
        if (top_.time_unit.empty()) top_.time_unit = formats::symbol_of(unit.seconds);
        return unit.seconds;
    }

    /// A net without a time_unit takes the unit of its data, so all its data must have the same unit.
    void require_one_unit(const DataUnit& unit, const SourcePosition& file) {
        if (!implied_) implied_ = {unit, file};
        const auto& [earlier, source] = *implied_;
        if (earlier.seconds == unit.seconds) return;
        throw Error(file,
                    "the times here are in " + quote(unit.text) + " and those of " + source.text() + " in " +
                        quote(earlier.text) + ", but the net has no unit to convert them to",
                    "Give it a time_unit");
    }

    void add_note(const Note& note) {
        if (std::ranges::count(top_.notes, note) == 0) top_.notes.push_back(note);
    }

    Net& top_;
    const LoadOptions& options_;
    std::map<std::pair<std::shared_ptr<const Net>, std::string>, std::shared_ptr<const Net>> modules_;
    std::optional<std::pair<DataUnit, SourcePosition>> implied_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void load_data(Net& net, const std::filesystem::path& folder, const LoadOptions& options) {
    const std::string time_unit = net.time_unit;
    DataLoader(net, options).load(net, folder, time_unit);
}

std::vector<std::filesystem::path> data_files_in(const Expression& expression) {
    std::vector<std::filesystem::path> files;
    for (const Term& term : expression.syntax()) {
        if (term.kind == Term::Kind::text && term.label == "file") files.emplace_back(term.name);
    }
    return files;
}

}  // namespace pnsim
