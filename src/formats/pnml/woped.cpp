// WoPeD's workflow nets: mean service times on transitions, branch probabilities on arcs, and subprocesses as pages.
#include <array>
#include <deque>
#include <map>
#include <set>

#include "formats/pnml/dialect.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

class Woped final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return "WoPeD"; }

    // A subprocess is a transition and a page with one id. The page repeats the places at its border, and the
    // transition would be a short cut past it.
    void read_net(const Element& element, Net& net) override {
        position_ = net.position;
        std::set<std::string_view> pages;
        std::set<std::string_view> places;
        element.for_each([&](const Element& inner) {
            if (inner.name() == "net" || inner.name() == "page" || inner.name() == "place") inner.take_tool("WoPeD");
            if (const auto page = inner.name() == "page" ? inner.child("net") : std::nullopt;
                page && page->child("transition")) {
                pages.insert(inner.required("id"));
            }
            // A net's own places come before those of the pages inside it.
            std::set<std::string_view> own;
            for (const Element& child : inner.name() == "net" ? inner.children() : std::vector<Element>{}) {
                if (child.name() == "place" && places.contains(child.required("id"))) child.mark_read();
                if (child.name() == "place") own.insert(child.required("id"));
            }
            places.merge(own);
        });
        element.for_each([&](const Element& inner) { read_operator(inner); });
        element.for_each([&](const Element& inner) {
            if (inner.name() == "arc") read_branch(inner);
            if (inner.name() == "page" && pages.contains(inner.attribute("id").value_or(""))) read_subprocess(inner);
            const auto replaced = [&](const char* end) { return pages.contains(inner.attribute(end).value_or("")); };
            if ((inner.name() == "transition" && replaced("id")) ||
                (inner.name() == "arc" && (replaced("source") || replaced("target")))) {
                inner.mark_read();
            }
        });
    }

    void read_transition(const Element& element, Transition& transition) override {
        constexpr std::array<double, 7> minutes{1.0 / 60, 1, 60, 1440, 7 * 1440, 30 * 1440, 360 * 1440};
        for (const Element& block : element.take_tool("WoPeD")) {
            has_resources_ = has_resources_ || block.child("transitionResource");
            const auto time = block.child("time");
            if (!time || number_in(*time) == 0 || after_centre_.contains(transition.id)) continue;
            // WoPeD keeps the time of a task that waits for a message or a clock, but does not use it.
            const auto trigger = block.child("trigger");
            if (trigger && trigger->attribute("type") != resource_trigger && !block.child("transitionResource"))
                continue;
            const auto unit = block.child("timeUnit");
            const double code = unit ? number_in(*unit) : 1;
            if (code < 0 || code >= minutes.size())
                block.throw_error("the timeUnit is not from 0 to 6", "Write 1 for minutes");
            const double mean = number_in(*time) * minutes.at(static_cast<std::size_t>(code));
            // A case chooses its branch first and is served then; a race would favour the quick branches.
            set(transition, "delay", "erlang(k=stages, mean=" + number_text(mean) + ")", time->position());
            set(transition, "servers", "inf", time->position());
            transition.firing = FiringRule::hold;
        }
    }

    // The place inside a joint operator has no position of its own.
    void read_place(const Element& /*element*/, Place& place) override {
        const auto owner = operators_.find(place.id);
        if (owner != operators_.end() && operator_points_.contains(owner->second))
            place.layout = operator_points_.at(owner->second);
    }

    void read_arc(const Element& element, ArcDraft& /*arc*/) override { element.take_tool("WoPeD"); }

    void finish(Net& net) override {
        const std::map<std::string, double> weights = weights_by_id();
        for (Transition& transition : net.transitions) {
            const auto weight = weights.find(transition.id);
            if (weight != weights.end() && weight->second != 1 && !transition.weight)
                set(transition, "weight", number_text(weight->second), transition.position);
        }
        if (!is_timed(net)) return;
        if (net.time_unit.empty()) net.time_unit = "min";
        net.parameters.push_back({"stages", Expression("1", position_)});
        net.notes.emplace_back(
            "WoPeD's service times are taken as the means of exponential delays; `set()` stages=inf makes them "
            "constant.");
        if (has_resources_)
            net.notes.emplace_back(
                "Roles and resources are ignored, so no case waits for one. Add a place for each to limit them.");
    }

private:
    static constexpr std::string_view resource_trigger = "200";

    struct Branch {
        std::string source;
        std::string target;
        double probability = 1;
    };

    struct Subprocess {
        std::string id;
        std::multimap<std::string, std::string> arcs;  ///< from source to target, also in the pages inside it
    };

    static std::optional<Element> woped_item(const Element& element, std::string_view name) {
        for (const Element& block : element.children()) {
            if (block.attribute("tool") == "WoPeD" && block.child(name)) return block.child(name);
        }
        return std::nullopt;
    }

    /// An operator is saved as one transition for each of its branches, each with the operator's time and position.
    void read_operator(const Element& node) {
        const auto owner =
            node.name() == "place" || node.name() == "transition" ? woped_item(node, "operator") : std::nullopt;
        if (!owner) return;
        const std::string id(node.required("id"));
        operators_[id] = owner->required("id");
        if (node.name() == "place") {
            centres_.insert(id);
        } else if (const std::vector<Point> points = points_of(node); !points.empty()) {
            operator_points_[operators_[id]] = points.front();
        }
    }

    /// A case passes two transitions of an operator that both joins and splits, with a place between them. It is served
    /// once, in the first.
    void read_branch(const Element& arc) {
        const auto probability = woped_item(arc, "probability");
        const Branch& branch =
            branches_.emplace_back(Branch{std::string(arc.required("source")), std::string(arc.required("target")),
                                          probability ? number_in(*probability) : 1});
        if (centres_.contains(branch.source) || branch.source.starts_with("CENTER_PLACE_"))
            after_centre_.insert(branch.target);
    }

    void read_subprocess(const Element& page) {
        Subprocess& subprocess = subprocesses_.emplace_front(Subprocess{std::string(page.required("id"))});
        page.for_each([&](const Element& arc) {
            if (arc.name() == "arc") subprocess.arcs.emplace(arc.required("source"), arc.required("target"));
        });
    }

    /// A transition's weight is the product of the probabilities on its arcs.
    [[nodiscard]] std::map<std::string, double> weights_by_id() const {
        const auto origin = [&](const Branch& branch) {
            return operators_.contains(branch.source) ? operators_.at(branch.source) : branch.source;
        };
        // WoPeD reads 0 as "not given". It means "never" only beside a branch that has a probability.
        std::set<std::string> given;
        for (const Branch& branch : branches_) {
            const bool is_inner = centres_.contains(branch.source) || centres_.contains(branch.target);
            if (branch.probability > 0 && !is_inner) given.insert(origin(branch));
        }
        std::map<std::string, double> weights;
        std::multimap<std::string, const Branch*> entering;
        for (const Branch& branch : branches_) {
            const bool is_given = given.contains(origin(branch)) && !centres_.contains(branch.source) &&
                                  !centres_.contains(branch.target);
            for (const std::string& end : {branch.source, branch.target})
                weights.try_emplace(end, 1).first->second *= is_given ? branch.probability : 1;
            entering.emplace(branch.target, &branch);
        }
        // The first transitions of a subprocess share the chance of entering it.
        for (const Subprocess& page : subprocesses_) {
            const auto entrance = entering.find(page.id);
            if (entrance == entering.end()) continue;
            share_out(given.contains(origin(*entrance->second)) ? entrance->second->probability : 1, page,
                      entrance->second->source, weights);
        }
        return weights;
    }

    static void share_out(double chance, const Subprocess& page, const std::string& place,
                          std::map<std::string, double>& weights) {
        const auto [first, last] = page.arcs.equal_range(place);
        double sum = 0;
        for (auto arc = first; arc != last; ++arc) sum += weights.at(arc->second);
        for (auto arc = first; arc != last && sum > 0; ++arc) weights.at(arc->second) *= chance / sum;
        weights.at(page.id) = 0;  // its own transition is gone, and takes no share in an outer page
    }

    std::map<std::string, std::string> operators_;  ///< by the id of each of their nodes
    std::map<std::string, Point> operator_points_;
    std::set<std::string> centres_;
    std::set<std::string> after_centre_;
    std::vector<Branch> branches_;
    std::deque<Subprocess> subprocesses_;  ///< each before the page that it lies in
    SourcePosition position_;
    bool has_resources_ = false;
};

}  // namespace

std::unique_ptr<Dialect> woped_dialect(const Evidence& evidence) {
    return evidence.tools.contains("WoPeD") ? std::make_unique<Woped>() : nullptr;
}

}  // namespace pnsim::formats
