// A net from the blocks of a CSV or TSV file. docs/reference/matrices.md describes them.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "formats/matrix/nodes.hpp"
#include "formats/readers.hpp"
#include "model/attributes.hpp"
#include "model/builder.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

using Kind = Statement::Kind;

/// A header and the rows under it.
struct Block {
    std::string kind;  ///< the corner cell, in lower case
    Row header;        ///< the header and the rows begin at the corner's column
    std::vector<Row> rows;
};

constexpr std::array<std::string_view, 14> corners{"pre",   "post",    "incidence",  "inhibitor", "read",
                                                   "reset", "place",   "transition", "arc",       "parameter",
                                                   "flow",  "measure", "time_unit",  "net"};

/// A node may be called `read` or `place`. Its row holds values where a header holds names.
bool is_header(const Row& row, std::size_t corner, const Block* current) {
    if (row.cells.size() == corner + 2 && heads_customers(row[corner], row[corner + 1])) return true;
    if (!is_word_of_blocks(row[corner]) || row.cells.size() == corner + 1) return false;
    if (current == nullptr) return true;
    const std::string kind = lower_case(row[corner]);
    const std::span<const std::string> rest = std::span(row.cells).subspan(corner + 1);
    const auto is_value = [](std::string_view cell) {
        return !cell.empty() && cell.find_first_not_of("+-0123456789.,") == std::string_view::npos;
    };
    if (kind == "place" || kind == "transition") return row.after_a_gap || !std::ranges::any_of(rest, is_value);
    const bool of_settings =
        current->kind == "transition" || current->kind == "parameter" || current->kind == "measure";
    return row.after_a_gap || std::ranges::none_of(rest, [&](std::string_view cell) {
               return is_value(cell) || (of_settings && cell.find('(') != std::string_view::npos);
           });
}

/// A cell that is a name, without the apostrophe that keeps a spreadsheet from running it.
std::string name_in_cell(std::string_view cell) { return std::string(cell.substr(cell.starts_with('\'') ? 1 : 0)); }

/// A heading such as D- may stand on a line of its own, above the empty corner of its matrix.
std::vector<Row> with_headings_in_corners(std::vector<Row> rows) {
    for (std::size_t r = 0; r + 1 < rows.size(); ++r) {
        const std::vector<std::string>& cells = rows[r].cells;
        Row& below = rows[r + 1];
        if (cells.empty() || textbook_block(cells.back()).empty() ||
            std::ranges::count(cells, "") + 1 < std::ssize(cells))
            continue;
        const auto names = std::ranges::find_if_not(below.cells, &std::string::empty);
        if (names == below.cells.begin()) continue;
        *std::prev(names) = cells.back();
        below.after_a_gap = true;
        rows[r].cells.clear();
    }
    std::erase_if(rows, [](const Row& row) { return row.cells.empty(); });
    return rows;
}

/// Whether each name is the letter and a number, as in p1 or T_2.
bool are_numbered(const std::vector<Mention>& names, char letter) {
    return !names.empty() && std::ranges::all_of(names, [&](const Mention& mention) {
        const std::string name = lower_case(mention.name);
        return name.size() > 1 && name.front() == letter &&
               name.find_first_not_of("_0123456789", 1) == std::string::npos;
    });
}

std::optional<ArcKind> arc_kind(std::string_view word) {
    static const std::map<std::string_view, ArcKind> kinds{{"pre", ArcKind::input},   {"incidence", ArcKind::output},
                                                           {"post", ArcKind::output}, {"inhibitor", ArcKind::inhibitor},
                                                           {"read", ArcKind::read},   {"reset", ArcKind::reset}};
    const auto found = kinds.find(word);
    return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

std::size_t indent_of(const Row& row) {
    return static_cast<std::size_t>(std::ranges::find_if_not(row.cells, &std::string::empty) - row.cells.begin());
}

[[noreturn]] void refuse_corner(const Row& header, std::string_view corner) {
    const std::vector<std::string> known(corners.begin(), corners.end());
    throw Error(header.position,
                corner.empty() ? "this block has no corner cell to say what it holds"
                               : "the corner cell " + quote(corner) + " names no kind of block",
                suggest(corner, known, "kinds"));
}

/// Whether the row heads others, and begins with a slip for a word such as `pre`.
bool has_misspelt_corner(std::span<const Row> rows, std::size_t r) {
    const std::size_t corner = indent_of(rows[r]);
    if (rows[r].cells.size() < corner + 2 || is_word_of_blocks(rows[r][corner])) return false;
    const auto meant = nearest(rows[r][corner], {corners.begin(), corners.end()});
    const bool heads_rows = r + 1 < rows.size() && !rows[r + 1].after_a_gap && rows[r + 1].cells.size() > corner + 1 &&
                            !is_word_of_blocks(rows[r + 1][corner]);
    return meant && (heads_rows || meant == "time_unit");
}

/// The rows above the first block are skipped as a title. A block among them would be lost without a word, so this
/// throws Error if they hold a misspelt corner, or a table about the nodes of the other blocks.
void refuse_block_among(std::span<const Row> titles, const std::vector<Block>& blocks) {
    if (titles.empty()) return;
    std::unordered_set<std::string> names;
    for (const Block& block : blocks) {
        if (block.kind == "net" || block.kind == "time_unit") continue;
        for (const std::string& cell : std::span(block.header.cells).subspan(1)) names.insert(lower_case(cell));
        for (const Row& row : block.rows) names.insert(lower_case(row[0]));
    }
    for (std::size_t r = 0; r < titles.size(); ++r) {
        if (has_misspelt_corner(titles, r)) refuse_corner(titles[r], titles[r][indent_of(titles[r])]);
        if (r == 0 || titles[r].after_a_gap) continue;
        const std::size_t corner = indent_of(titles[r]);
        if (titles[r].cells.size() > corner + 1 && titles[r - 1].cells.size() > corner + 1 &&
            names.contains(lower_case(titles[r][corner])))
            refuse_corner(titles[r - 1], titles[r - 1][corner]);
    }
}

/// Cuts the table into blocks. Rows above the first block are a title. Throws Error if there is no block.
std::vector<Block> blocks_of(const Sheet& sheet) {
    std::vector<Block> blocks;
    std::size_t margin = 0;
    std::vector<Row> titles;
    for (Row& row : with_headings_in_corners(rows_of(sheet))) {
        const std::size_t first = indent_of(row);
        // D is too common a name to begin any block but the first, where it would otherwise be skipped as a title.
        if (blocks.empty() && row[first] == "D" && row.cells.size() > first + 1) row.cells[first] = "incidence";
        const bool starts = (row.after_a_gap || blocks.empty() || first <= margin) &&
                            is_header(row, first, blocks.empty() ? nullptr : &blocks.back());
        if (starts) margin = first;
        if (!starts && blocks.empty()) {
            titles.push_back(std::move(row));
            continue;
        }
        row.cells.erase(row.cells.begin(), row.cells.begin() + static_cast<std::ptrdiff_t>(std::min(first, margin)));
        if (starts) {
            const std::string_view synonym = textbook_block(row[0]);
            blocks.push_back({synonym.empty() ? lower_case(row[0]) : std::string(synonym), std::move(row)});
        } else {
            blocks.back().rows.push_back(std::move(row));
        }
    }
    refuse_block_among(titles, blocks);
    // The header of a later block would pass for a row of the one before. It follows a gap, and has no numbers.
    for (const Block& block : blocks) {
        for (std::size_t r = 0; arc_kind(block.kind) && r < block.rows.size(); ++r) {
            const Row& row = block.rows[r];
            const auto is_number = [](const std::string& cell) { return as_number(cell).has_value(); };
            if (row.after_a_gap && std::ranges::none_of(row.cells, is_number) && has_misspelt_corner(block.rows, r))
                refuse_corner(row, row[indent_of(row)]);
        }
    }
    if (blocks.empty()) {
        throw Error(sheet.source().at_line(1), "no row begins with pre, post, D-, D+, incidence, place or transition",
                    "Put such a word in each block's corner cell; bare numbers are read with `MatrixFiles::pre` and "
                    "`MatrixFiles::post`, or `MatrixFiles::incidence`. "
                    "For a machine, pnsim fsm info shows the layouts");
    }
    return blocks;
}

class BlockReader {
public:
    BlockReader(const Sheet& sheet, bool transpose)
        : transpose_(transpose),
          blocks_(blocks_of(sheet)),
          style_(number_style_of(sheet)),
          net_{.position = sheet.source(), .dialect = "blocks"} {}

    Net read() {
        drop_captions();
        std::set<std::string> kinds;
        for (const Block& block : blocks_) {
            kinds.insert(block.kind);
            if (kinds.contains("incidence") && (kinds.contains("pre") || kinds.contains("post"))) {
                throw Error(block.header.position,
                            "the file has an incidence block beside pre or post, so the arcs would count twice",
                            "Remove one");
            }
        }
        if (std::ranges::any_of(kinds, [](const std::string& kind) { return arc_kind(kind).has_value(); }))
            note_declared_nodes();
        for (const Block& block : blocks_) {
            if (arc_kind(block.kind)) {
                read_matrix(block);
            } else if (block.kind == "place" || block.kind == "transition") {
                read_settings(block);
            } else if (block.kind == "arc") {
                for (const Row& row : block.rows) read_listed_arc(row);
            } else if (block.kind == "class" || block.kind == "attribute") {
                read_customers(block);
            } else {
                read_definitions(block);
            }
        }
        for (const Nodes* nodes : {&places_, &transitions_}) {
            nodes->refuse_look_alikes();
            if (!kinds.contains("arc")) nodes->refuse_misspellings();
        }
        Builder builder(net_);
        for (const auto* statements : {&places_.all, &transitions_.all, &others_}) {
            for (const Statement& statement : *statements) builder.add(statement);
        }
        builder.finish();
        return std::move(net_);
    }

private:
    void note_declared_nodes() {
        for (const Block& block : blocks_) {
            if (block.kind != "place" && block.kind != "transition") continue;
            for (const Row& row : block.rows)
                (block.kind == "place" ? declared_places_ : declared_transitions_)
                    .insert(lower_case(name_in_cell(row[0])));
        }
    }

    /// A lone cell that names no node elsewhere is a caption or a footnote.
    void drop_captions() {
        const auto is_lone = [](const Row& row) { return row.cells.size() == 1; };
        if (std::ranges::none_of(blocks_, [&](const Block& block) { return std::ranges::any_of(block.rows, is_lone); }))
            return;
        std::unordered_map<std::string, int> mentions;
        for (const Block& block : blocks_) {
            for (const std::string& cell : block.header.cells) ++mentions[lower_case(name_in_cell(cell))];
            for (const Row& row : block.rows) ++mentions[lower_case(name_in_cell(row[0]))];
        }
        for (Block& block : blocks_) {
            if (block.kind == "class" || block.kind == "attribute") continue;
            std::erase_if(block.rows, [&](const Row& row) {
                const bool caption = is_lone(row) && mentions[lower_case(name_in_cell(row[0]))] == 1;
                if (caption)
                    net_.notes.push_back("Line " + std::to_string(row.position.line) + ", " + quote(row[0]) +
                                         ", is taken as a caption.");
                return caption;
            });
        }
    }

    static void check_width(const Row& row, const Row& header) {
        for (std::size_t column = 1; column < row.cells.size(); ++column) {
            if (row[column].empty() || !header[column].empty()) continue;
            throw Error(
                row.position,
                quote(row[column]) + " stands in column " + std::to_string(column + 1) + ", which has no heading",
                "Add one, or remove the cell. In a file with commas between its cells, write decimals with a point");
        }
    }

    static std::vector<Mention> row_names(const Block& block) {
        std::vector<Mention> names;
        for (const Row& row : block.rows) {
            check_width(row, block.header);
            names.push_back({name_in_cell(row[0]), true, row.position});
        }
        return names;
    }

    [[nodiscard]] bool has_places_as_columns(const Block& block, const std::vector<Mention>& rows,
                                             const std::vector<Mention>& columns) const {
        const auto among = [](const std::vector<Mention>& names, const std::unordered_set<std::string>& declared,
                              const Nodes& known) {
            return std::ranges::count_if(
                names, [&](const Mention& m) { return declared.contains(lower_case(m.name)) || known.knows(m.name); });
        };
        const auto usual = among(rows, declared_places_, places_) + among(columns, declared_transitions_, transitions_);
        const auto turned =
            among(columns, declared_places_, places_) + among(rows, declared_transitions_, transitions_);
        if (usual == turned && usual > 0 && usual < std::ssize(rows) + std::ssize(columns)) {
            throw Error(block.header.position, "it is unclear whether this block's rows are places or transitions",
                        "Check the names against the other blocks");
        }
        if (turned != usual) return turned > usual;
        return transpose_ || (usual == 0 && are_numbered(rows, 't') && are_numbered(columns, 'p'));
    }

    void read_matrix(const Block& block) {
        std::vector<Mention> columns;
        std::vector<std::size_t> cells;
        for (std::size_t c = 1; c < block.header.cells.size(); ++c) {
            if (block.header[c].empty()) continue;
            columns.push_back({name_in_cell(block.header[c]), true, block.header.position});
            cells.push_back(c);
        }
        const std::vector<Mention> rows = row_names(block);
        const bool turned = has_places_as_columns(block, rows, columns);
        const std::vector<std::size_t> places = places_.indices(turned ? columns : rows);
        const std::vector<std::size_t> transitions = transitions_.indices(turned ? rows : columns);
        for (std::size_t r = 0; r < rows.size(); ++r) {
            for (std::size_t c = 0; c < cells.size() && cells[c] < block.rows[r].cells.size(); ++c) {
                add_arc(places[turned ? c : r], transitions[turned ? r : c], block.kind, block.rows[r][cells[c]],
                        rows[r].position);
            }
        }
    }

    void add_arc(std::size_t place, std::size_t transition, const std::string& block, std::string_view cell,
                 const SourcePosition& position) {
        if (cell.empty() || cell == "0" || cell == "-") return;
        std::string weight = with_decimal_points(name_in_cell(cell), position, style_);
        if (as_number(weight) == 0) return;
        ArcKind kind = arc_kind(block).value_or(ArcKind::input);
        if (block == "incidence" && weight.starts_with('-')) {
            kind = ArcKind::input;
            weight = as_number(weight) ? weight.substr(1) : "-(" + weight + ")";
        }
        const Mention& from = places_.all[place].name;
        Statement& to = transitions_.all[transition];
        const std::string subject = "the " + block + " weight of " + quote(from.name) + " and " + quote(to.name.name);
        to.members.push_back({Mention{from.name, true, position}, kind, Expression(weight, position, subject)});
    }

    void read_listed_arc(const Row& row) {
        const std::string kind = lower_case(row[2]);
        if (!arc_kind(kind) || kind == "incidence" || row[0].empty() || row[1].empty() || row.cells.size() > 4) {
            throw Error(row.position, "this is not a place, a transition, a type and a weight",
                        "The types are pre, post, inhibitor, read and reset");
        }
        const auto index = [&](Nodes& nodes, std::size_t column) {
            return nodes.find_or_add(name_in_cell(row[column]), row.position, {});
        };
        add_arc(index(places_, 0), index(transitions_, 1), kind, row[3].empty() ? "1" : row[3], row.position);
    }

    void read_settings(const Block& block) {
        Nodes& nodes = block.kind == "place" ? places_ : transitions_;
        const std::vector<std::string> known = setting_names(block.kind == "place");
        std::vector<std::string> settings;
        for (const std::string& cell : block.header.cells) {
            std::string setting = lower_case(cell);
            std::ranges::replace(setting, ' ', '_');
            if (!settings.empty() && !setting.empty() &&
                (std::ranges::count(known, setting) == 0 || std::ranges::count(settings, setting) > 0)) {
                throw Error(block.header.position,
                            "the column " + quote(cell) + " is repeated, or no setting of a " + block.kind,
                            suggest(setting, known, "settings"));
            }
            settings.push_back(setting);
        }
        const std::vector<std::size_t> indices = nodes.indices(row_names(block));
        for (std::size_t r = 0; r < indices.size(); ++r) {
            const Row& row = block.rows[r];
            for (std::size_t c = 1; c < row.cells.size(); ++c) {
                if (row[c].empty()) continue;
                const bool is_name = settings[c] == "id" || settings[c] == "name";
                const std::string value = name_in_cell(row[c]);
                nodes.all[indices[r]].settings.push_back(
                    {settings[c], is_name ? value : with_decimal_points(value, row.position, style_), row.position});
            }
        }
    }

    void read_customers(const Block& block) {
        for (const Row& row : block.rows) {
            check_width(row, block.header);
            if (block.kind == "attribute") {
                const std::string initial = with_decimal_points(name_in_cell(row[1]), row.position, style_);
                add_attribute(net_, name_in_cell(row[0]), initial, row.position);
                continue;
            }
            add_class(net_, name_in_cell(row[0]), row.position);
            if (!row[1].empty() && as_number(row[1]) != static_cast<double>(net_.classes.size()))
                throw Error(row.position, "the classes are not numbered 1, 2, 3 and so on", "List them in that order");
        }
    }

    void read_definitions(const Block& block) {
        if (block.kind == "net" || block.kind == "time_unit") {
            if (!block.rows.empty())
                throw Error(block.rows.front().position, "this row is in no block", "Put a header above it");
            if (block.kind == "net") net_.name = name_in_cell(block.header[1]);
            if (block.kind == "time_unit") set(net_, "time_unit", lower_case(block.header[1]), block.header.position);
            return;
        }
        // The header is `parameter,value`; or `parameter,name,value` above rows without a first cell; or a definition
        // itself.
        std::vector<Row> rows = block.rows;
        if (block.header.cells.size() > 2 && lower_case(block.header[1]) != "name")
            rows.insert(rows.begin(), block.header)->cells.front().clear();
        for (Row& row : rows) {
            if (row[0].empty()) row.cells.erase(row.cells.begin());
            const std::string name = name_in_cell(row[0]);
            if (block.kind == "flow") {
                std::string places;
                for (const std::string& cell : std::span(row.cells).subspan(1)) places += " " + name_in_cell(cell);
                net_.flows.push_back(flow_of(name, places, row.position));
                continue;
            }
            constexpr std::string_view unit_mark = "time_unit=";
            const bool has_unit = block.kind == "parameter" && row.cells.size() == 3 && row[2].starts_with(unit_mark);
            if (row.cells.size() != 2 && !has_unit)
                throw Error(row.position, "a " + block.kind + " needs a name and one value",
                            "Write decimals with a point");
            others_.push_back(
                {.kind = block.kind == "measure" ? Kind::measure : Kind::parameter,
                 .name = Mention{name, true, row.position},
                 .settings = {{"", with_decimal_points(name_in_cell(row[1]), row.position, style_), row.position}}});
            if (has_unit)
                others_.back().settings.push_back(
                    {"time_unit", std::string(row[2].substr(unit_mark.size())), row.position});
        }
    }

    bool transpose_;
    std::vector<Block> blocks_;
    NumberStyle style_;
    Net net_;
    Nodes places_{Kind::place};
    Nodes transitions_{Kind::transition};
    std::unordered_set<std::string> declared_places_;  ///< in lower case, from the place and transition blocks
    std::unordered_set<std::string> declared_transitions_;
    std::vector<Statement> others_;
};

}  // namespace

bool is_word_of_blocks(std::string_view word) {
    return word.size() < 11 && (std::ranges::count(corners, lower_case(word)) > 0 || !textbook_block(word).empty());
}

std::string_view textbook_block(std::string_view heading) {
    if (!heading.starts_with('D') && !heading.starts_with('d')) return {};
    heading.remove_prefix(heading.substr(1).starts_with('^') ? 2 : 1);
    heading = trimmed(heading);
    if (heading == "-" || heading == "−" || heading == "–" || heading == "⁻") return "pre";
    return heading == "+" || heading == "⁺" ? "post" : "";
}

bool heads_customers(std::string_view corner, std::string_view heading) {
    const std::string header = lower_case(corner) + "," + lower_case(heading);
    return header == "class,number" || header == "attribute,value";
}

Net read_blocks(const Sheet& sheet, const LoadOptions& options) { return BlockReader(sheet, options.transpose).read(); }

}  // namespace pnsim::formats
