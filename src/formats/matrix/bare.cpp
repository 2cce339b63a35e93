// Matrices of bare numbers, each in a file of its own.
#include <algorithm>

#include "formats/table.hpp"
#include "formats/text.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using formats::Row;

enum class Numbers : bool { whole, decimal };

/// Lines that begin with # or //, and a title above the first numbers, are left out. Among whole numbers a comma parts
/// cells as a blank does; among decimal ones it does only if a blank follows.
std::vector<Row> read_numbers(const std::filesystem::path& file, Numbers numbers, const LoadOptions& options) {
    const SourcePosition source = SourcePosition::in(file.string());
    const std::string text = formats::load_text(file, options);
    const char* separators = numbers == Numbers::whole ? " \t;,[]{}\"" : " \t;[]{}\"";
    std::vector<Row> rows;
    int line = 0;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view words = formats::take_line(rest);
        Row row{.position = source.at_line(++line)};
        if (trimmed(words).starts_with('#') || trimmed(words).starts_with("//")) continue;
        while (!words.empty()) {
            std::string_view word = words.substr(0, words.find_first_of(separators));
            words.remove_prefix(std::min(words.size(), word.size() + 1));
            if (word.ends_with(',')) word.remove_suffix(1);
            if (!word.empty()) row.cells.push_back(formats::with_decimal_points(word, row.position));
        }
        if (row.cells.empty() ||
            (rows.empty() && !as_number(row[0]) && row[0].find_first_of("0123456789") == std::string_view::npos))
            continue;
        for (const std::string& cell : row.cells) {
            if (!as_number(cell))
                throw Error(row.position, quote(cell) + " is not a number",
                            "A bare matrix has only numbers, with blanks between them");
        }
        rows.push_back(std::move(row));
    }
    if (rows.empty()) throw Error(source, "the file has no numbers", "Write a row of numbers for each place");
    return rows;
}

/// How many of the first rows give the size of the matrix below them: "2 3" on one line, or on two.
std::size_t rows_of_size(const std::vector<Row>& rows) {
    const std::size_t lead = rows.front().cells.size() == 1 ? 2 : 1;
    if (rows.size() <= lead || rows[lead - 1].cells.size() != 3 - lead) return 0;
    const bool fits = as_number(rows[0][0]) == static_cast<double>(rows.size() - lead) &&
                      as_number(rows[lead - 1].cells.back()) == static_cast<double>(rows.back().cells.size());
    return fits ? lead : 0;
}

/// Above two columns, "2 2" could be a size or a row of the matrix.
bool may_begin_with_a_row_or_its_size(const std::vector<Row>& rows) {
    return rows_of_size(rows) > 0 && rows.front().cells.size() == rows.back().cells.size();
}

struct Matrix {
    std::vector<Row> rows;
    ArcKind kind = ArcKind::output;
    bool is_signed = false;
};

/// Takes the size off each matrix that begins with one. Where that is unclear, `places` or another matrix decides.
void drop_sizes(std::vector<Matrix>& matrices, std::optional<std::size_t> places) {
    for (const Matrix& matrix : matrices) {
        if (!may_begin_with_a_row_or_its_size(matrix.rows)) places = matrix.rows.size() - rows_of_size(matrix.rows);
    }
    for (Matrix& matrix : matrices) {
        std::vector<Row>& rows = matrix.rows;
        if (may_begin_with_a_row_or_its_size(rows) && !places) {
            throw Error(
                rows.front().position, "the first numbers could be the size of the matrix, or a part of it",
                "If they are its size, put # before them. If not, give the initial tokens with `MatrixFiles::marking`");
        }
        if (!may_begin_with_a_row_or_its_size(rows) || places != rows.size())
            rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(rows_of_size(rows)));
    }
}

void add_matrix(Net& net, const Matrix& matrix) {
    const auto& [rows, kind, is_signed] = matrix;
    if (net.places.empty()) {
        net.position = rows.front().position.at_line(0);
        for (const Row& row : rows)
            net.places.push_back({{.id = "p" + std::to_string(net.places.size() + 1), .position = row.position}});
        while (net.transitions.size() < rows.front().cells.size()) {
            net.transitions.push_back(
                {{.id = "t" + std::to_string(net.transitions.size() + 1), .position = rows.front().position}});
        }
    }
    const auto throw_error = [&](const Row& row, std::size_t found, std::size_t wanted, const std::string& what) {
        throw Error(row.position,
                    "there are " + std::to_string(found) + " " + what + " here, but " + std::to_string(wanted) +
                        " in " + *net.position.source,
                    "Give each matrix a row for each place, and a column for each transition");
    };
    if (rows.size() != net.places.size()) throw_error(rows.back(), rows.size(), net.places.size(), "rows");
    for (std::size_t p = 0; p < rows.size(); ++p) {
        const Row& row = rows[p];
        if (row.cells.size() != net.transitions.size())
            throw_error(row, row.cells.size(), net.transitions.size(), "columns");
        for (std::size_t t = 0; t < row.cells.size(); ++t) {
            if (as_number(row[t]) == 0) continue;
            const bool takes = is_signed && row[t].starts_with('-');
            net.arcs.push_back(
                {takes ? ArcKind::input : kind, p, t,
                 Expression(row[t].substr(takes ? 1 : 0), row.position, "column " + std::to_string(t + 1)),
                 row.position});
        }
    }
}

/// The vector may be a row or a column. Its length may stand alone above a row.
std::vector<Setting> read_vector(const std::filesystem::path& file, const std::string& setting,
                                 const LoadOptions& options) {
    if (file.empty()) return {};
    std::vector<Row> rows = read_numbers(file, setting == "delay" ? Numbers::decimal : Numbers::whole, options);
    const bool begins_with_length = rows.size() == 2 && rows[0].cells.size() == 1 && rows[1].cells.size() > 1 &&
                                    as_number(rows[0][0]) == static_cast<double>(rows[1].cells.size());
    if (begins_with_length) rows.erase(rows.begin());
    std::vector<Setting> values;
    for (const Row& row : rows) {
        for (const std::string& cell : row.cells) values.push_back({setting, cell, row.position});
    }
    return values;
}

/// Gives each node its value from the vector. A value of 0 leaves the default.
template <class SomeNode>
void add_vector(std::vector<SomeNode>& nodes, const std::vector<Setting>& values) {
    if (values.empty()) return;
    const std::string& setting = values.front().name;
    if (values.size() != nodes.size()) {
        throw Error(values.back().position,
                    "there are " + std::to_string(values.size()) + " numbers here, but the matrices have " +
                        std::to_string(nodes.size()) + (setting == "delay" ? " columns" : " rows"),
                    "Rows are places, and columns are transitions");
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (as_number(values[i].value) != 0) set(nodes[i], setting, values[i].value, values[i].position);
    }
}

}  // namespace

Net load_matrices(const MatrixFiles& files, const LoadOptions& options) {
    if (files.pre.empty() != files.post.empty() || files.pre.empty() == files.incidence.empty()) {
        throw Error({},
                    "bare matrices need `MatrixFiles::pre` and `MatrixFiles::post` together, or "
                    "`MatrixFiles::incidence` alone");
    }
    std::vector<Matrix> matrices;
    const auto read = [&](const std::filesystem::path& file, ArcKind kind, bool is_signed = false) {
        if (!file.empty()) matrices.push_back({read_numbers(file, Numbers::whole, options), kind, is_signed});
    };
    read(files.pre, ArcKind::input);
    read(files.post, ArcKind::output);
    read(files.incidence, ArcKind::output, true);
    read(files.inhibitor, ArcKind::inhibitor);
    read(files.read, ArcKind::read);
    const std::vector<Setting> marking = read_vector(files.marking, "tokens", options);
    drop_sizes(matrices, marking.empty() ? std::nullopt : std::optional(marking.size()));
    Net net{.dialect = "bare matrices"};
    for (const Matrix& matrix : matrices) add_matrix(net, matrix);
    add_vector(net.places, marking);
    add_vector(net.transitions, read_vector(files.delay, "delay", options));
    return net;
}

}  // namespace pnsim
