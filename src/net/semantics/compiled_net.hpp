// A compiled model: its core net, and beside that its flows, pools, stations and measures.
#pragma once

#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// What a place is used for: the customers or the servers that its tokens stand for.
struct PlaceUse {
    FlowId flow = none;  ///< the innermost flow that contains the place
    Role role = Role::automatic;
    Tokens pool = 0;  ///< for a pool of idle resources, how many there are in all
    /// For a pool whose servers are not always all on duty, these are the indices of the statistics that count those at
    /// work and those on duty.
    std::uint32_t in_use = none;
    std::uint32_t on_duty = none;
};

/// How a firing carries the customers of one outermost flow.
struct Route {
    /// A hold that moves several tokens one for one keeps them in one token. Its start packs them, and its end unpacks
    /// them, so that each gets its own customers back.
    enum class Kind : std::uint8_t { enter, leave, move, merge, split, fork, join, pack, unpack };
    Kind kind = Kind::move;
    FlowId flow = 0;
    std::vector<std::uint32_t> from;  ///< indices into Transition::effects, as are those in `to`
    std::vector<std::uint32_t> to;

    [[nodiscard]] bool keeps_tokens_apart() const { return kind == Kind::move || kind >= Kind::pack; }
};

/// The parts of a timed transition's utilisation, which is the work done divided by the capacity. The indices refer to
/// CompiledNet::statistics. A transition with neither a fixed nor a varying capacity has no utilisation.
struct Workload {
    double fixed_capacity = 0;
    std::uint32_t capacity = none;      ///< the capacity on duty, if that varies
    std::uint32_t work = none;          ///< the rate of work, if that is not the number of running clocks
    std::uint32_t running = none;       ///< the number of running clocks, if a rate of 0 can stop them
    bool has_shifts = false;            ///< a server may go off duty in the middle of a service
    std::vector<TransitionId> sharers;  ///< the model's other transitions that use the same server
};

/// What a report needs to know of a model's transition, which `firing=hold` makes into several.
struct Station {
    TransitionId timer = 0;        ///< the part whose clocks run
    TransitionId start = 0;        ///< the part that takes its inputs
    Tokens servers = 1;            ///< the most in use at once; `unlimited` if that varies or has no bound
    bool default_servers = false;  ///< the model did not say how many
    Workload workload;
};

/// A set of places whose tokens are customers. Two flows are disjoint, or one contains the other.
struct Flow {
    std::string name;
    SourcePosition position;
    std::vector<PlaceId> places;
    FlowId parent = none;  ///< the smallest flow that contains it
    FlowId outermost = 0;
    bool declared = true;
    bool may_lose = false;  ///< a transition with when_full=lose may drop its customers
    /// In an outermost flow, a transition that merges, splits, forks or joins customers, so that a token is not always
    /// one.
    TransitionId regrouped_by = none;
    std::vector<TransitionId> entrances;
    std::vector<TransitionId> exits;
};

/// One call such as mean(...) or within(...) in a measure, or a mean that a Workload needs.
struct Statistic {
    enum class Kind : std::uint8_t {
        mean,
        final,
        rate,
        count,
        lost,
        utilization,
        waiting,
        loss,
        wait,
        percentile,
        within,
        average
    };
    Kind kind = Kind::mean;
    Formula state;         ///< the argument of mean, final and average
    PlaceId place = none;  ///< wait, percentile and within are about either a place or a flow
    FlowId flow = none;
    TransitionId transition = none;  ///< the model's transition that the call is about
    double argument = 0;             ///< the percentage or the limit
    std::optional<Formula> where;    ///< only the customers for whom it holds are counted
    std::vector<TransitionId> by;    ///< the ways out that count, or none for all
    std::uint32_t node = none;

    /// Whether it repeats a figure of the report. That is about `transition`, or else about the pool or the flow
    /// `node`.
    [[nodiscard]] bool is_reported() const { return kind >= Kind::lost && kind <= Kind::loss; }
    [[nodiscard]] bool leaves_by(TransitionId way) const { return by.empty() || std::ranges::count(by, way) > 0; }
    [[nodiscard]] bool asks_about_customers() const { return where || kind == Kind::average; }
};

/// A figure that the model asks for by name.
struct Measure {
    std::string name;
    Formula value;  ///< its variables are statistics
};

/// A core net with what a report needs to know of it. None of this changes a firing, except that the flows give `age`,
/// `size` and joins their customers.
struct CompiledNet : CoreNet {
    std::vector<PlaceUse> place_uses;        ///< by place
    std::vector<std::vector<Route>> routes;  ///< by transition
    std::vector<Station> stations;           ///< one for each transition of the model
    std::vector<Flow> flows;
    std::vector<Statistic> statistics;
    std::vector<Measure> measures;

    /// `transition` must be an element of `transitions`, and not a copy.
    [[nodiscard]] const std::vector<Route>& routes_of(const Transition& transition) const {
        return routes[static_cast<std::size_t>(&transition - transitions.data())];
    }
    [[nodiscard]] FlowId flow_of(PlaceId place) const { return place_uses[place].flow; }
    [[nodiscard]] bool holds(FlowId flow, PlaceId place) const {
        FlowId around = flow_of(place);
        while (around != none && around != flow) around = flows[around].parent;
        return around == flow;
    }
    [[nodiscard]] FlowId outermost_flow(PlaceId place) const {
        return flow_of(place) == none ? none : flows[flow_of(place)].outermost;
    }
};

/// What a caller can choose about how a net is compiled.
struct CompileOptions {
    /// A condition on the marking to compile along with the net, such as when to stop.
    std::optional<Expression> condition;
    bool infer_flow = true;
    /// The program may put tokens anywhere, so conservation does not limit how much work a hold has at once.
    bool open = false;
};

/// Compiles the net, after flattening it if it has modules. Throws Error for a model that has no meaning.
[[nodiscard]] CompiledNet compile(const Net& given, const CompileOptions& options = {});
/// Does the same, but keeps only the core net.
[[nodiscard]] CoreNet compile_core(const Net& given, const CompileOptions& options = {});

}  // namespace pnsim::net
