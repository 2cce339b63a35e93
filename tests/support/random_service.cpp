#include "support/random_service.hpp"

#include <initializer_list>
#include <random>
#include <utility>
#include <vector>

namespace pnsim::test {
namespace {

/// In a stage's text, `$in` and `$out` are its ends, and any other `$name` is its own.
class Line {
public:
    explicit Line(unsigned seed) : random_(seed) {}

    std::string make(int customers, bool inner_flows) {
        text_ = "place supply = " + std::to_string(customers) + "\n";
        text_ += "arrive: supply -> s0_in  delay " + delay() + one_of({"", ", when_full lose"}) + "\n";
        text_ += "place s0_in capacity " + one_of({"2", "5", "inf"}) + "\n";
        const int stages = 2 + static_cast<int>(random_() % 4);
        for (stage_ = 0; stage_ < stages; ++stage_) {
            const std::size_t first = places_.size();
            places_.push_back(expanded("$in"));
            add("place $in order " + one_of({"fifo", "fifo", "lifo", "random"}));
            add_stage();
            if (random_() % 3 == 0 && inner_flows) add("flow $part = " + listed(first));
        }
        places_.push_back(expanded("$in"));
        add("leave: $in ->" + one_of({"", "  delay 0.5"}));
        return text_ + "flow all = " + listed(0) + "\n";
    }

private:
    std::string one_of(std::initializer_list<const char*> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    std::string delay() {
        return one_of({"0", "0.5", "1", "exponential(mean=1)", "exponential(mean=0.5)", "uniform(min=0, max=2)",
                       "discrete(values=[0, 1], weights=[1, 2])"});
    }

    std::string service() { return "  delay " + delay() + ", servers " + one_of({"1", "1", "2", "inf"}); }

    void add_stage() {
        switch (random_() % 9) {
            case 0: return add("$serve: $in -> $out" + service() + one_of({"", ", firing hold"}));
            case 1:
                return add("$serve: $in -> $out" + service() +
                           one_of({", speed 1 / #$in", ", speed schedule(times=[0, 1], values=[0, 2], period=3)"}));
            case 2:
                add("place $up = 1\nplace $faults = 9\n$fail: $up, $faults -> $down  delay " + delay());
                add("$mend: $down -> $up  delay " + delay());
                return add("$serve: $in -> $out" + service() +
                           one_of({", speed #$up", ", guard #$up == 1, memory resume",
                                   ", guard #$up > 0, memory repeat", ", guard #$down < 1"}));
            case 3: return add_impatience();
            case 4: return add_batches();
            case 5:
                own({"$a", "$b", "$c", "$d"});
                add("$fork: $in -> $a, $b  customers fork\n$left: $a -> $c" + service() + "\n$right: $b -> $d" +
                    service());
                return add("$join: $c, $d -> $out  customers join");
            case 6:
                own({"$a"});
                add("$open: $in -> $a  guard #$a < schedule(times=[0, 2], values=[0, 3], period=5)");
                return add("$serve: $a -> $out" + service());
            case 7:
                own({"$a", "$b", "$c"});
                add("place $idle = 1\n$one: $in -> $a\n$two: $in -> $b  weight 1 + #$a");
                add("$first: $a, $idle -> $c  priority waited\n$second: $b, $idle -> $c  priority waited");
                return add("$serve: $c -> $out, $idle  delay " + delay());
            default:
                add("$serve: $in -> $out" + service());
                return add("place $crashes = 3\n$crash: $crashes, ~$in ->  delay " + delay());
        }
    }

    void add_impatience() {
        own({"$a"});
        add("place $idle = " + one_of({"1", "2"}) + "\n$start: $in, $idle -> $a\n$serve: $a -> $out, $idle" +
            service());
        add("$renege: $in ->" + service() + one_of({"", ", clock enabling"}));
        if (random_() % 2 == 0) add("$expire: $a -> $idle  delay max(0, 4 - age), servers " + one_of({"1", "inf"}));
    }

    void add_batches() {
        own({"$a"});
        add("$full: $in * 3 -> $a  customers merge");
        add("$late: $in * #$in -> $a  customers merge, guard #$in > 0, delay " + one_of({"1", "max(0, 2 - waited)"}));
        add("$serve: $a -> $out * size" + service() + ", customers split" + one_of({"", ", firing hold"}));
    }

    void own(std::initializer_list<const char*> places) {
        for (const char* place : places) places_.push_back(expanded(place));
    }

    void add(const std::string& lines) { text_ += expanded(lines) + "\n"; }

    [[nodiscard]] std::string expanded(std::string lines) const {
        for (auto at = lines.find('$'); at != std::string::npos; at = lines.find('$')) {
            if (lines.compare(at, 4, "$out") == 0) {
                lines.replace(at, 4, "s" + std::to_string(stage_ + 1) + "_in");
            } else {
                lines.replace(at, 1, "s" + std::to_string(stage_) + "_");
            }
        }
        return lines;
    }

    [[nodiscard]] std::string listed(std::size_t first) const {
        std::string list;
        for (std::size_t i = first; i < places_.size(); ++i) list += (i == first ? "" : ", ") + places_[i];
        return list;
    }

    std::mt19937 random_;
    std::string text_;
    std::vector<std::string> places_;
    int stage_ = 0;
};

}  // namespace

std::string random_service(unsigned seed, int customers, bool inner_flows) {
    return Line(seed).make(customers, inner_flows);
}

}  // namespace pnsim::test
