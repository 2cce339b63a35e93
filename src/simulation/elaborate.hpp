// The rules that the step's tables cannot express: formulas, claims, kept clocks, batches and schedules.
// enabling.cpp says how many clocks a transition wants, clocks.cpp starts and stops them, and firing.cpp moves tokens.
#pragma once

#include <span>
#include <vector>

#include "simulation/calendar.hpp"
#include "simulation/clock_bank.hpp"
#include "simulation/customers.hpp"
#include "simulation/lineup.hpp"
#include "simulation/state.hpp"

namespace pnsim::simulation {

/// Its state belongs to the State that it is given in each call.
class Elaborate {
public:
    using Run = State<Ticks>;

    explicit Elaborate(const Plan& plan);

    /// After the State's own reset, and before its rebase.
    void reset(Run& run, RunSeed seed);
    void rebase(double stamp);

    void refresh(Run& run, Rank rank, bool spent);
    void fire(Run& run, Rank rank);

    [[nodiscard]] double priority(Run& run, Rank rank);
    [[nodiscard]] static double weight(const Run& run, Rank rank);
    [[nodiscard]] double clocks_due(const Run& run, Rank rank) { return bank_of(run, rank).count_due(); }

    /// The time at which something that falls due happens under a fixed step.
    [[nodiscard]] static Ticks end_of_step(const Run& run, Ticks due) {
        const Ticks step = run.plan->step;
        return due <= run.now ? run.now : (due + step - 1) / step * step;
    }

    [[nodiscard]] Ticks next_breakpoint() const { return calendar_.next_breakpoint(); }
    /// The caller has moved the time there, and refreshes afterwards.
    void pass_breakpoint(Run& run);
    /// Where nothing is pending: whether a schedule will ever start something.
    [[nodiscard]] bool will_wake(Run& run);

private:
    /// What waited, age and size are for some tokens.
    struct Traits {
        double waited = 0;
        double age = 0;
        double size = 0;
        double since = 0;  ///< the stamp behind `waited`
    };

    struct Variables {
        const Run& run;
        Traits traits;

        double operator()(net::Op op, std::uint32_t index) const {
            if (op < net::Op::waited) return run.variable(op, index);
            if (op == net::Op::waited) return traits.waited;
            return op == net::Op::age ? traits.age : traits.size;
        }
    };

    struct Demand {
        Tokens clocks = 0;
        bool lacks_room = false;  ///< and nothing else
    };

    /// One link's part in a firing.
    struct Transfer {
        Tokens take = 0;
        Tokens put = 0;
        Tokens lost = 0;
        Range taken;  ///< in `slots_`
        Range wiped;  ///< by a reset
        Range fresh;  ///< in `fresh_`, the lost ones last
        bool routed = false;
    };

    ClockBank& bank_of(const Run& run, Rank rank) { return banks_[run.plan->details[rank].bank]; }
    Lineup& lineup_of(const Run& run, PlaceId place) { return lineups_[run.plan->places[place].lineup]; }

    // enabling.cpp
    [[nodiscard]] static Tokens count(const net::Count& count, const Variables& variables) {
        return count.is_constant() ? count.fixed : evaluate_count(count, variables);
    }
    [[nodiscard]] static Tokens evaluate_count(const net::Count& count, const Variables& variables);
    [[nodiscard]] static bool passes_formula_tests(const Run& run, const net::Transition& transition);
    [[nodiscard]] Demand demand(Run& run, Rank rank);
    [[nodiscard]] bool has_room(Run& run, Rank rank);
    [[nodiscard]] static double speed(const Run& run, const Detail& detail);
    [[nodiscard]] double rate(const Run& run, const Detail& detail);
    void evaluate_delay(const Detail& detail, const Variables& variables);

    // clocks.cpp
    void refresh_pooled(Run& run, Rank rank, Tokens wanted, bool spent);
    void refresh_claimed(Run& run, Rank rank, Tokens wanted);
    [[nodiscard]] Tokens spare_at_breakpoint(Run& run, Rank rank);
    void set_running(Run& run, Rank rank, Tokens wanted, Ticks virtual_now);
    void stop(Run& run, Rank rank, ClockId id, Ticks virtual_now);
    void start(Run& run, Rank rank, Ticks virtual_now);
    [[nodiscard]] Ticks draw(Run& run, Rank rank, ClockId id);
    void claim(Run& run, Rank rank, ClockId id);
    void discard(Run& run, Rank rank, ClockId id);
    void rob(Run& run, Rank rank, ClockId id, PlaceId place, Slot slot);

    // firing.cpp
    void choose_tokens(Run& run, Rank rank, ClockId clock);
    void choose_from(Lineup& lineup, std::uint32_t list, std::size_t begin, Tokens wanted, bool check);
    [[nodiscard]] Traits traits_of_chosen(Run& run, Rank rank);
    [[nodiscard]] Traits traits(Run& run, Rank rank, ClockId clock);
    [[nodiscard]] ClockId earliest_clock(const Run& run, Rank rank);
    void count_outputs(Run& run, Rank rank, const Traits& traits);
    void follow(Run& run, const Detail& detail, const net::Route& route);
    void follow_batches(Run& run, const Detail& detail, const net::Route& route);
    void see_off(Run& run, const Detail& detail, std::uint32_t link, Range slots);
    void apply(Run& run, Rank rank, std::uint32_t index, ClockId clock);
    void replace_in_lineup(Run& run, Rank rank, std::uint32_t index, ClockId clock);

    std::vector<Lineup> lineups_;
    std::vector<ClockBank> banks_;
    std::vector<double> total_rates_;  ///< by rank, where the rate varies
    Roll roll_;
    Calendar calendar_;
    std::vector<double> earlier_values_;  ///< of the schedules, before the last breakpoint
    Ticks breakpoint_ = -1;               ///< the last, and when it took effect
    Ticks breakpoint_seen_ = -1;

    // Room for one firing or draw.
    std::vector<Transfer> transfers_;
    std::vector<Slot> slots_;
    std::vector<Token> fresh_;
    std::vector<CustomerId> party_;
    net::DelayValues delay_;
    Sampler sampler_;
};

}  // namespace pnsim::simulation
