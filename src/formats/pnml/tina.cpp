// Tina's time Petri nets. An interval permits firing times, and says nothing of how likely each is.
#include "formats/pnml/dialect.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

class Tina final : public Dialect {
public:
    explicit Tina(bool timed) : timed_(timed) {}

    [[nodiscard]] std::string name() const override { return "Tina"; }

    void read_transition(const Element& element, Transition& transition) override {
        if (!timed_) return;
        std::string low = "0";
        std::string high;
        if (const auto delay = element.take("delay")) {
            const auto interval = delay->child("interval");
            const std::vector<Element> ends = interval ? interval->children() : std::vector<Element>{};
            if (ends.size() != 2)
                delay->throw_error("this <delay> is not an <interval> with two ends", "Save the net in Tina again");
            low = number_text(number_in(ends[0]));
            if (ends[1].text() != "infty") high = number_text(number_in(ends[1]));
        }
        std::string delay = low == high ? low : "uniform(min=" + low + ", max=" + high + ")";
        if (high.empty())
            delay = "unknown(\"Tina's interval from " + low + " has no end, so it gives no distribution\")";
        assumed_ = assumed_ || (!high.empty() && low != high);
        set(transition, "delay", delay, element.position());
        transition.clock = ClockRule::intermediate;
    }

    void finish(Net& net) override {
        if (assumed_) net.notes.emplace_back("Each of Tina's bounded intervals is taken as a uniform distribution.");
    }

private:
    bool timed_;
    bool assumed_ = false;
};

}  // namespace

std::unique_ptr<Dialect> tina_dialect(const Evidence& evidence) {
    const bool timed = evidence.has("transition/delay") &&
                       evidence.net.contains([](const Element& e) { return e.name() == "interval"; });
    return timed || evidence.net.attribute("type") == "http://www.laas.fr/tina/tpn" ? std::make_unique<Tina>(timed)
                                                                                    : nullptr;
}

}  // namespace pnsim::formats
