#include "formats/duration_column.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// What a heading suggests. "time" may be either, but if its values rise, they are moments.
enum class Hint : std::uint8_t { none, time, moments, durations };

Hint hint_in(std::string_view heading) {
    constexpr auto for_durations = std::to_array<std::string_view>(
        {"gap", "inter", "between", "duration", "service", "delay", "wait", "headway", "length", "spacing", "iat"});
    constexpr auto for_moments =
        std::to_array<std::string_view>({"arriv", "timestamp", "stamp", "moment", "clock", "came", "when", "start",
                                         "began", "created", "epoch", "date"});
    const std::string name = split_heading(heading).name;
    Hint hint = Hint::none;
    for (std::string_view rest = name; !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find_first_of(" _-.(["));
        rest.remove_prefix(std::min(rest.size(), word.size() + 1));
        const auto begins_it = [&](std::string_view stem) { return word.starts_with(stem); };
        if (word == "t" || word == "time" || word == "times") hint = std::max(hint, Hint::time);
        if (word == "at" || std::ranges::any_of(for_moments, begins_it)) hint = std::max(hint, Hint::moments);
        if (std::ranges::any_of(for_durations, begins_it)) hint = Hint::durations;
    }
    return hint;
}

/// What the first values of a column look like.
struct Glance {
    std::size_t dates = 0;
    std::size_t values = 0;
    std::size_t rises = 0;
    std::size_t falls = 0;
    bool has_clock_times = false;
    double least = HUGE_VAL;

    /// The steps in the main direction, if nearly all go that way; a log may have its newest row first. Otherwise 0.
    [[nodiscard]] std::size_t steady_steps() const {
        if (rises >= 10 * falls) return rises;
        return falls >= std::max<std::size_t>(10 * rises, 5) ? falls : 0;
    }
};

Glance glance_at(const Sheet& sheet, const ColumnLayout& layout) {
    constexpr std::size_t enough = 1000;
    Glance glance;
    double before = NAN;
    for (std::size_t r = layout.first_row(); r < sheet.size() && glance.values < enough; ++r) {
        const std::string_view cell = sheet.cell(r, layout.columns.front());
        const std::optional<Timestamp> stamp = timestamp_in(cell);
        // A rough reading is enough to see whether the values rise, and it refuses nothing.
        std::string numeral(split_quantity(cell).numeral);
        if (std::ranges::count(numeral, ',') == 1 && numeral.find('.') == std::string::npos)
            std::ranges::replace(numeral, ',', '.');
        std::erase_if(numeral, [](char c) { return c == ',' || c == ' ' || c == '\''; });
        const std::optional<double> value = stamp ? std::optional(stamp->seconds.value_or(0)) : as_number(numeral);
        if (!value) continue;
        ++glance.values;
        glance.dates += stamp && stamp->date ? 1 : 0;
        glance.has_clock_times = stamp.has_value();
        glance.rises += *value > before ? 1 : 0;
        glance.falls += *value < before ? 1 : 0;
        glance.least = std::min(glance.least, *value);
        before = *value;
    }
    return glance;
}

/// The column, if it can be told without reading the whole file as durations.
std::optional<ColumnLayout> column_in(const Sheet& sheet, const std::string& heading) {
    if (!heading.empty()) return layout_of(sheet, {&heading, 1});
    if (sheet.size() == 0) return std::nullopt;
    const std::size_t middle = sheet.size() / 2;
    const std::size_t column = sheet.indent(middle);
    if (sheet.line(middle).width != column + 1) return std::nullopt;
    ColumnLayout layout{.columns = {column}};
    for (std::size_t r = 0; r <= middle; ++r) {
        const std::string_view cell = sheet.cell(r, column);
        if (timestamp_in(cell) || is_numeral(split_quantity(cell).numeral)) break;
        if (!layout.header || !unit_in_cell(cell)) layout.header = r;
    }
    return layout;
}

// Four rises in a row come by chance once in 120 files.
Content content_of(const Sheet& sheet, const ColumnLayout& layout, const DurationRequest& request, Notes& notes) {
    constexpr std::size_t unlikely_steps = 4;
    constexpr double hour = 3600;
    const Glance glance = glance_at(sheet, layout);
    if (2 * glance.dates > glance.values) return Content::moments;
    const Hint hint = hint_in(layout.header ? sheet.cell(*layout.header, layout.columns.front()) : "");
    if (hint == Hint::durations) return Content::durations;
    const std::size_t steps = glance.steady_steps();
    const bool is_time_of_day = glance.has_clock_times && glance.least >= hour && !request.moments.unit;
    if (hint == Hint::moments && (steps >= 2 || is_time_of_day)) return Content::moments;
    if (!request.are_replayed || steps < 2) return Content::durations;
    if (hint == Hint::time || is_time_of_day) return Content::moments;
    const std::string hint_text =
        R"(Add as="moments" after the file if they are times of firing, or as="gaps" if they are delays)";
    if (steps >= unlikely_steps)
        throw Error(sheet.source(), "the values are in order, so they may be moments and not the gaps between them",
                    hint_text);
    notes.emplace_back("The values of " + sheet.source().text() + " rise, but are read as gaps", hint_text);
    return Content::durations;
}

DurationColumn gaps_in(const Sheet& sheet, const ColumnLayout& layout, const DurationRequest& request) {
    Moments moments = read_moments(sheet, layout, request.moments);
    std::vector<double>& times = moments.columns.front();
    std::erase_if(times, [](double time) { return std::isnan(time); });
    std::ranges::sort(times);
    DurationColumn found{.unit = request.ignores_units ? std::nullopt : moments.unit,
                         .notes = std::move(moments.notes)};
    const bool starts_at_once = moments.are_clock_times && !request.from_midnight;
    if (request.are_replayed && times.front() < 0)
        throw Error(sheet.source(), "a moment lies before 0, where a run begins", "Count the moments from the first");
    if (request.are_replayed) found.data.push_back({starts_at_once ? 0 : times.front()});
    // A difference has fewer true digits than its two moments. The others would only clutter the model.
    const double scale = std::pow(10.0, 13 - std::ceil(std::log10(std::max({-times.front(), times.back(), 1e-100}))));
    for (std::size_t i = 1; i < times.size(); ++i)
        found.data.push_back({std::round((times[i] - times[i - 1]) * scale) / scale});
    if (found.data.empty()) throw Error(sheet.source(), "one moment has no gap to another", "Give more");
    found.notes.push_back("The column of " + sheet.source().text() +
                          " holds moments, so the gaps between them are taken" +
                          (moments.are_clock_times && !request.moments.unit ? ", in seconds" : "") + "." +
                          (request.are_replayed && starts_at_once ? " The first moment is the time 0." : ""));
    return found;
}

}  // namespace

DurationColumn duration_column_in(const Sheet& sheet, const DurationRequest& request) {
    const std::optional<ColumnLayout> layout = column_in(sheet, request.heading);
    DurationColumn found;
    Content content = request.content;
    if (content == Content::unknown && layout) content = content_of(sheet, *layout, request, found.notes);
    if (content == Content::moments) {
        if (!layout) throw Error(sheet.source(), "the file has several columns", request.moments.hints.column);
        found = gaps_in(sheet, *layout, request);
    } else {
        DataFile file(sheet, request.heading, false, request.moments.hints);
        if (request.skips_empty_cells) file.drop_empty_cells();
        found.unit =
            request.moments.unit || request.ignores_units ? request.moments.unit : file.unit_of(Role::durations);
        found.data = file.read(Role::durations, found.unit);
        found.notes.insert(found.notes.end(), file.notes().begin(), file.notes().end());
    }
    if (layout && layout->header) found.heading = sheet.cell(*layout->header, layout->columns.front());
    return found;
}

}  // namespace pnsim::formats
