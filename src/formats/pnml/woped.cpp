// WoPeD's workflow nets: mean service times on transitions, branch probabilities on arcs, and subprocesses as pages.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "formats/pnml/dialect.hpp"
#include "model/words.hpp"
#include "pnsim/model/settings.hpp"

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
        element.for_each([&](const Element& inner) {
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
            if (!time || number_in(*time) == 0) continue;
            const auto unit = block.child("timeUnit");
            const double code = unit ? number_in(*unit) : 1;
            if (code < 0 || code >= minutes.size())
                block.refuse("the timeUnit is not from 0 to 6", "Write 1 for minutes");
            const double mean = number_in(*time) * minutes.at(static_cast<std::size_t>(code));
            // A case chooses its branch first and is served then; a race would favour the quick branches.
            set(transition, "delay", "erlang(k=stages, mean=" + number_text(mean) + ")", time->position());
            set(transition, "servers", "inf", time->position());
            transition.firing = FiringRule::hold;
        }
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        for (const Element& block : element.take_tool("WoPeD")) {
            const auto probability = block.child("probability");
            if (!probability || number_in(*probability) == 1) continue;
            for (const std::string& end : {arc.source, arc.target})
                chances_.try_emplace(end, 1).first->second *= number_in(*probability);
        }
    }

    void finish(Net& net) override {
        for (Transition& transition : net.transitions) {
            const auto chance = chances_.find(transition.id);
            if (chance != chances_.end() && !transition.weight)
                set(transition, "weight", number_text(chance->second), transition.position);
        }
        if (!is_timed(net)) return;
        if (net.time_unit.empty()) net.time_unit = "min";
        net.parameters.push_back({"stages", Expression("1", position_)});
        net.notes.emplace_back(
            "WoPeD's service times are taken as the means of exponential delays; --set stages=inf makes them "
            "constant.");
        if (has_resources_)
            net.notes.emplace_back(
                "Roles and resources are ignored, so no case waits for one. Add a place for each to limit them.");
    }

private:
    std::map<std::string, double> chances_;  ///< by a node's id
    SourcePosition position_;
    bool has_resources_ = false;
};

}  // namespace

std::unique_ptr<Dialect> woped_dialect(const Evidence& evidence) {
    return evidence.tools.contains("WoPeD") ? std::make_unique<Woped>() : nullptr;
}

}  // namespace pnsim::formats
