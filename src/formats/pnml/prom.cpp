// ProM and pm4py. They write the same XML for stochastic nets, and mean different things by its numbers.
#include <algorithm>
#include <map>

#include "formats/pnml/dialect.hpp"
#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

using Properties = std::map<std::string, std::string>;

Properties properties_of(const Element& element) {
    Properties properties;
    for (const char* tool : {"StochasticPetriNet", "StochasticPetriNets"}) {
        for (const Element& block : element.take_tool(tool)) {
            for (const Element& property : block.children())
                properties[std::string(property.required("key"))] = property.text();
        }
    }
    return properties;
}

std::vector<std::string> numbers_in(const std::string& list, const Element& where) {
    std::vector<std::string> numbers;
    for (std::string_view rest = list; !trimmed(rest).empty();) {
        const std::string_view item = rest.substr(0, rest.find(';'));
        const auto number = as_number(item);
        if (!number)
            where.throw_error("the distribution parameter " + quote(item) + " is not a number",
                              "Separate numbers by semicolons");
        numbers.push_back(number_text(*number));
        rest.remove_prefix(std::min(rest.size(), item.size() + 1));
    }
    return numbers;
}

class Prom final : public Dialect {
public:
    enum class Writer : std::uint8_t { prom, pm4py, either };

    explicit Prom(Writer writer) : writer_(writer) {}

    [[nodiscard]] std::string name() const override {
        if (writer_ == Writer::either) return "ProM or pm4py";
        return writer_ == Writer::prom ? "ProM" : "pm4py";
    }

    void read_net(const Element& element, Net& net) override {
        Properties properties = properties_of(element);
        policy_ = properties["executionPolicy"];
        if (seconds_in(properties["timeUnit"])) net.time_unit = properties["timeUnit"];
        position_ = element.position();
    }

    void read_transition(const Element& element, Transition& transition) override {
        Properties properties = properties_of(element);
        const auto is_invisible = [](const Element& part) { return part.attribute("activity") == "$invisible$"; };
        const auto invisible = properties.find("invisible");
        transition.is_silent =
            element.contains(is_invisible) || (invisible != properties.end() && invisible->second == "true");
        if (properties.empty()) return;
        const std::string& type = properties["distributionType"];
        if (!type.empty() && type != "IMMEDIATE" && type != "UNDEFINED") {
            set(transition, "delay", delay(type, numbers_in(properties["distributionParameters"], element), element),
                element.position());
            transition.clock = ClockRule::enabling;
            if (policy_ == "race (age memory)") transition.memory = Memory::resume;
        } else if (!properties["priority"].empty()) {
            set(transition, "priority", properties["priority"], element.position());
        }
        if (!properties["weight"].empty()) set(transition, "weight", properties["weight"], element.position());
    }

    void read_arc(const Element& element, ArcDraft& /*arc*/) override {
        const auto type = element.child("arctype");
        if (writer_ == Writer::pm4py && type && type->label() == "inhibitor")
            element.take("inscription");  // it means "empty"
    }

    void finish(Net& net) override {
        if (differs_ && writer_ == Writer::either) {
            declare(net, "pm4py",
                    "nothing says whether ProM (0) or pm4py (1) wrote the file, and they mean different things by its "
                    "numbers");
        } else if (differs_) {
            net.notes.emplace_back(
                writer_ == Writer::prom
                    ? "The file looks like ProM's: EXPONENTIAL gives a mean, and UNIFORM its two ends."
                    : "The file looks like pm4py's: EXPONENTIAL gives a rate, and UNIFORM its start and width.");
        }
        if (resampled_)
            net.notes.emplace_back("Distributions given by samples are drawn from those samples, without smoothing.");
        if (std::ranges::none_of(net.places, [](const Place& place) { return place.tokens.has_value(); })) {
            net.notes.push_back(Note("The file gives no initial marking", "Add one with `set()` PLACE.tokens=1"));
        }
        require_a_race(net);
    }

private:
    void declare(Net& net, const std::string& parameter, const std::string& why) const {
        net.parameters.push_back({parameter, Expression("unknown(" + in_quotes(why) + ")", position_)});
    }

    /// Resampling every clock at every firing changes nothing if there is one clock, or none has a memory.
    void require_a_race(Net& net) const {
        if (policy_.empty() || policy_ == "race (enabling memory)" || policy_ == "race (age memory)") return;
        const auto timed =
            std::ranges::count_if(net.transitions, [](const Transition& t) { return t.delay.has_value(); });
        const bool memoryless = std::ranges::all_of(net.transitions, [](const Transition& t) {
            return !t.delay || t.delay->text().starts_with("exponential");
        });
        if (timed <= 1 || (policy_ == "race (resampling)" && memoryless)) return;
        declare(net, "race",
                "pnsim has no policy " + quote(policy_) + "; 1 runs the net as a race with enabling memory instead");
        for (Transition& transition : net.transitions) {
            if (transition.delay) set(transition, "speed", "race", position_);
        }
    }

    std::string by_writer(const std::string& prom, const std::string& pm4py) {
        differs_ = true;
        if (writer_ == Writer::either) return "if(pm4py, " + pm4py + ", " + prom + ")";
        return writer_ == Writer::prom ? prom : pm4py;
    }

    std::string delay(const std::string& type, const std::vector<std::string>& v, const Element& where) {
        const std::size_t count = v.size();
        if (type == "DETERMINISTIC" && count == 1) return v[0];
        if (type == "EXPONENTIAL" && count == 1) return "exponential(mean=" + by_writer(v[0], "1 / " + v[0]) + ")";
        if (type == "UNIFORM" && count == 2) {
            return "uniform(min=" + v[0] + ", max=" + (v[0] == "0" ? v[1] : by_writer(v[1], v[0] + " + " + v[1])) + ")";
        }
        if (type == "NORMAL" && count == 2) return "normal(mean=" + v[0] + ", sd=" + v[1] + ")";
        if (type == "LOGNORMAL" && count == 2) return "lognormal(mu=" + v[0] + ", sigma=" + v[1] + ")";
        if (type == "GAMMA" && count == 2) return "gamma(shape=" + v[0] + ", scale=" + v[1] + ")";
        if (type == "BETA" && count == 2 && as_number(v[0]) >= 1 && as_number(v[1]) >= 1) {
            return "density(f=x^(" + v[0] + " - 1) * (1 - x)^(" + v[1] + " - 1), min=0, max=1)";
        }
        if (type == "LOGNORMAL" && count == 3 && v[1] == "0")
            return "lognormal(mu=log(" + v[2] + "), sigma=" + v[0] + ")";
        if (type == "GAMMA" && count == 3 && v[1] == "0") return "gamma(shape=" + v[0] + ", scale=" + v[2] + ")";
        if ((type == "GAUSSIAN_KERNEL" || type == "HISTOGRAM" || type == "LOGSPLINE") && count > 0) {
            resampled_ = true;
            std::string values;
            for (const std::string& value : v) values += (values.empty() ? "" : ", ") + value;
            return "empirical(values=[" + values + "])";
        }
        if (count == 0 && (type == "DETERMINISTIC" || type == "EXPONENTIAL" || type == "UNIFORM" || type == "NORMAL")) {
            where.throw_error("the distribution " + type + " has no parameters", "Give its distributionParameters");
        }
        return "unknown(" + in_quotes("pnsim has no distribution like " + type + " with the parameters " + listed(v)) +
               ")";
    }

    Writer writer_;
    std::string policy_;
    SourcePosition position_;
    bool differs_ = false;
    bool resampled_ = false;
};

}  // namespace

std::unique_ptr<Dialect> prom_dialect(const Evidence& evidence) {
    const bool core_model = evidence.net.attribute("type").value_or("").ends_with("pnmlcoremodel");
    const bool stochastic =
        evidence.tools.contains("StochasticPetriNet") || evidence.tools.contains("StochasticPetriNets");
    if (!stochastic && !evidence.tools.contains("ProM") && !evidence.has("net/finalmarkings")) return nullptr;
    const bool like_prom = evidence.net.contains([](const Element& element) {
        const auto key = element.attribute("key");
        return key == "executionPolicy" || key == "timeUnit" || key == "trainingData" ||
               (key == "distributionParameters" && element.text().empty()) ||
               (element.attribute("tool").value_or("").starts_with("Stochastic") &&
                element.attribute("version") == "0.1");
    });
    // ProM, too, writes the core model and a page n0, but never in single quotes.
    const bool like_pm4py = core_model && evidence.document.has_comment_with("version='1.0'");
    if (like_prom == like_pm4py) return std::make_unique<Prom>(Prom::Writer::either);
    return std::make_unique<Prom>(like_prom ? Prom::Writer::prom : Prom::Writer::pm4py);
}

}  // namespace pnsim::formats
