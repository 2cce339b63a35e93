#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace pnsim::report {

/// Text in aligned columns. A cell with " ± " in it is aligned there, and a column with no cell below its heading is
/// left out.
class Grid {
public:
    /// The columns from `first_number` on are aligned as numbers. With no headings there is no row for them.
    explicit Grid(std::vector<std::string> headings = {}, std::size_t first_number = 1);

    void add(std::vector<std::string> row);
    [[nodiscard]] bool empty() const { return rows_.empty(); }
    [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
    [[nodiscard]] std::size_t first_number() const { return first_number_; }
    [[nodiscard]] const std::vector<std::vector<std::string>>& rows() const { return rows_; }
    /// Indented by two blanks.
    [[nodiscard]] std::string text() const;

private:
    std::vector<std::string> headings_;
    std::size_t first_number_;
    std::vector<std::vector<std::string>> rows_;
};

/// "1 run", "1,024 runs".
[[nodiscard]] std::string counted(long double count, const std::string& noun);

}  // namespace pnsim::report
