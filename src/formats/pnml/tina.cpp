// Tina's time Petri nets. An interval permits firing times, and says nothing of how likely each is.
#include "formats/pnml/dialect.hpp"
#include "formats/tina/interval.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

FiringInterval interval_in(const Element& delay) {
    const std::string hint = "Save the net in Tina again";
    const auto element = delay.child("interval");
    const std::vector<Element> ends = element ? element->children() : std::vector<Element>{};
    if (ends.size() != 2) delay.throw_error("this <delay> is not an <interval> with two ends", hint);
    const std::string_view closure = element->attribute("closure").value_or("closed");
    FiringInterval interval{.low = number_in(ends[0]),
                            .is_open_below = closure == "open" || closure == "open-closed",
                            .is_open_above = closure == "open" || closure == "closed-open"};
    if (closure != "closed" && !interval.is_open_below && !interval.is_open_above)
        element->throw_error("an interval cannot have the closure " + quote(closure), hint);
    if (interval.low < 0) element->throw_error("this interval begins with a negative time", hint);
    if (ends[1].text() != "infty") interval.high = number_in(ends[1]);
    return interval;
}

class Tina final : public Dialect {
public:
    explicit Tina(bool timed) : timed_(timed) {}

    [[nodiscard]] std::string name() const override { return "Tina"; }

    void read_transition(const Element& element, Transition& transition) override {
        if (!timed_) return;
        FiringInterval interval;
        if (const auto delay = element.take("delay"))
            interval.narrow(interval_in(*delay), transition, delay->position());
        assumed_ = assumed_ || (interval.has_end() && !interval.is_point());
        set_interval(transition, interval, element.position());
    }

    void finish(Net& net) override {
        if (assumed_) note_uniform_intervals(net);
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
