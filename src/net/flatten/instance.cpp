// Rewrites the names, loops and units of time in a module's expressions for the flat net.

#include "net/flatten/instance.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/copies.hpp"
#include "model/distribution.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

/// A term that names a node, in quotes if the name needs them.
Terms mention_of(std::string name, Term::Kind if_plain, Term::Kind if_quoted) {
    const bool quoted = name_in_expression(name) != name;
    return {{.kind = quoted ? if_quoted : if_plain, .quoted = quoted, .name = std::move(name)}};
}

}  // namespace

void Expansion::spend(double amount, const SourcePosition& position) {
    foresee(amount, position);
    spent += amount;
}

void Expansion::foresee(double amount, const SourcePosition& position) const {
    if (spent + amount <= static_cast<double>(largest_expansion)) return;
    throw Error(position, "the loops and modules expand to more than five million parts", "Make the model smaller");
}

Instance::Instance(Expansion& expansion, std::string prefix, std::string time_unit, const Net& module,
                   const Names& places)
    : expansion_(expansion),
      prefix_(std::move(prefix)),
      time_unit_(std::move(time_unit)),
      module_(module),
      places_(places) {
    if (!time_unit_.empty()) ratio_ = seconds_in(time_unit_).value_or(1) / seconds_in(expansion.time_unit).value_or(1);
}

// NOLINTBEGIN(misc-no-recursion): expressions and their subscripts nest only so deep.
const Subscripted& Instance::split(const Mention& mention) {
    const SourcePosition& at = mention.position;
    const std::tuple key(at.line, at.column, at.source.get(), std::string_view(mention.name));
    auto known = expansion_.mentions.find(key);
    if (known == expansion_.mentions.end()) known = expansion_.mentions.emplace(key, mention).first;
    return known->second;
}

std::string Instance::local(const Mention& mention) {
    if (mention.literal || !has_subscripts_to_work_out(mention.name)) return mention.name;
    // The brackets of a copy hold colours, which are no expressions.
    if (is_unfolded(module_) && counters_.empty()) return mention.name;
    const auto& [texts, subscripts] = split(mention);
    std::string name = texts.front();
    for (std::size_t i = 0; i < subscripts.size(); ++i)
        name.append(std::to_string(whole_number(subscripts[i], subscripts[i].syntax()))).append(texts[i + 1]);
    return name;
}

/// The subscripts of a table stay expressions, because they may follow the marking or a customer.
std::string Instance::local_parameter(const Mention& mention) {
    if (!has_subscripts_to_work_out(mention.name)) return mention.name;
    const auto& [texts, subscripts] = split(mention);
    std::string name = texts.front();
    bool is_table = false;
    for (std::size_t i = 0; i < subscripts.size(); ++i) {
        const Expression& subscript = subscripts[i];
        is_table = is_table || expansion_.tables.contains(prefix_ + name.substr(0, name.size() - 1));
        name += is_table ? spell(translated(subscript, subscript.syntax()))
                         : std::to_string(whole_number(subscript, subscript.syntax()));
        name += texts[i + 1];
    }
    return name;
}

std::string Instance::place(const std::string& local) {
    const auto index = places_.find(local);
    const std::string& shown = index ? places_.shown()[*index] : local;
    const auto port = ports.find(shown);
    if (port == ports.end()) return prefix_ + shown;
    port->second.used = true;
    return port->second.place;
}

std::optional<double> Instance::counter(const std::string& name) const {
    for (std::size_t i = counters_.size(); i-- > 0;) {
        if (counters_[i].first == name) return static_cast<double>(counters_[i].second);
    }
    return std::nullopt;
}

/// A fast path for subscripts such as `i` and `i + 1`, which need not be compiled.
std::optional<double> Instance::sum_of_counters(Syntax tree) const {
    const Term& root = tree.back();
    if (root.kind == Term::Kind::number) return root.number;
    if (root.kind == Term::Kind::name) return counter(root.name);
    if (tree.size() != 3 || root.kind != Term::Kind::operation || root.operands != 2 ||
        !is_among(root.name, {"+", "-"}))
        return std::nullopt;
    const auto left = sum_of_counters(tree.first(1));
    const auto right = sum_of_counters(tree.subspan(1, 1));
    if (!left || !right) return std::nullopt;
    return root.name == "+" ? *left + *right : *left - *right;
}

std::int64_t Instance::whole_number(const Expression& whole, Syntax tree) {
    const auto by_scope = [&] {
        const bool kept_durations = std::exchange(keeps_durations_, false);
        const Expression flat(translated(whole, tree), whole.position(), whole.subject());
        keeps_durations_ = kept_durations;
        return expansion_.scope.constant(flat, flat.syntax());
    };
    const std::optional<double> sum = sum_of_counters(tree);
    const double value = sum ? *sum : by_scope();
    if (std::abs(value) > 1e15 || value != std::floor(value))
        whole.throw_error(number_text(value) + " is not a whole number");
    return static_cast<std::int64_t>(value);
}

void Instance::count_through(const std::string& variable, const Expression& whole, std::int64_t first,
                             std::int64_t last, const std::function<void()>& body) {
    // All iterations are charged in advance, and the first predicts the cost of the rest, so that a model that is too
    // large is refused quickly.
    const auto turns = static_cast<double>(std::max<std::int64_t>(0, last - first + 1));
    expansion_.spend(turns, whole.position());
    const double before = expansion_.spent;
    counters_.emplace_back(variable, 0);
    for (std::int64_t value = first; value <= last; ++value) {
        counters_.back().second = value;
        body();
        if (value == first) expansion_.foresee((expansion_.spent - before) * (turns - 1) / 4, whole.position());
    }
    counters_.pop_back();
}

void Instance::repeat(std::span<const Loop> loops, const std::function<void()>& body) {
    if (loops.empty()) return body();
    const Loop& loop = loops.front();
    count_through(loop.variable, loop.last, whole_number(loop.first, loop.first.syntax()),
                  whole_number(loop.last, loop.last.syntax()), [&] { repeat(loops.subspan(1), body); });
}

Expression Instance::expression(const Expression& value) {
    return {translated(value, value.syntax()), value.position(), value.subject()};
}

GivenValue Instance::given(const Expression& value) {
    keeps_durations_ = true;
    GivenValue flat{expression(value), time_unit_};
    keeps_durations_ = false;
    return flat;
}

Terms Instance::translated(const Expression& whole, Syntax tree) {
    expansion_.spend(static_cast<double>(tree.size()) / 16, whole.position());
    return rewritten(tree, [&](Syntax part) { return replacement(whole, part); });
}

std::optional<Terms> Instance::replacement(const Expression& whole, Syntax tree) {
    const Term& term = tree.back();
    if (term.kind == Term::Kind::name) return variable(whole, term);
    if (term.kind == Term::Kind::call) return call(whole, tree);
    if (term.kind == Term::Kind::marking)
        return mention_of(place(local({term.name, term.quoted, whole.position()})), term.kind, term.kind);
    if (term.kind == Term::Kind::duration && !keeps_durations_) {
        const auto unit = seconds_in(time_unit_);
        return unit ? std::optional(literal(term.number / *unit)) : std::nullopt;
    }
    if (term.kind != Term::Kind::loop) return std::nullopt;
    return repeated(whole, tree, [&](Syntax body) { return translated(whole, body); });
}

Terms Instance::repeated(const Expression& whole, Syntax loop, const std::function<Terms(Syntax)>& translate) {
    const Term& term = loop.back();
    const std::vector<Syntax> parts = operands_of(loop);
    Terms items;
    count_through(term.name, whole, whole_number(whole, parts[1]), whole_number(whole, parts[2]),
                  [&] { append(items, translate(parts[0])); });
    if (items.empty())
        whole.throw_error("the loop over " + quote(term.name) + " is empty", "Let its end be at least its start");
    return items;
}

Terms Instance::variable(const Expression& whole, const Term& term) {
    if (const auto value = counter(term.name)) return *value < 0 ? bracketed(literal(*value)) : literal(*value);
    Terms flat{{.kind = Term::Kind::name, .name = term.name}};
    const bool is_time = is_among(term.name, {"waited", "age", "now"}) || (in_density_ && term.name == "x");
    const bool is_of_customers = expansion_.customer_words.contains(term.name);
    if (is_of_customers && ratio_ != 1 && term.name != "class" && !expansion_.scope.is_class(term.name)) {
        whole.throw_error(
            "the attribute " + quote(term.name) + " has no unit, and this module's time_unit is not the net's",
            "Give both the same unit");
    }
    if (is_time || is_of_customers ||
        is_among(lower_case(term.name), {"inf", "true", "false", "size", "x", "u", "remaining"})) {
        const bool is_parameter = std::ranges::count(module_.parameters, term.name, &Definition::name) > 0;
        if (!is_parameter || (in_density_ && term.name == "x"))
            return is_time && ratio_ != 1 ? bracketed(in_nets_unit(flat, Sense::inverse)) : flat;
    }
    const std::string own = local_parameter({term.name, false, whole.position()});
    const std::string& name = flat.back().name = prefix_ + own;
    // Unlike a place, a parameter cannot be named in quotes, so the flat net could not be written to a file.
    if (const std::string stem = array_name(name); stem != identifier_from(stem))
        whole.throw_error(quote(name) + " cannot be the name of a parameter", "Give the instance a name of one word");
    if (array_name(own).find('.') == std::string::npos) return flat;
    return expansion_.units.converted_from_inner(std::move(flat), module_, time_unit_, own);
}

/// Converts a number, or each item of a list, to the net's unit of time.
Terms Instance::scaled(const Expression& whole, Syntax tree, Sense sense) {
    if (ratio_ == 1) return translated(whole, tree);
    if (tree.back().kind == Term::Kind::list)
        return with_arguments(tree, [&](Syntax item) { return scaled(whole, item, sense); });
    if (tree.back().kind == Term::Kind::loop)
        whole.throw_error("a loop of times is in another unit than the net's", "Write them out");
    const bool is_compound = tree.back().kind == Term::Kind::operation;
    return in_nets_unit(is_compound ? bracketed(translated(whole, tree)) : translated(whole, tree), sense);
}

/// The times of a schedule are always converted to the net's unit, whichever parameter the schedule is given to.
Terms Instance::schedule(const Expression& whole, Syntax call) {
    return with_arguments(call, [&](Syntax part) {
        if (part.back().label == "values") return translated(whole, part);
        const bool kept_durations = std::exchange(keeps_durations_, false);
        Terms times = scaled(whole, part);
        keeps_durations_ = kept_durations;
        return times;
    });
}

/// `number` begins with the name of a place or a flow, and `average` has that of a transition in `at`.
Terms Instance::about_customers(const Expression& whole, Syntax call) {
    bool first = true;
    return with_arguments(call, [&](Syntax part) {
        const Term& term = part.back();
        const bool is_place = std::exchange(first, false) && call.back().name == "number";
        if ((!is_place && term.label != "at") || (term.kind != Term::Kind::name && term.kind != Term::Kind::text))
            return translated(whole, part);
        const std::string own = local({term.name, term.quoted, whole.position()});
        return mention_of(is_place ? place(own) : prefix_ + own, Term::Kind::name, Term::Kind::text);
    });
}

/// Translates the list of `by=[a, b]`, or one of its items.
Terms Instance::transitions(const Expression& whole, Syntax tree) {
    const Term& term = tree.back();
    if (term.kind == Term::Kind::list)
        return with_arguments(tree, [&](Syntax item) { return transitions(whole, item); });
    if (term.kind == Term::Kind::loop)
        return repeated(whole, tree, [&](Syntax body) { return transitions(whole, body); });
    if (term.kind != Term::Kind::name && term.kind != Term::Kind::text) return translated(whole, tree);
    return mention_of(prefix_ + local({term.name, term.quoted, whole.position()}), Term::Kind::name, Term::Kind::text);
}

std::optional<Terms> Instance::call(const Expression& whole, Syntax tree) {
    const std::string& name = tree.back().name;
    if (name == "schedule") return schedule(whole, tree);
    if (name == "average" || name == "number") return about_customers(whole, tree);
    if (!is_among(name, {"rate", "count", "lost", "utilization", "waiting", "loss", "wait", "waited", "percentile",
                         "within"}))
        return std::nullopt;
    bool first = true;
    Terms flat = with_arguments(tree, [&](Syntax part) {
        const Term& term = part.back();
        const bool is_subject = std::exchange(first, false);
        if (term.label == "by" && term.kind == Term::Kind::list) return transitions(whole, part);
        if ((!is_subject && term.label != "by") || (term.kind != Term::Kind::name && term.kind != Term::Kind::text))
            return name == "within" && term.label != "where" ? scaled(whole, part) : translated(whole, part);
        if (!is_subject && term.name == "any" && !term.quoted) return rewritten(part);
        const std::string own = local({term.name, term.quoted, whole.position()});
        const bool is_place = is_subject && !is_among(name, {"rate", "count", "lost", "waiting", "loss"});
        return mention_of(is_place ? place(own) : prefix_ + own, Term::Kind::name, Term::Kind::text);
    });
    if (ratio_ == 1 || is_among(name, {"count", "within", "utilization", "loss"})) return flat;
    return bracketed(in_nets_unit(std::move(flat), is_among(name, {"rate", "lost"}) ? Sense::direct : Sense::inverse));
}
// NOLINTEND(misc-no-recursion)

Terms Instance::in_nets_unit(Terms value, Sense sense) const {
    return converted(std::move(value), time_unit_, expansion_.time_unit, sense == Sense::direct ? 1 : -1);
}

Expression Instance::delay(const Expression& delay) {
    const Distribution law = distribution_of(delay).law;
    const auto flat_argument = [&](Syntax argument) {
        const std::string& label = argument.back().label;
        if (label == "rate") return scaled(delay, argument, Sense::inverse);
        if (label == "mu" && ratio_ != 1) {
            return binary(translated(delay, argument), "+",
                          compound({.kind = Term::Kind::call, .name = "log"}, literal(ratio_)));
        }
        in_density_ = law == Distribution::density && label == "f";
        const bool is_time = !in_density_ && !is_among(label, {"k", "shape", "mu", "sigma", "weights"});
        Terms flat = is_time ? scaled(delay, argument) : translated(delay, argument);
        in_density_ = false;
        return flat;
    };
    const bool is_one_value = law == Distribution::fixed || law == Distribution::composed;
    return {is_one_value ? scaled(delay, delay.syntax()) : with_arguments(delay.syntax(), flat_argument),
            delay.position(), delay.subject()};
}

}  // namespace pnsim::net
