// A net as its author wrote it. docs/model.md says what each setting means; one that is absent has its default.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/model/error.hpp"
#include "pnsim/model/expression.hpp"

namespace pnsim {

using Tokens = std::int64_t;

enum class Order : std::uint8_t { fifo, lifo, random };
enum class Memory : std::uint8_t { resample, resume, repeat };
enum class ClockRule : std::uint8_t { token, enabling };
enum class FiringRule : std::uint8_t { race, hold };
enum class WhenFull : std::uint8_t { wait, lose };
enum class Customers : std::uint8_t { one_for_one, merge, split, fork, join };
enum class ArcKind : std::uint8_t { input, output, inhibitor, read, reset };

/// In a drawing, with y downwards.
struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
};

struct Node {
    std::string id;
    std::string name;  ///< shown in place of the id if it is unique
    SourcePosition position;
    std::optional<Point> layout;
    std::string module;  ///< the dotted name of the instance that it came from, if any
};

struct Place : Node {
    std::optional<Expression> tokens;
    std::optional<Expression> capacity;
    Order order = Order::fifo;
};

struct Transition : Node {
    std::optional<Expression> delay;  ///< none: immediate
    std::optional<Expression> servers;
    std::optional<Expression> speed;
    std::optional<Expression> priority;
    std::optional<Expression> weight;
    std::optional<Expression> guard;
    std::optional<Memory> memory;
    ClockRule clock = ClockRule::token;
    FiringRule firing = FiringRule::race;
    WhenFull when_full = WhenFull::wait;
    Customers customers = Customers::one_for_one;
};

struct Arc {
    ArcKind kind = ArcKind::input;
    std::size_t place = 0;       ///< index into Net::places
    std::size_t transition = 0;  ///< index into Net::transitions
    std::optional<Expression> weight;
    SourcePosition position;
    std::vector<Point> bends;  ///< from its source to its target
};

/// A parameter or a measure.
struct Definition {
    std::string name;
    Expression value;
};

struct Flow {
    std::string name;
    std::vector<std::string> places;
    SourcePosition position;
};

struct Net {
    std::string name;
    SourcePosition position;
    std::vector<Place> places;
    std::vector<Transition> transitions;
    std::vector<Arc> arcs;
    std::vector<Definition> parameters;
    std::vector<Flow> flows;
    std::vector<Definition> measures;
    std::string time_unit;

    std::string dialect;             ///< whose file it was
    std::vector<std::string> notes;  ///< what the reader assumed or ignored
};

/// Whether any transition has a delay.
[[nodiscard]] bool is_timed(const Net& net);

}  // namespace pnsim
