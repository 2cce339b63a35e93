// PetriObjModel: a transition takes its tokens at the start, any number of times at once, and delivers them later.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/pnml/dialect.hpp"
#include "formats/pnml/firing_rounds.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

class PetriObjModel final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return "PetriObjModel"; }

    void read_net(const Element& element, Net& /*net*/) override { element.take_tool("PetriObjModel"); }

    void read_place(const Element& element, Place& place) override {
        for (const Element& block : element.take_tool("PetriObjModel")) {
            if (const auto open = block.take("initialMarkingParameter")) {
                element.take("initialMarking");
                set(place, "tokens", parameter(*open), open->position());
            }
            check_read(block);
        }
    }

    void read_transition(const Element& element, Transition& transition) override {
        set(transition, "priority", "0", element.position());
        for (const Element& block : element.take_tool("PetriObjModel")) {
            const SourcePosition position = block.position();
            const std::string time = value(block, "timeDelay", "0");
            const std::string mean = value(block, "delayMeanValue", "0");
            const std::string delay = delay_of(block, mean == "0" ? time : mean);
            if (delay != "0") {
                set(transition, "delay", delay, position);
                set(transition, "servers", "inf", position);
                transition.firing = FiringRule::hold;
            }
            set(transition, "priority", value(block, "priority", "0"), position);
            const std::string probability = value(block, "probability", "1");
            if (probability != "1") set(transition, probability == "0" ? "guard" : "weight", probability, position);
            has_chances_ = has_chances_ || (probability != "1" && probability != "0");
            check_read(block);
        }
    }

    void read_arc(const Element& element, ArcDraft& arc) override {
        for (const Element& block : element.take_tool("PetriObjModel")) {
            if (const auto flag = block.take("informational"); flag && flag->text() != "false")
                arc.kind = ArcKind::read;
            if (const auto open = block.take("multiplicityParameter")) {
                element.take("inscription");
                arc.set_weight(parameter(*open), *open);
            }
            check_read(block);
        }
    }

    void finish(Net& net) override {
        net.parameters.insert(net.parameters.end(), parameters_.begin(), parameters_.end());
        for (const std::vector<std::size_t>& rivals : free_choices(net)) share_out(net, rivals);
        if (has_chances_) {
            net.notes.emplace_back(
                "Probabilities are shared among the transitions that compete for the same tokens. PetriObjModel also "
                "counts any other of that priority that can start at the same instant.");
        }
        if (fire_in_rounds(net)) {
            net.notes.emplace_back(
                "In PetriObjModel all starts at one instant come before any end, and all ends before the next start. "
                "That decides conflicts here, so the nodes named round.*, *.started and *.end are added to keep it.");
        }
    }

private:
    /// PetriObjModel lays the probabilities of the rivals end to end from 0, and draws a number below 1. A probability
    /// of 1 counts as an even share, and the first rival gets whatever is left over.
    static void share_out(Net& net, const std::vector<std::size_t>& choice) {
        std::map<std::string, std::vector<Transition*>> by_priority;
        for (const std::size_t t : choice) {
            Transition& rival = net.transitions[t];
            if (rival.weight && !as_number(rival.weight->text())) return;  // the file leaves it open
            if (!rival.guard) by_priority[rival.priority->text()].push_back(&rival);
        }
        for (const auto& [priority, rivals] : by_priority) {
            if (std::ranges::none_of(rivals, [](const Transition* rival) { return rival->weight.has_value(); }))
                continue;
            std::vector<double> shares;
            double left = 1;
            for (const Transition* rival : rivals) {
                shares.push_back(std::min(left, rival->weight ? as_number(rival->weight->text()).value_or(0)
                                                              : 1 / static_cast<double>(rivals.size())));
                left -= shares.back();
            }
            shares.front() += left;
            // Twelve digits hide the rounding errors of the subtractions.
            for (std::size_t i = 0; i < rivals.size(); ++i)
                set(*rivals[i], "weight", fmt::format("{:.12g}", shares[i]), rivals[i]->position);
        }
    }

    static void check_read(const Element& block) {
        for (const Element& item : block.children()) {
            if (item.was_read() || item.name() == "coordinates") continue;
            item.throw_error("PetriObjModel's " + quote(item.name()) + " is not understood",
                             "Remove it, and say the same with `set()`");
        }
    }

    std::string parameter(const Element& open) {
        std::string name = identifier_from(open.text());
        if (std::ranges::count(parameters_, name, &Definition::name) == 0) {
            parameters_.push_back({name, Expression("unknown(\"the file leaves it open\")", open.position())});
        }
        return name;
    }

    std::string value(const Element& block, const std::string& name, const char* absent) {
        const auto given = block.take(name);
        if (const auto open = block.take(name + "Parameter")) return parameter(*open);
        return given ? number_text(number_in(*given)) : absent;
    }

    std::string delay_of(const Element& block, const std::string& mean) {
        const std::string spread = value(block, "standardDeviation", "0");
        const auto law = block.take("distribution");
        const std::string name = law ? lower_case(law->text()) : "";
        const bool is_constant = name == "exp" ? mean == "0" : (name == "norm" || name == "unif") && spread == "0";
        if (name.empty() || name == "null" || is_constant) return mean;
        if (name == "exp") return "exponential(mean=" + mean + ")";
        if (name == "norm") return "normal(mean=" + mean + ", sd=" + spread + ")";
        if (name == "unif") return "uniform(min=" + mean + " - " + spread + ", max=" + mean + " + " + spread + ")";
        block.throw_error("the distribution " + quote(name) + " is unknown", "Write exp, norm or unif");
    }

    std::vector<Definition> parameters_;
    bool has_chances_ = false;
};

}  // namespace

std::unique_ptr<Dialect> petri_obj_model_dialect(const Evidence& evidence) {
    return evidence.tools.contains("PetriObjModel") ? std::make_unique<PetriObjModel>() : nullptr;
}

}  // namespace pnsim::formats
