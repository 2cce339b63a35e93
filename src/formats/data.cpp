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
/// A semicolon or a tab in the odd remark of a file with commas is none.
char delimiter_of(std::string_view text, std::size_t columns_wanted) {
    const auto lines_with = [&](char mark) {
        std::size_t count = 0;
        for (std::string_view rest = text; !rest.empty();)
            count += formats::take_line(rest).find(mark) == std::string_view::npos ? 0 : 1;
        return count;
    };
    for (const char mark : {';', '\t'}) {
        if (2 * lines_with(mark) > lines_with(',')) return mark;
    }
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
    DataFile(const std::filesystem::path& path, const std::string& heading, std::size_t columns_wanted,
             const LoadOptions& options)
        : source_(SourcePosition::in(path.string())) {
        const std::string text = formats::load_text(path, options.encoding);
        rows_ = formats::read_rows(text, delimiter_of(text, columns_wanted), source_);
        auto first = first_of_data();
        const auto has_heading = [&](const Row& row) {
            return !heading.empty() && std::ranges::count(row.cells, lower_case(heading), lower_case) > 0;
        };
        // What stands below the heading is data, even if it is no number.
        const auto header = std::find_if(std::reverse_iterator(first), rows_.crend(), has_heading);
        if (header != rows_.crend()) first = header.base();
        if (first != rows_.begin()) header_ = *(first - 1);
        rows_.erase(rows_.begin(), first);
    }

    /// Without a name, it is the `usual` one, which must be the last.
    [[nodiscard]] std::size_t column(const std::string& name, std::size_t usual) const {
        if (name.empty()) {
            if (rows_.front().cells.size() == usual + 1) return usual;
            throw Error(rows_.front().position,
                        "this row has " + std::to_string(rows_.front().cells.size()) + " columns, not " +
                            std::to_string(usual + 1),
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
    /// It ends in a number, or else in a remark and has a number where the rows below it have their first.
    [[nodiscard]] std::vector<Row>::const_iterator first_of_data() const {
        const auto has_number = [](const Row& row, std::size_t column) {
            return value_in(row[column], row.position).has_value();
        };
        auto first = std::ranges::find_if(rows_, [&](const Row& row) { return has_number(row, row.cells.size() - 1); });
        if (first == rows_.end() && !rows_.empty()) --first;
        for (std::size_t column = 0; first != rows_.end() && column < first->cells.size(); ++column) {
            if (!has_number(*first, column)) continue;
            while (first != rows_.begin() && has_number(*(first - 1), column)) --first;
            return first;
        }
        throw Error(source_, "the file has no numbers", "Write one in each row");
    }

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
    const DataFile data(folder / file, column, is_schedule || !column.empty() ? 2 : 1, options);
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
