// A net as its author wrote it. docs/reference/model.md says what each setting means; one that is absent has its
// default.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/model/error.hpp"
#include "pnsim/model/expression.hpp"

namespace pnsim {

using Tokens = std::int64_t;

enum class Order : std::uint8_t { fifo, lifo, random };
enum class Role : std::uint8_t { automatic, queue, service, station };
enum class Memory : std::uint8_t { resample, resume, repeat };
enum class ClockRule : std::uint8_t { token, enabling, intermediate };
enum class FiringRule : std::uint8_t { race, hold };
enum class WhenFull : std::uint8_t { wait, lose };
enum class Customers : std::uint8_t { one_for_one, merge, split, fork, join };
enum class ArcKind : std::uint8_t { input, output, inhibitor, read, reset };

/// A position in a drawing, with y downwards.
struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
};

/// What places and transitions have in common.
struct Node {
    std::string id;
    std::string name;  ///< shown in place of the id if it is unique
    SourcePosition position;
    std::optional<Point> layout;
    std::string module;  ///< the dotted name of the instance that it came from, if any
};

/// A place, with its initial marking and its settings.
struct Place : Node {
    std::optional<Expression> tokens;  ///< a number, or a list with the number of each class
    std::optional<Expression> capacity;
    Order order = Order::fifo;
    Role role = Role::automatic;         ///< whether its customers wait or are served
    std::optional<Expression> order_by;  ///< the token with the least value leaves first; `order` is then not used
    /// Places with the same number above 0 are the states of one process, as in a unit of a nested-unit net (NUPN). It
    /// is only a hint for the decision diagrams, and changes no answer.
    std::uint32_t unit = 0;
};

/// `assign attribute = value`.
struct Assignment {
    std::string attribute;
    Expression value;
};

/// A transition, with its timing and its rules for conflicts.
struct Transition : Node {
    std::optional<Expression> delay;  ///< absent for an immediate transition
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
    std::optional<Expression> where;
    std::optional<Expression> preempt;
    std::optional<Expression> sharing;
    std::vector<Assignment> assignments;  ///< in the order in which they take effect
    bool is_silent = false;  ///< it stands for no activity, as ProM marks some; this changes only its picture
};

/// An arc between a place and a transition. An absent weight means 1.
struct Arc {
    ArcKind kind = ArcKind::input;
    std::size_t place = 0;       ///< index into Net::places
    std::size_t transition = 0;  ///< index into Net::transitions
    std::optional<Expression> weight;
    SourcePosition position;
    std::vector<Point> bends;  ///< from its source to its target
};

/// A parameter, a measure, or an attribute with the value that it has until it is assigned.
struct Definition {
    std::string name;
    Expression value;
    /// The value that `set` first replaced. If that was a time or a rate, a plain number in its place is one too.
    std::optional<Expression> declared;
    /// The unit of the value, if it is not the net's. A flattened parameter keeps the unit of its module.
    std::string time_unit;
};

/// A named set of places whose tokens are customers.
struct Flow {
    std::string name;
    std::vector<std::string> places;
    SourcePosition position;
};

/// A `name=value` pair. The value is an expression or a word, depending on the name.
struct Setting {
    std::string name;
    std::string value;
    SourcePosition position;
    std::optional<Expression> parsed;  ///< saves parsing the value; it is ignored unless it has the same text
};

/// A loop, written `for variable in first..last`.
struct Loop {
    std::string variable;
    Expression first;
    Expression last;
};

/// A name in a statement. Unless it is literal, its subscripts are expressions: `queue[i + 1]`.
struct Mention {
    std::string name;
    bool literal = false;
    SourcePosition position;
};

/// An arc of a transition, or a place of a flow, perhaps repeated.
struct Member {
    Mention place;
    ArcKind kind = ArcKind::input;
    std::optional<Expression> weight;
    std::vector<Loop> loops;
};

struct Machine;
struct Net;

/// A part of a model that refers to others by name, and may stand for many once the parameters are known.
struct Statement {
    enum class Kind : std::uint8_t { parameter, place, transition, instance, flow, measure, change };

    Kind kind = Kind::place;
    Mention name;
    std::vector<Loop> loops;  ///< outermost first
    std::vector<Member> members;
    /// For a node, its settings. For an instance, the bindings of its parameters and ports. Otherwise, the one value.
    std::vector<Setting> settings;

    // The remaining members apply only to an instance.
    std::shared_ptr<const Net> module;
    bool atomic = false;
    std::optional<Expression> guard;
    std::shared_ptr<const Machine> machine;  ///< in place of `module`
};

/// A Petri net with its parameters, flows and measures. It is flat if no statements or loops are left to expand.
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
    /// The parts that cannot be nodes yet, because of loops, arrays or modules. `flatten` expands them.
    std::vector<Statement> statements;

    std::string dialect;  ///< the format or tool that the file came from
    Notes notes;          ///< what the reader assumed or ignored

    std::vector<Mention> classes;  ///< the first has the number 1
    std::vector<Definition> attributes;
    /// The markings in which the net is meant to end, as ProM and pm4py store them. Each gives the tokens by place id.
    std::vector<std::map<std::string, Tokens>> final_markings;
    /// A schedule's file had times of day, such as 08:30, so a page shows the model's time in that form.
    bool has_clock_times = false;
};

/// Whether any transition of a flat net has a delay.
[[nodiscard]] bool is_timed(const Net& net);

/// Whether the firings of a flat net may depend on which customer is which, other than by when each came.
[[nodiscard]] bool tells_customers_apart(const Net& net);

}  // namespace pnsim
