// Converts between statements, which refer to nodes by name, and a flat net, whose arcs refer to them by index.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim {

/// Adds statements to a net. Their names must be final: they may contain no loops, subscripts or instances.
class Builder {
public:
    /// `net` may have nodes already, and must outlive the builder.
    explicit Builder(Net& net);

    /// `module` is the instance that the statement came from. With `as_default`, the settings of a place apply only
    /// where no other statement gives them.
    void add(const Statement& statement, const std::string& module = {}, bool as_default = false);

    /// Applies the `set` statements and checks the names. An undeclared place is taken for a misspelling, and refused,
    /// unless one transition fills it and another empties it. Two names that look the same in print are refused too,
    /// unless one file declares both.
    void finish();

private:
    /// How a place has been used so far.
    struct Use {
        bool declared = true;
        std::size_t mentions = 0;
        std::optional<std::size_t> producer;
        std::optional<std::size_t> consumer;
        bool connects_two = false;  ///< it has a producer and a consumer that are different transitions
    };

    std::size_t place(const Mention& mention, const std::string& module);
    void add_place(const Statement& statement, const std::string& module, bool as_default);
    void add_transition(const Statement& statement, const std::string& module);
    void change(const Mention& target, Setting setting);
    void check_look_alikes() const;
    void check_undeclared() const;

    Net& net_;
    std::unordered_map<std::string, std::size_t> places_;
    std::unordered_map<std::string, std::size_t> transitions_;
    std::vector<Use> uses_;  ///< by place
    std::vector<std::pair<std::size_t, Setting>> default_settings_;
    std::vector<Statement> changes_;
};

/// Removes each item that has the name of a later one, if that later one has the index `first` or above.
template <class Item>
void replace_earlier(std::vector<Item>& items, std::size_t first = 0) {
    std::unordered_map<std::string, std::size_t> lasts;
    for (std::size_t i = first; i < items.size(); ++i) lasts[items[i].name] = i;
    std::vector<Item> kept;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (const auto last = lasts.find(items[i].name); last == lasts.end() || last->second == i)
            kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
}

/// The places, transitions, flows and measures of a flat net, under the names by which they are shown. With
/// `identities`, the nodes' other ids or names and their positions are among the settings.
[[nodiscard]] std::vector<Statement> statements_of(const Net& net, bool identities);

}  // namespace pnsim
