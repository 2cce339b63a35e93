// Observations and schedules from CSV files. Their numbers become part of the model, so a converted copy is whole.
#include <algorithm>

#include "formats/table.hpp"
#include "formats/text.hpp"
#include "model/spelling.hpp"
#include "model/words.hpp"
#include "pnsim/formats/load.hpp"

namespace pnsim {
namespace {

using formats::Row;

/// In a single column a comma between digits is a decimal one; with any other delimiter in the file, it always is.
char delimiter_of(std::string_view text, std::size_t columns_wanted) {
    if (text.find(';') != std::string_view::npos) return ';';
    if (text.find('\t') != std::string_view::npos) return '\t';
    const std::string_view first = trimmed(text).substr(0, trimmed(text).find('\n'));
    const bool numbers_first = first.find_first_not_of("0123456789,. \"") == std::string_view::npos;
    const bool decimal = columns_wanted == 1 && (numbers_first ? text.find('.') == std::string_view::npos
                                                               : first.find(',') == std::string_view::npos);
    return decimal ? ';' : ',';
}

/// A number, or a time of day such as 8:30.
std::optional<std::string> value_in(std::string_view cell, const SourcePosition& position) {
    const std::string text = formats::with_decimal_points(cell, position);
    if (const auto number = as_number(text)) return number_text(*number);
    double seconds = 0;
    double unit = 3600;
    for (std::string_view rest = text; !rest.empty(); unit /= 60) {
        const auto part = as_number(rest.substr(0, rest.find(':')));
        if (!part || unit < 1) return std::nullopt;
        seconds += *part * unit;
        rest.remove_prefix(std::min(rest.size() - 1, rest.find(':')) + 1);
    }
    return text.empty() ? std::nullopt : std::optional(number_text(seconds) + " s");
}

class DataFile {
public:
    DataFile(const std::filesystem::path& path, std::size_t columns_wanted, const LoadOptions& options)
        : source_(SourcePosition::in(path.string())) {
        const std::string text = formats::load_text(path, options.encoding);
        rows_ = formats::read_rows(text, delimiter_of(text, columns_wanted), source_);
        const auto first = std::ranges::find_if(
            rows_, [](const Row& row) { return value_in(row.cells.back(), row.position).has_value(); });
        if (first == rows_.end()) throw Error(source_, "the file has no numbers", "Write one in each row");
        if (first != rows_.begin()) header_ = *(first - 1);
        rows_.erase(rows_.begin(), first);
    }

    /// Without a name, the file must have `position` columns, and this is the last.
    [[nodiscard]] std::size_t column(const std::string& name, std::size_t position) const {
        if (name.empty()) {
            if (rows_.front().cells.size() == position + 1) return position;
            throw Error(rows_.front().position,
                        "this row has " + std::to_string(rows_.front().cells.size()) + " columns, not " +
                            std::to_string(position + 1),
                        "Choose one by its heading, as in column=\"seconds\"");
        }
        const auto found = std::ranges::find(header_.cells, lower_case(name), lower_case);
        if (found == header_.cells.end())
            throw Error(source_, "the file has no column " + quote(name), suggest(name, header_.cells, "headings"));
        return static_cast<std::size_t>(found - header_.cells.begin());
    }

    [[nodiscard]] std::string list(std::size_t column) const {
        std::string text;
        for (const Row& row : rows_) {
            const auto value = value_in(row[column], row.position);
            if (!value)
                throw Error(row.position, quote(row[column]) + " is not a number", "Mend the row, or remove it");
            text += (text.empty() ? "" : ", ") + *value;
        }
        return "[" + text + "]";
    }

private:
    SourcePosition source_;
    Row header_;
    std::vector<Row> rows_;
};

std::optional<std::string> with_its_data(Syntax call, const std::filesystem::path& folder, const LoadOptions& options) {
    const std::string& name = call.back().name;
    if (call.back().kind != Term::Kind::call || (name != "empirical" && name != "trace" && name != "schedule"))
        return std::nullopt;
    std::string file;
    std::string column;
    std::string others;
    for (const Syntax argument : operands_of(call)) {
        const Term& root = argument.back();
        if (root.kind == Term::Kind::text && (root.label == "file" || root.label == "column")) {
            (root.label == "file" ? file : column) = root.name;
        } else {
            others += ", " + (root.label.empty() ? "" : root.label + "=") +
                      spell(argument, [](Syntax) { return std::nullopt; });
        }
    }
    if (file.empty()) return std::nullopt;
    const bool is_schedule = name == "schedule";
    const DataFile data(folder / file, is_schedule || !column.empty() ? 2 : 1, options);
    return name + "(" + (is_schedule ? "times=" + data.list(0) + ", " : "") +
           "values=" + data.list(data.column(column, is_schedule ? 1 : 0)) + others + ")";
}

}  // namespace

void load_data(Net& net, const std::filesystem::path& folder, const LoadOptions& options) {
    const auto load = [&](Expression& expression) {
        if (std::ranges::count(expression.syntax(), "file", &Term::label) == 0) return;
        const std::string text =
            spell(expression.syntax(), [&](Syntax part) { return with_its_data(part, folder, options); });
        expression = Expression(text, expression.position(), expression.subject());
    };
    for_each_expression(net, load);
    for (Statement& statement : net.statements) {
        for (Setting& setting : statement.settings) {
            if (setting.name == "id" || setting.name == "name" || setting.value.find('"') == std::string::npos)
                continue;
            Expression value(setting.value, setting.position);
            load(value);
            setting.value = value.text();
        }
    }
}

}  // namespace pnsim
