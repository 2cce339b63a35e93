// Heuristics that tell a list of numbers from numbers with decimal commas.
#include "number_lists.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <set>

#include "pnsim/experiment/sweep.hpp"

namespace pnsim::cli {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_whole_number(std::string_view item) {
    if (item.starts_with('-')) item.remove_prefix(1);
    return !item.empty() && item.find_first_not_of(digits) == std::string_view::npos;
}

/// Whether the comma stands between two runs of digits that would make one number.
bool could_join_digits(std::string_view list, std::size_t comma) {
    if (comma == 0) return false;
    const std::size_t start = list.find_last_not_of(digits, comma - 1) + 1;
    const std::size_t end = std::min(list.size(), list.find_first_not_of(digits, comma + 1));
    if (start == comma || end == comma + 1) return false;
    const std::string_view before = list.substr(0, start);
    const std::string_view after = list.substr(end);
    const bool follows_a_point = before.ends_with('.') && !before.ends_with("..");
    const bool precedes_a_point = after.starts_with('.') && !after.starts_with("..");
    return !follows_a_point && (!precedes_a_point || (end - comma == 4 && comma - start <= 3));
}

/// Nobody writes a list item with a leading zero, so 0,05 and 1,000 are probably single numbers.
bool has_a_leading_zero(std::string_view item) {
    return item.size() > 1 && item.front() == '0' && digits.find(item[1]) != std::string_view::npos;
}

/// Whether the values are implausible as a list: 0,1,0,2 repeats a value, and 0,5..2,5 runs up and down.
bool is_odd_as_a_list(std::string_view values, const std::vector<std::string>& items) {
    if (std::ranges::any_of(items, has_a_leading_zero)) return true;
    const auto is_a_stray_step = [](const std::string& item) {
        return item.find(':') != std::string::npos && item.find("..") == std::string::npos;
    };
    const bool has_a_range = values.find("..") != std::string_view::npos;
    if (has_a_range && std::ranges::any_of(items, is_a_stray_step)) return true;
    const std::vector<std::string> all = factor_of("", values).values;
    if (!std::ranges::all_of(all, is_whole_number)) return false;
    if (std::set(all.begin(), all.end()).size() < all.size()) return true;
    const auto number = [](const std::string& value) { return std::strtod(value.c_str(), nullptr); };
    return has_a_range && !std::ranges::is_sorted(all, std::less(), number) &&
           !std::ranges::is_sorted(all, std::greater(), number);
}

}  // namespace

bool could_be_one_value(std::string_view list) {
    const std::vector<std::string> items = items_of(list);
    if (items.size() > 1 && std::ranges::any_of(items, has_a_leading_zero)) return true;
    return items.size() == 2 && std::ranges::any_of(items, is_whole_number) && could_join_digits(list, list.find(','));
}

void refuse_ambiguous_list(const std::string& option, std::string_view list) {
    throw Error(SourcePosition::in(option),
                "a comma in '" + std::string(list) + "' could mark decimals or thousands, or part a list",
                "Write decimals with a point, as in 1.5, and thousands without a mark. For a list, put a blank after "
                "each comma, as in '1, 5'");
}

void check_varied_values(const std::string& name, std::string_view values, const Net& net) {
    if (values.find_first_of("([\"") != std::string_view::npos) return;
    bool could_be_decimal = false;
    for (std::size_t at = values.find(','); at != std::string_view::npos; at = values.find(',', at + 1))
        could_be_decimal = could_be_decimal || could_join_digits(values, at);
    if (!could_be_decimal) return;
    const std::vector<std::string> items = items_of(values);
    const auto parameter = std::ranges::find(net.parameters, name, &Definition::name);
    const bool is_a_fraction_now = parameter != net.parameters.end() && parameter->value.text().starts_with("0.");
    const bool reads_as_a_fraction =
        items.size() == 2 && items[0] == "0" && items[1] != "1" && is_whole_number(items[1]);
    if ((is_a_fraction_now && reads_as_a_fraction) || is_odd_as_a_list(values, items))
        refuse_ambiguous_list("--vary", values);
}

}  // namespace pnsim::cli
