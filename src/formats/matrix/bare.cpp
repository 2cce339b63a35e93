// Matrices of bare numbers, each in a file of its own, or all in one under the headings that textbooks give them.
#include <algorithm>
#include <map>

#include "formats/readers.hpp"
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
void add_row(std::vector<Row>& rows, std::string_view words, Numbers numbers, const SourcePosition& position) {
    const char* separators = numbers == Numbers::whole ? " \t;,[]{}()\"" : " \t;[]{}()\"";
    Row row{.position = position};
    if (trimmed(words).starts_with('#') || trimmed(words).starts_with("//")) return;
    while (!words.empty()) {
        std::string_view word = words.substr(0, words.find_first_of(separators));
        words.remove_prefix(std::min(words.size(), word.size() + 1));
        if (word.ends_with(',')) word.remove_suffix(1);
        if (!word.empty()) row.cells.push_back(formats::with_decimal_points(word, row.position));
    }
    if (row.cells.empty() ||
        (rows.empty() && !as_number(row[0]) && row[0].find_first_of("0123456789") == std::string_view::npos))
        return;
    for (const std::string& cell : row.cells) {
        if (!as_number(cell))
            throw Error(row.position, quote(cell) + " is not a number",
                        "A bare matrix has only numbers, with blanks between them");
    }
    rows.push_back(std::move(row));
}

/// No file gives no rows.
std::vector<Row> read_numbers(const std::filesystem::path& file, Numbers numbers, const LoadOptions& options) {
    if (file.empty()) return {};
    const SourcePosition source = SourcePosition::in(file.string());
    const std::string text = formats::load_text(file, options);
    std::vector<Row> rows;
    int line = 0;
    for (std::string_view rest = text; !rest.empty();)
        add_row(rows, formats::take_line(rest), numbers, source.at_line(++line));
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

/// Takes the size off each matrix that begins with one. Where that is unclear, their known `height` or another matrix
/// decides.
void drop_sizes(std::vector<Matrix>& matrices, std::optional<std::size_t> height) {
    for (const Matrix& matrix : matrices) {
        if (!may_begin_with_a_row_or_its_size(matrix.rows)) height = matrix.rows.size() - rows_of_size(matrix.rows);
    }
    for (Matrix& matrix : matrices) {
        std::vector<Row>& rows = matrix.rows;
        if (may_begin_with_a_row_or_its_size(rows) && !height) {
            throw Error(
                rows.front().position, "the first numbers could be the size of the matrix, or a part of it",
                "If they are its size, put # before them. If not, give the initial tokens with `MatrixFiles::marking`");
        }
        if (!may_begin_with_a_row_or_its_size(rows) || height != rows.size())
            rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(rows_of_size(rows)));
    }
}

std::string shape_hint(bool transposed) {
    return transposed
               ? "With `LoadOptions::transpose`, rows are transitions, and columns are places"
               : "Rows are places, and columns are transitions; `LoadOptions::transpose` reads them the other way";
}

void add_matrix(Net& net, const Matrix& matrix, bool transposed) {
    const auto& [rows, kind, is_signed] = matrix;
    const auto add_nodes = [&](auto& nodes, const char* letter, bool are_rows) {
        for (std::size_t i = 0; i < (are_rows ? rows.size() : rows.front().cells.size()); ++i)
            nodes.push_back({Node{.id = letter + std::to_string(i + 1), .position = rows[are_rows ? i : 0].position}});
    };
    if (net.places.empty()) {
        net.position = rows.front().position.at_line(0);
        add_nodes(net.places, "p", !transposed);
        add_nodes(net.transitions, "t", transposed);
    }
    const auto check = [&](const Row& row, std::size_t found, bool are_places, const std::string& what) {
        const std::size_t wanted = are_places ? net.places.size() : net.transitions.size();
        if (found == wanted) return;
        throw Error(row.position,
                    "there are " + std::to_string(found) + " " + what + " here, but " + std::to_string(wanted) +
                        " in " + *net.position.source,
                    "Give all matrices the same shape, and all their rows the same length");
    };
    check(rows.back(), rows.size(), !transposed, "rows");
    for (std::size_t r = 0; r < rows.size(); ++r) {
        const Row& row = rows[r];
        check(row, row.cells.size(), transposed, "columns");
        for (std::size_t c = 0; c < row.cells.size(); ++c) {
            if (as_number(row[c]) == 0) continue;
            const bool takes = is_signed && row[c].starts_with('-');
            net.arcs.push_back(
                {takes ? ArcKind::input : kind, transposed ? c : r, transposed ? r : c,
                 Expression(row[c].substr(takes ? 1 : 0), row.position, "column " + std::to_string(c + 1)),
                 row.position});
        }
    }
}

/// The vector may be a row or a column. Its length may stand alone above a row.
std::vector<Setting> as_vector(std::vector<Row> rows, const std::string& setting) {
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
void add_vector(std::vector<SomeNode>& nodes, const std::vector<Setting>& values, bool transposed) {
    if (values.empty()) return;
    const std::string& setting = values.front().name;
    if (values.size() != nodes.size()) {
        throw Error(values.back().position,
                    "there are " + std::to_string(values.size()) + " numbers here, but the matrices have " +
                        std::to_string(nodes.size()) + ((setting == "delay") != transposed ? " columns" : " rows"),
                    shape_hint(transposed));
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (as_number(values[i].value) != 0) set(nodes[i], setting, values[i].value, values[i].position);
    }
}

/// The name of the matrix or vector that the line begins, as in `D- = [` or `M0:`, and the rest of the line.
std::pair<std::string, std::string_view> heading_of(std::string_view line) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t,;\"'")));
    const std::size_t end = std::min(line.size(), line.find_first_of("=:[(,;\t\""));
    const std::string word = lower_case(trimmed(line.substr(0, end)));
    const std::string_view rest = line.substr(std::min(line.size(), line.find_first_not_of("=: ", end)));
    if (word == "m0" || word == "m_0" || word == "m₀" || word == "marking") return {"marking", rest};
    if (word == "d") return {"incidence", rest};
    return {std::string(formats::textbook_block(word)), rest};
}

/// The rows under each heading. Between brackets, as in MATLAB and Python, `;` and `]` end a row too.
std::map<std::string, std::vector<Row>> headed_rows(std::string_view text, const SourcePosition& source) {
    std::map<std::string, std::vector<Row>> blocks;
    std::vector<Row>* rows = nullptr;
    bool has_brackets = false;
    for (int number = 1; !text.empty(); ++number) {
        std::string_view line = formats::take_line(text);
        if (const auto [name, rest] = heading_of(line); !name.empty()) {
            if (blocks.contains(name)) throw Error(source.at_line(number), "this heading is repeated", "Remove one");
            rows = &blocks[name];
            line = rest;
            has_brackets = false;
        }
        if (rows == nullptr || trimmed(line).starts_with('#') || trimmed(line).starts_with("//")) continue;
        has_brackets = has_brackets || line.find('[') != std::string_view::npos;
        while (!line.empty()) {
            const std::string_view part = line.substr(0, has_brackets ? line.find_first_of(";]") : line.size());
            add_row(*rows, part, Numbers::whole, source.at_line(number));
            line.remove_prefix(std::min(line.size(), part.size() + 1));
        }
    }
    for (const auto& [name, numbers] : blocks) {
        if (numbers.empty()) throw Error(source, "the heading of the " + name + " has no numbers below it", "Add them");
    }
    return blocks;
}

/// A textbook often prints the incidence matrix beside the two that it is the difference of.
void check_difference(const std::vector<Row>& difference, const std::vector<Row>& pre, const std::vector<Row>& post) {
    for (std::size_t r = 0; r < std::max(difference.size(), pre.size()); ++r) {
        bool agrees = r < std::min(difference.size(), pre.size()) && difference[r].cells.size() == pre[r].cells.size();
        for (std::size_t c = 0; agrees && c < pre[r].cells.size(); ++c)
            agrees =
                as_number(difference[r][c]) == as_number(post[r][c]).value_or(0) - as_number(pre[r][c]).value_or(0);
        if (!agrees)
            throw Error(difference[std::min(r, difference.size() - 1)].position, "here D is not D+ minus D-",
                        "Mend one, or remove D");
    }
}

}  // namespace

bool formats::looks_like_headed_matrices(std::string_view text) {
    constexpr int max_lines = 32;
    constexpr std::string_view before_a_number = "+-−.,;:=[](){} \t\"";
    bool is_headed = false;
    for (int count = 0; count < max_lines && !text.empty(); ++count) {
        std::string_view line = take_line(text);
        if (trimmed(line).starts_with('#') || trimmed(line).starts_with("//")) continue;
        if (const auto [name, rest] = heading_of(line); !name.empty()) {
            // A D alone could be a state of a machine, and M0 too, unless an equals sign follows.
            const bool is_set_equal = line.find('=') < line.find_first_of(",;(");
            const bool is_alone = rest.find_first_of("0123456789") == std::string_view::npos;
            is_headed = is_headed || is_set_equal || (is_alone && (name == "pre" || name == "post" || count == 0));
            line = rest;
        }
        if (!is_headed) continue;
        if (const std::size_t first = line.find_first_not_of(before_a_number); first != std::string_view::npos)
            return is_digit(line[first]);
    }
    return false;
}

Net formats::read_headed_matrices(std::string_view text, const SourcePosition& source, const LoadOptions& options) {
    std::map<std::string, std::vector<Row>> blocks = headed_rows(text, source);
    const bool has_both = blocks.contains("pre");
    if (has_both != blocks.contains("post") || (!has_both && !blocks.contains("incidence")))
        throw Error(source, "a matrix is missing", "Give D- and D+, or the incidence matrix D");
    Net net{.dialect = "bare matrices"};
    if (has_both) {
        add_matrix(net, {blocks["pre"], ArcKind::input}, options.transpose);
        add_matrix(net, {blocks["post"], ArcKind::output}, options.transpose);
        if (blocks.contains("incidence")) check_difference(blocks["incidence"], blocks["pre"], blocks["post"]);
    } else {
        add_matrix(net, {blocks["incidence"], ArcKind::output, true}, options.transpose);
    }
    add_vector(net.places, as_vector(blocks["marking"], "tokens"), options.transpose);
    if (!options.transpose && (blocks["marking"].empty() || net.places.size() == net.transitions.size())) {
        net.notes.push_back(Note("The rows of the matrices are taken for the places",
                                 "If they are the transitions, as in some books, give `LoadOptions::transpose`"));
    }
    return net;
}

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
    const std::vector<Setting> marking = as_vector(read_numbers(files.marking, Numbers::whole, options), "tokens");
    const std::vector<Setting> delays = as_vector(read_numbers(files.delay, Numbers::decimal, options), "delay");
    const std::size_t rows = options.transpose ? delays.size() : marking.size();
    drop_sizes(matrices, rows == 0 ? std::nullopt : std::optional(rows));
    Net net{.dialect = "bare matrices"};
    for (const Matrix& matrix : matrices) add_matrix(net, matrix, options.transpose);
    add_vector(net.places, marking, options.transpose);
    add_vector(net.transitions, delays, options.transpose);
    return net;
}

}  // namespace pnsim
