// Gathers the declarations of Tina's text formats, which add up, into a net.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "formats/tina/interval.hpp"
#include "formats/tina/scanner.hpp"

namespace pnsim::formats {

/// What is written on an arc from a place: its kind and its weight.
struct TinaArcLabel {
    ArcKind kind = ArcKind::input;
    Tokens weight = 1;
};

/// Reads `?2`, `?-2`, or a plain weight after `weight_sign`. Without any of them the weight is 1. Throws Error for a
/// stopwatch.
[[nodiscard]] TinaArcLabel read_arc_label(TinaScanner& scanner, std::string_view weight_sign);

/// Says that the first transition has priority over the second.
struct TinaPriority {
    std::size_t higher = 0;
    std::size_t lower = 0;
    SourcePosition position;
};

/// Expresses the priorities by numbers or by guards. Throws Error where neither means the same.
void apply_priorities(const std::vector<TinaPriority>& priorities, const std::vector<FiringInterval>& intervals,
                      Net& net);

class TinaDeclarations {
public:
    TinaDeclarations(const SourcePosition& source, std::string dialect)
        : net{.position = source, .dialect = std::move(dialect)} {}

    /// These two give a node's index, and add the node if it is new.
    std::size_t place(const std::string& name, const SourcePosition& position);
    std::size_t transition(const std::string& name, const SourcePosition& position);
    [[nodiscard]] bool has_place(const std::string& name) const { return places_.contains(name); }
    [[nodiscard]] bool has_transition(const std::string& name) const { return transitions_.contains(name); }

    void add_tokens(std::size_t place, Tokens tokens, const SourcePosition& position);
    void add_interval(std::size_t transition, const FiringInterval& interval, const SourcePosition& position);
    /// The kind of `arc` says only whether it goes into the place.
    void add_arc(Arc arc, const TinaArcLabel& label);
    void add_priority(TinaPriority priority);

    [[nodiscard]] Net finish();

    Net net;

private:
    std::unordered_map<std::string, std::size_t> places_;
    std::unordered_map<std::string, std::size_t> transitions_;
    std::vector<Tokens> tokens_;
    std::vector<FiringInterval> intervals_;
    std::vector<TinaPriority> priorities_;
};

}  // namespace pnsim::formats
