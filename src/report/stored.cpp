// Reads back what json.cpp writes of a point.
#include "pnsim/report/stored.hpp"

#include <limits>
#include <nlohmann/json.hpp>

namespace pnsim {
namespace {

constexpr std::string_view format_name = "pnsim sweep results";
constexpr int format_version = 1;

/// Keeps the keys in order without comparing each with all before it, as the parser's own insertion would.
template <class Key, class Value, class... Rest>
struct Members : nlohmann::ordered_map<Key, Value, Rest...> {  // NOLINT(*-no-recursion): JSON nests
    using nlohmann::ordered_map<Key, Value, Rest...>::ordered_map;
    Value& operator[](const Key& key) { return this->emplace_back(key, Value{}).second; }
};
using StoredJson = nlohmann::basic_json<Members>;

double number(const StoredJson& json) {
    return json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
}

Estimate estimate(const StoredJson& json) {
    if (json.is_null()) return {};
    const StoredJson& width = json.at("half_width");
    return {number(json.at("value")), width.is_null() ? std::nullopt : std::optional(width.get<double>()),
            json.contains("never_seen")};
}

Durations durations(const StoredJson& json) {
    Durations found{estimate(json.at("mean"))};
    if (!json.contains("sd")) return found;
    found.spread = Durations::Spread{number(json.at("sd"))};
    for (std::size_t i = 0; i < Durations::percents.size(); ++i) {
        found.spread->percentiles[i] = estimate(json.at("p" + std::to_string(Durations::percents[i])));
    }
    return found;
}

template <class Read>
auto if_there(const StoredJson& json, const char* key, const Read& read) {
    return json.contains(key) ? std::optional(read(json.at(key))) : std::nullopt;
}

template <class Item>
std::vector<Item> keyed(const StoredJson& json, Item (*read)(const std::string&, const StoredJson&)) {
    std::vector<Item> items;
    for (const auto& [name, value] : json.get_ref<const StoredJson::object_t&>()) items.push_back(read(name, value));
    return items;
}

GateResults gate(const std::string& name, const StoredJson& json) {
    return {name, estimate(json.at("rate")), if_there(json, "share", estimate), durations(json.at("sojourn"))};
}

FlowResults flow(const std::string& name, const StoredJson& json) {
    FlowResults found{.name = name,
                      .inferred = json.at("inferred"),
                      .places = json.at("places"),
                      .arrival_rate = estimate(json.at("arrival_rate")),
                      .loss = estimate(json.at("loss")),
                      .population = estimate(json.at("population")),
                      .sojourn = durations(json.at("sojourn")),
                      .queue_length = if_there(json, "queue_length", estimate),
                      .waiting_time = if_there(json, "waiting_time", estimate),
                      .queues = json.at("queues"),
                      .servers = json.at("servers"),
                      .inside_at_end = if_there(json, "inside_at_end", estimate),
                      .entrances = keyed(json.at("entrances"), gate),
                      .exits = keyed(json.at("exits"), gate)};
    for (const StoredJson& share : json.at("distribution")) found.distribution.push_back(number(share));
    return found;
}

WayOutResults way_out(const std::string& name, const StoredJson& json) {
    return {name, estimate(json.at("share")), durations(json.at("wait"))};
}

PlaceResults place(const std::string& name, const StoredJson& json) {
    return {.name = name,
            .tokens = estimate(json.at("tokens")),
            .max = json.at("max"),
            .inflow = estimate(json.at("inflow")),
            .wait = if_there(json, "wait", durations),
            .ways_out = keyed(json.at("ways_out"), way_out),
            .utilization = if_there(json, "utilization", estimate),
            .final = if_there(json, "final", estimate)};
}

TransitionResults transition(const std::string& name, const StoredJson& json) {
    return {.name = name,
            .timed = json.at("timed"),
            .firings = json.at("firings"),
            .throughput = estimate(json.at("throughput")),
            .busy = estimate(json.at("busy")),
            .utilization = if_there(json, "utilization", estimate),
            .blocked = estimate(json.at("blocked")),
            .stopped = if_there(json, "stopped", estimate),
            .working = if_there(json, "working", estimate),
            .starved = if_there(json, "starved", estimate),
            .lost = if_there(json, "lost", estimate),
            .count = if_there(json, "count", estimate),
            .shared_utilization = if_there(json, "shared_utilization", estimate)};
}

MeasureResults measure(const std::string& name, const StoredJson& json) { return {name, estimate(json)}; }

Breakdown parts(const StoredJson& json) {
    return {keyed(json.at("flows"), flow), keyed(json.at("places"), place), keyed(json.at("transitions"), transition),
            keyed(json.at("measures"), measure)};
}

Residuals residuals(const std::string& name, const StoredJson& json) {
    Residuals found{name, json.at("errors"), json.at("slack"), json.at("degrees")};
    if (found.errors.size() < 2 || found.degrees == 0) throw std::invalid_argument("scatter");
    return found;
}

template <class Word>
Word word(const StoredJson& json, Word last) {
    for (int i = 0; i <= static_cast<int>(last); ++i) {
        if (name_of(static_cast<Word>(i)) == json.get<std::string>()) return static_cast<Word>(i);
    }
    throw std::invalid_argument("word");
}

SweepPoint point(const StoredJson& json) {
    const StoredJson& origin = json.at("provenance");
    const auto unless_null = [&](const char* key, auto nothing) {
        return json.at(key).is_null() ? nothing : json.at(key).get<decltype(nothing)>();
    };
    SweepPoint found{
        .values = json.at("values"),
        .results = {parts(json)},
        .goal = if_there(json, "goal", [](const StoredJson& goal) { return word(goal, GoalVerdict::missed); })};
    Results& all = found.results;
    all.net = json.at("net");
    all.time_unit = unless_null("time_unit", std::string());
    all.outcome = word(json.at("outcome"), Outcome::invalid);
    all.finite = json.at("finite");
    all.partial = json.at("partial");
    all.exact = json.at("deterministic");
    all.unstable = json.at("unstable");
    all.firings = json.at("firings");
    all.runs = json.at("runs");
    if (!json.at("states").is_null()) all.states = json.at("states").get<std::uint64_t>();
    all.seed = json.at("seed");
    all.confidence = json.at("confidence");
    all.precision = number(json.at("precision"));
    all.warmup = number(json.at("warmup"));
    all.model_time = number(json.at("model_time"));
    all.machine_seconds = number(json.at("machine_seconds"));
    all.end_time = if_there(json, "end_time", estimate);
    all.lateness = if_there(json, "lateness", estimate);
    if (json.contains("intervals")) {
        for (const StoredJson& one : json.at("intervals"))
            all.intervals.push_back({one.at("from"), one.at("to"), parts(one)});
    }
    all.notes = json.at("notes");
    all.provenance = {origin.at("version"), origin.at("model"), origin.at("options")};
    all.residuals = keyed(json.at("scatter"), residuals);
    return found;
}

void check_header(std::string_view line, const SourcePosition& source) {
    const auto header = nlohmann::json::parse(line, nullptr, false);
    if (!header.is_object() || !header.contains("format_version") ||
        header.value("format", nlohmann::json()) != format_name) {
        throw Error(source, "the file does not hold the results of a sweep", "Choose another name");
    }
    if (header["format_version"] != format_version) {
        throw Error(source, "a later release of pnsim wrote the file", "Use that release, or choose another name");
    }
}

}  // namespace

std::string stored_header() {
    return nlohmann::json{{"format", format_name}, {"format_version", format_version}}.dump() + "\n";
}

StoredPoints read_stored(std::string_view text, const SourcePosition& source) {
    StoredPoints found;
    if (text.size() < stored_header().size() && stored_header().starts_with(text)) return found;
    check_header(text.substr(0, text.find('\n')), source);
    for (int number = 1;; ++number) {
        const std::size_t end = text.find('\n', found.whole_bytes);
        const std::string_view line = text.substr(found.whole_bytes, end - found.whole_bytes);
        const bool is_last = end == std::string_view::npos;
        try {
            if (number > 1 && line.find_first_not_of(" \t\r") != std::string_view::npos) {
                found.points.push_back(point(StoredJson::parse(line)));
            }
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception&) {
            if (is_last) return found;
            throw Error(source.at_line(number), "this line is damaged", "Remove it, and its point is made again");
        }
        found.whole_bytes = is_last ? text.size() : end + 1;
        if (is_last) return found;
    }
}

}  // namespace pnsim
