// Between a flat net, whose arcs hold indices, and statements, which hold names.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// Adds to a net what statements say whose names are final: no loop, subscript or instance is left in them.
class Builder {
public:
    /// `net` may have nodes already, and must outlive the builder.
    explicit Builder(Net& net);

    /// `module` is the instance that the statement came from. With `yields`, a place's settings give way to others.
    void add(const Statement& statement, const std::string& module = {}, bool yields = false);

    /// Makes the changes, and refuses a place that was never declared unless some transition fills it and another
    /// empties it: that is what a misspelling looks like. Two names that look the same in print are refused too, unless
    /// one file declares both.
    void finish();

private:
    struct Use {
        bool declared = true;
        std::size_t mentions = 0;
        std::optional<std::size_t> filler;
        std::optional<std::size_t> taker;
        bool apart = false;  ///< a filler and a taker are different transitions
    };

    std::size_t place(const Mention& mention, const std::string& module);
    void add_place(const Statement& statement, const std::string& module, bool yields);
    void add_transition(const Statement& statement, const std::string& module);
    void change(const Mention& target, const Setting& setting);
    void check_look_alikes() const;
    void check_undeclared() const;

    Net& net_;
    std::unordered_map<std::string, std::size_t> places_;
    std::unordered_map<std::string, std::size_t> transitions_;
    std::vector<Use> uses_;  ///< by place
    std::vector<std::pair<std::size_t, Setting>> yielding_;
    std::vector<Statement> changes_;
};

/// The places, transitions, flows and measures of a flat net, under the names by which they are shown. With
/// `identities`, the nodes' other ids or names and their positions are among the settings.
[[nodiscard]] std::vector<Statement> statements_of(const Net& net, bool identities);

}  // namespace pnsim
