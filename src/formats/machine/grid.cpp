#include "formats/machine/grid.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/machine/acceptor_table.hpp"
#include "formats/machine/two_tables.hpp"
#include "formats/readers.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::size_t max_titles = 32;

bool is_setting(Word word) { return word >= Word::kind; }

class LayoutFinder {
public:
    explicit LayoutFinder(const Sheet& sheet) : sheet_(sheet), tables_(two_tables_in(sheet)) {
        for (std::size_t row = 0; row < sheet_.size() && !has_blocks_; ++row) {
            const bool is_corner = word_of(row) == Word::next || word_of(row) == Word::connections;
            has_blocks_ =
                is_corner && cells_in(row) > 1 && !(hangs(sheet_, row) && follows_states(sheet_, row, row - 1));
        }
    }

    Layout find() {
        std::size_t row = 0;
        while (!tables_ && row < sheet_.size() && !begins_machine(row)) ++row;
        for (; row < sheet_.size(); ++row) tables_ ? place_under_heading(row) : place(row);
        if (!layout_.next && !layout_.connections) refuse_layout();
        if (layout_.next && layout_.connections) {
            throw Error(layout_.connections->corner(), "the file has both a next block and a connections block",
                        "Remove one");
        }
        for (std::optional<Grid>* grid : {&layout_.output, &layout_.next, &layout_.connections}) {
            if (*grid) lift_settings(**grid);
            if (*grid) drop_captions(**grid);
        }
        if (tables_ && tables_->output_column) layout_.output = split_off_outputs(*layout_.next, *tables_);
        if (layout_.output && layout_.output->rows.empty())
            layout_.own_outputs = std::exchange(layout_.output, std::nullopt);
        return std::move(layout_);
    }

private:
    [[nodiscard]] const Grid& moves() const { return layout_.next ? *layout_.next : *layout_.connections; }

    [[nodiscard]] Word word_of(std::size_t row) const { return word_in(sheet_.cell(row, sheet_.indent(row))); }
    [[nodiscard]] std::size_t cells_in(std::size_t row) const { return sheet_.line(row).width - sheet_.indent(row); }

    /// Takes a setting or a title, and says whether the rows from `row` on are for `place`.
    bool begins_machine(std::size_t& row) {
        if (row < max_titles && row + 1 < sheet_.size() && begins_table(row)) {
            open_table(row++);
            return true;
        }
        const Word word = word_of(row);
        if (has_blocks_ && word != Word::none && !is_setting(word) && (cells_in(row) > 1 || word == Word::output))
            return true;
        if (setting_in(row)) {
            set(row);
        } else if (cells_in(row) == 2) {
            layout_.titles.push_back(row);
        }
        return false;
    }

    /// Returns the setting in the row, if it has one. A setting may be typed into one cell, as "start: z2", or with
    /// another delimiter than the table's.
    [[nodiscard]] std::optional<std::pair<Word, std::string_view>> setting_in(std::size_t row) const {
        const std::string_view first = sheet_.cell(row, sheet_.indent(row));
        const std::size_t mark = first.find_first_of(setting_marks);
        const Word word = word_in(trimmed(first.substr(0, mark)));
        if (!is_setting(word) || cells_in(row) > 2) return std::nullopt;
        const std::string_view inner = mark == std::string_view::npos ? "" : first.substr(mark + 1);
        const std::string_view value = cells_in(row) == 2 ? sheet_.cell(row, sheet_.indent(row) + 1) : inner;
        if (value.empty() || (cells_in(row) == 2 && !inner.empty())) return std::nullopt;
        return std::pair(word, name_in(value));
    }

    /// Whether the row is the header of a table that has no keyword in its corner.
    [[nodiscard]] bool begins_table(std::size_t row) const {
        const std::size_t margin = sheet_.indent(row + 1);
        // If the labels begin only two rows below, this row is a title or a Moore machine's outputs.
        if (row + 2 < sheet_.size() && sheet_.indent(row + 2) < margin && cells_in(row + 2) > 1) return false;
        if (sheet_.indent(row) == margin)
            return !has_blocks_ && word_of(row) == Word::none && follows_states(sheet_, row + 1, row);
        return sheet_.indent(row) == margin + 1 && !(has_blocks_ && word_of(row + 1) != Word::none);
    }

    void open_table(std::size_t header) {
        const std::size_t margin = sheet_.indent(header + 1);
        current_ = &layout_.next.emplace(Grid{&sheet_, margin, header});
        is_table_ = true;
        if (header == 0 || sheet_.line(header - 1).width <= margin + 1) return;
        const bool is_labelled = sheet_.indent(header) == margin;
        if (is_labelled ? !is_setting(word_of(header - 1)) : sheet_.indent(header - 1) > margin)
            layout_.own_outputs = Grid{&sheet_, margin, header - 1};
        if (layout_.own_outputs) std::erase(layout_.titles, header - 1);
    }

    void place_under_heading(std::size_t row) {
        if (std::ranges::count(tables_->captions, row) > 0) return;
        if (row == tables_->next_header || row == tables_->output_header) {
            layout_.has_corner_words = true;
            std::optional<Grid>& block = row == tables_->next_header ? layout_.next : layout_.output;
            current_ = &block.emplace(Grid{&sheet_, margin_below(sheet_, row), row});
        } else if (current_ != nullptr) {
            place_in_block(row);
        } else if (setting_in(row)) {
            set(row);
        }
    }

    void place(std::size_t row) {
        const Word word = word_of(row);
        const std::size_t indent = sheet_.indent(row);
        std::optional<Grid>& block =
            word == Word::next ? layout_.next : (word == Word::output ? layout_.output : layout_.connections);
        if (word != Word::none && !is_setting(word) && !is_table_ && !block && begins_block(row)) {
            layout_.has_corner_words = true;
            current_ = &block.emplace(Grid{&sheet_, indent, row});
        } else {
            place_in_block(row);
        }
    }

    void place_in_block(std::size_t row) {
        const std::size_t indent = sheet_.indent(row);
        if (current_ != nullptr && indent >= current_->margin) {
            current_->rows.push_back(static_cast<std::uint32_t>(row));
        } else if (setting_in(row)) {
            set(row);
        } else if (cells_in(row) > 1) {
            throw Error(sheet_.position(row, indent), "this row begins left of the table", "Line it up, or remove it");
        }
    }

    /// An input or a state may be called `output` or `next`. Its row does not repeat the header, nor stand apart.
    [[nodiscard]] bool begins_block(std::size_t row) const {
        if (current_ == nullptr) return true;
        if (word_of(row) != Word::output && (layout_.next || layout_.connections)) return false;
        if (sheet_.line(row).after_a_gap && sheet_.line(current_->header + 1).after_a_gap == current_->rows.empty())
            return true;
        for (std::size_t later = row + 1; later < sheet_.size(); ++later) {
            if (word_of(later) == word_of(row)) return repeats_header(row);
        }
        return true;
    }

    [[nodiscard]] bool repeats_header(std::size_t row) const {
        for (std::size_t c = 0; c < current_->columns(); ++c) {
            if (sheet_.cell(row, sheet_.indent(row) + 1 + c) != current_->heading(c)) return false;
        }
        return true;
    }

    void set(std::size_t row) {
        const auto [word, value] = setting_in(row).value();
        auto& line = word == Word::kind ? layout_.kind : (word == Word::start ? layout_.start : layout_.input_bits);
        if (line) {
            throw Error(sheet_.position(row, sheet_.indent(row)),
                        "line " + std::to_string(line->position.line) + " has already said this", "Remove one");
        }
        line = {value, sheet_.position(row, sheet_.line(row).width - 1)};
    }

    /// Settings may also follow a block. There, `start,z2` could be the row of an input or a state called `start`.
    void lift_settings(Grid& grid) {
        while (!grid.rows.empty()) {
            const std::size_t row = grid.rows.back();
            if (!setting_in(row)) return;
            const Sheet::Line& line = sheet_.line(row);
            const bool is_short = !is_setting(word_of(row)) || line.written < sheet_.line(grid.header).width;
            const bool stands_apart = line.after_a_gap && !sheet_.line(grid.rows.front()).after_a_gap;
            if (!is_short && !stands_apart && !follows_setting(grid) && is_a_name(grid)) return;
            set(row);
            grid.rows.pop_back();
        }
    }

    [[nodiscard]] bool follows_setting(const Grid& grid) const {
        if (grid.rows.size() < 3) return false;
        const std::size_t above = grid.rows[grid.rows.size() - 2];
        return setting_in(above) && sheet_.line(above).after_a_gap;
    }

    /// Whether the word in the grid's last row is rather a name.
    [[nodiscard]] bool is_a_name(const Grid& grid) const {
        const std::string_view word = grid.label(grid.rows.size() - 1);
        const auto mentions = [&](const Grid& other) {
            std::size_t count = 0;
            for (std::size_t r = 0; r < other.rows.size(); ++r) count += other.label(r) == word ? 1 : 0;
            for (std::size_t c = 0; c < other.columns() && (&other != &grid || layout_.connections); ++c)
                count += other.heading(c) == word ? 1 : 0;
            return count;
        };
        const Grid& other = &grid == &moves() && layout_.output ? *layout_.output : moves();
        if (&other != &grid) {
            if (mentions(other) >= mentions(grid)) return true;
            if (&other == &moves() || other.rows.size() + 1 == grid.rows.size()) return false;
        }
        if (layout_.connections) return mentions(grid) == 2;
        const std::string_view value = grid.cell(grid.rows.size() - 1, 0);
        if (grid.columns() == 1 || value.find('/') != std::string_view::npos) return true;
        if (word_in(word) != Word::start || (!layout_.output && !layout_.own_outputs)) return false;
        throw Error(grid.label_position(grid.rows.size() - 1), "this row could name the start state, or be an input's",
                    "Move it above the table, or write - in its empty cells");
    }

    /// A row with a label alone is a caption, unless the label is named elsewhere, or the row lies among others.
    void drop_captions(Grid& grid) {
        Symbols lone;
        for (const std::uint32_t row : grid.rows) {
            if (cells_in(row) == 1) lone.add(name_in(sheet_.cell(row, sheet_.indent(row))));
        }
        if (lone.size() == 0) return;
        std::vector<int> mentions(std::size_t{lone.size()} + 1);
        for (std::size_t row = 0; row < sheet_.size(); ++row) {
            for (std::size_t c = 0; c < sheet_.line(row).width; ++c)
                ++mentions[std::min(lone.find(name_in(sheet_.cell(row, c))),
                                    lone.find(next_state_in(sheet_.cell(row, c)))) +
                           1];
        }
        std::erase_if(grid.rows, [&, last = grid.rows.back()](std::uint32_t row) {
            if (cells_in(row) > 1) return false;
            const std::string_view text = sheet_.cell(row, sheet_.indent(row));
            const Sheet::Line& line = sheet_.line(row);
            const bool lies_among = row != last && !line.after_a_gap && line.written >= sheet_.line(grid.header).width;
            if (sheet_.indent(row) > grid.margin || lies_among || mentions[lone.find(name_in(text)) + 1] > 1)
                return false;
            if (layout_.notes.size() < max_titles)
                layout_.notes.push_back("Line " + std::to_string(line.number) + ", " + quote(text) +
                                        ", is taken as a caption.");
            return true;
        });
    }

    [[noreturn]] void refuse_layout() const {
        for (std::size_t row = 0; row < sheet_.size(); ++row) {
            if (cells_in(row) > 1 && is_word_of_blocks(sheet_.cell(row, sheet_.indent(row))))
                throw Error(sheet_.position(row, sheet_.indent(row)), "this is a net, not a machine",
                            "See `docs/guides/automata.md`");
        }
        throw Error(sheet_.source().at_line(1), "this is no table of a machine that pnsim knows",
                    "Write it in one of these layouts, with semicolons, commas or tabs:\n"
                    "    Mealy            Moore       matrices         connections\n"
                    "    ;z0;z1           ;y1;y2      next,z0,z1       connections,z0,z1\n"
                    "    x1;z1/y1;z0/y2   ;z0;z1      x1,z1,z0         z0,x2/y2,x1/y1\n"
                    "    x2;z0/y2;z1/y1   x1;z1;z0    output,z0,z1     z1,x1/y2,x2/y1\n"
                    "                     x2;z0;z1    x1,y1,y2\n"
                    "The first state is the start. In an acceptor's table, mark the start with -> and each accepting "
                    "state with *");
    }

    const Sheet& sheet_;
    std::optional<TwoTables> tables_;
    Layout layout_;
    Grid* current_ = nullptr;
    bool has_blocks_ = false;
    bool is_table_ = false;
};

}  // namespace

Word word_in(std::string_view cell) {
    constexpr std::array<std::string_view, 7> words{"", "next", "output", "connections", "kind", "start", "input_bits"};
    if (cell.size() < 4 || cell.size() > 11) return Word::none;
    const auto* found = std::ranges::find(words, lower_case(cell));
    return found == words.end() ? Word::none : static_cast<Word>(found - words.begin());
}

std::string_view name_in(std::string_view cell) {
    if (!cell.empty() && (cell.front() <= ' ' || cell.back() <= ' ')) cell = trimmed(cell);
    return cell.substr(cell.starts_with('\'') ? 1 : 0);
}

Halves halves_of(std::string_view cell) {
    std::size_t mark = cell.find('/');
    if (mark == std::string_view::npos) {
        if (cell.find(',') == std::string_view::npos) return {cell};
        if (cell.starts_with('(') && cell.ends_with(')')) cell = cell.substr(1, cell.size() - 2);
        mark = cell.find(',');
    }
    return {cell.substr(0, mark), cell.substr(mark + 1)};
}

std::string_view next_state_in(std::string_view cell) { return name_in(halves_of(cell).next); }

bool follows_states(const Sheet& sheet, std::size_t row, std::size_t header) {
    constexpr std::size_t max_looks = 8;
    const std::size_t margin = sheet.indent(row);
    for (std::size_t c = margin + 1; c < std::min<std::size_t>(sheet.line(row).width, margin + max_looks); ++c) {
        const std::string_view cell = sheet.cell(row, c);
        const Halves halves = halves_of(cell);
        const auto is_next = [&](std::string_view heading) {
            return name_in(heading) == name_in(cell) || name_in(heading) == name_in(halves.next) ||
                   name_in(marks_in(heading).name) == name_in(halves.next);
        };
        if (is_blank(halves.next)) continue;
        for (std::size_t above = margin + 1; above < sheet.line(header).width; ++above) {
            if (is_next(sheet.cell(header, above))) return true;
        }
        for (std::size_t below = row; below < sheet.size() && halves.output; ++below) {
            if (is_next(sheet.cell(below, margin))) return true;
        }
    }
    return false;
}

bool hangs(const Sheet& sheet, std::size_t row) {
    return row > 0 && row < sheet.size() && sheet.indent(row - 1) == sheet.indent(row) + 1;
}

Layout layout_of(const Sheet& sheet) { return LayoutFinder(sheet).find(); }

}  // namespace pnsim::formats
