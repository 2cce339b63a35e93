// Lays out a table as text in aligned columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim::report {

/// One cell of a table: either plain text, or an estimate in two parts so that a column can line up at the ± sign.
struct Cell {
    /// The special notations that a table's legend has to explain.
    enum class Notation : std::uint8_t { ordinary, unknown_interval, upper_bound };

    // NOLINTBEGIN(google-explicit-constructor): a row is written as a list of texts and estimates.
    Cell(std::string words) : text(std::move(words)) {}
    Cell(const char* words) : text(words) {}
    Cell(const Estimate& estimate);
    // NOLINTEND(google-explicit-constructor)

    [[nodiscard]] bool empty() const { return text.empty() && interval.empty(); }

    std::string text;      ///< The plain text, or an estimate up to its ± sign.
    std::string interval;  ///< The rest of an estimate, such as " ± 0.03".
    Notation notation = Notation::ordinary;
};

/// A table with optional headings. A column whose cells are all empty is left out.
class Grid {
public:
    /// The columns from `first_number` on are aligned as numbers. With no headings there is no row for them.
    explicit Grid(std::vector<std::string> headings = {}, std::size_t first_number = 1);

    /// Adds a row of plain text.
    void add(std::vector<std::string> row);
    /// Adds a row that may hold estimates.
    void add_cells(std::vector<Cell> row);
    [[nodiscard]] bool empty() const { return rows_.empty(); }
    [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
    [[nodiscard]] std::size_t first_number() const { return first_number_; }
    [[nodiscard]] const std::vector<std::vector<Cell>>& rows() const { return rows_; }
    void set_heading(std::size_t column, const std::string& words);
    /// Returns the lines of the table, each indented by two spaces.
    [[nodiscard]] std::string text() const;

    // Only a page uses these two.
    std::size_t name_columns = 1;       ///< the leading columns that tell the rows apart, and so must stay in view
    std::set<std::size_t> marked_rows;  ///< those to stand out

private:
    std::vector<std::string> headings_;
    std::size_t first_number_;
    std::vector<std::vector<Cell>> rows_;
};

/// Returns a count with its noun, such as "1 run" or "1,024 runs".
[[nodiscard]] std::string counted(long double count, const std::string& noun);
[[nodiscard]] std::string counted(std::string digits, const std::string& noun);

}  // namespace pnsim::report
