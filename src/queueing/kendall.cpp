// Reads Kendall's notation, and checks that the queue's numbers fit it.
#include "queueing/kendall.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "pnsim/model/error.hpp"
#include "support/look_alikes.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::queueing {
namespace {

constexpr double max_count = 1e7;

void require(bool holds, const std::string& option, const std::string& cause, const std::string& hint) {
    if (!holds) throw Error(option.empty() ? SourcePosition{} : SourcePosition::in(option), cause, hint);
}

std::int64_t count_of(const std::string& field, const std::string& what) {
    if (field.empty() || field == "inf" || field == "∞") return Kendall::endless;
    const double number = as_number(field).value_or(0);
    require(number >= 1 && number <= max_count && number == std::floor(number), "", quote(field) + " cannot be " + what,
            "Write a whole number from 1 to 1e7, or inf, as in M/M/3/10");
    return static_cast<std::int64_t>(number);
}

/// A Cyrillic М looks just like the Latin one, so a message that asked for an M would only puzzle its reader.
void require_latin_letters(std::string_view notation) {
    for (std::string_view rest = notation; !rest.empty();) {
        const std::string_view before = rest;
        take_character(rest);
        const std::string_view letter = before.substr(0, before.size() - rest.size());
        if (is_ascii(letter) || letter == "∞") continue;
        std::string cause = quote(notation) + " has " + quote(letter) + ", which is no Latin letter, digit or slash";
        for (const char* twin : {"M", "D", "G", "K"}) {
            if (look_alike_in_print(letter, twin))
                cause = "in " + quote(notation) + ", " + quote(letter) + " differs from " + quote(twin) + " " +
                        how_it_differs(letter, twin);
        }
        throw Error({}, cause, "Type it with a Latin keyboard, as in M/M/2");
    }
}

void check_number(double value, const char* option, bool may_be_zero) {
    require((value >= 1e-100 && value <= 1e100) || (may_be_zero && value == 0), option,
            number_text(value) + " is out of range", may_be_zero ? "Give 0 or more" : "Give a finite number above 0");
}

double for_class(const std::vector<double>& values, std::size_t index, std::size_t classes, const char* option,
                 bool may_be_zero) {
    require(!values.empty(), "", std::string("the queue needs ") + option,
            std::string("Add it, as in ") + option + " 0.5");
    require(values.size() == 1 || values.size() == classes, option,
            "it has not as many values as `Queue::arrival_rates`", "Give one value, or one for each class");
    const double value = values[std::min(index, values.size() - 1)];
    check_number(value, option, may_be_zero);
    return value;
}

void check_patience(const Queue& queue, const std::string& suffix) {
    const int limits = (queue.patience_mean ? 1 : 0) + (queue.max_wait ? 1 : 0) + (queue.max_sojourn ? 1 : 0);
    require(limits <= 1, "", "there is more than one kind of patience",
            "Give one of `Queue::patience_mean`, `Queue::max_wait` and `Queue::max_sojourn`");
    require(suffix != "+m" || queue.patience_mean, "", "+M needs `Queue::patience_mean`", "Add it");
    require(suffix != "+d" || queue.max_wait || queue.max_sojourn, "",
            "+D needs `Queue::max_wait` or `Queue::max_sojourn`", "Add one");
    require(suffix == "+m" || !queue.patience_mean, "`Queue::patience_mean`", "the queue has no +M",
            "Write it as in M/M/12+M");
    if (queue.patience_mean) check_number(*queue.patience_mean, "`Queue::patience_mean`", false);
    if (queue.max_wait) check_number(*queue.max_wait, "`Queue::max_wait`", true);
    if (queue.max_sojourn) check_number(*queue.max_sojourn, "`Queue::max_sojourn`", false);
    if (queue.within) check_number(*queue.within, "`Queue::within`", true);
}

}  // namespace

Kendall::Kendall(const Queue& queue) {
    require_latin_letters(queue.notation);
    const std::string text = lower_case(queue.notation);
    const std::size_t plus = std::min(text.find('+'), text.size());
    const std::string suffix = text.substr(plus);
    std::vector<std::string> fields;
    std::istringstream parts(text.substr(0, plus));
    for (std::string field; std::getline(parts, field, '/');) fields.push_back(field);
    require(fields.size() >= 3 && fields.size() <= 5 && !fields[2].empty() &&
                (suffix.empty() || suffix == "+m" || suffix == "+d"),
            "", quote(queue.notation) + " is not in Kendall's notation",
            "Write one such as M/M/3, M/M/3/10, M/G/1 or M/M/12+M");
    require(fields[0] == "m" && (fields[1] == "m" || fields[1] == "d" || fields[1] == "g"), "",
            quote(queue.notation) + " needs arrivals M, and service M, D or G",
            "Write any other queue as a net, for pnsim run");
    fields.resize(5);
    service = static_cast<char>(fields[1][0] - 'a' + 'A');
    servers = count_of(fields[2], "the number of servers");
    room = count_of(fields[3], "the room");
    population = count_of(fields[4], "the population");
    require(room >= servers, "", "the room is less than the servers",
            "K counts those in service too: M/M/3/3 has no queue");
    check_patience(queue, suffix);
    require(service == 'G' || queue.service_sds.empty(), "`Queue::service_sds`",
            "M and D fix the spread of the service time", "Write G, as in M/G/1");

    const std::size_t count = std::max<std::size_t>(1, queue.arrival_rates.size());
    for (std::size_t i = 0; i < count; ++i) {
        Class one{for_class(queue.arrival_rates, i, count, "`Queue::arrival_rates`", false),
                  for_class(queue.service_means, i, count, "`Queue::service_means`", false)};
        if (service == 'M') one.sd = one.mean;
        if (service == 'G') one.sd = for_class(queue.service_sds, i, count, "`Queue::service_sds`", true);
        classes.push_back(one);
    }
    const bool plain = servers == 1 && room == endless && population == endless && !queue.patience_mean &&
                       !queue.max_wait && !queue.max_sojourn;
    require(count == 1 || plain, "`Queue::arrival_rates`", "priority classes are for M/M/1, M/D/1 and M/G/1 alone",
            "Give one rate");
    require(count > 1 || !queue.preemptive, "`Queue::preemptive`", "there is only one class",
            "List their rates, as in `Queue::arrival_rates` 0.2,0.5");
}

}  // namespace pnsim::queueing
