// The rules that the step's tables cannot express: formulas, claims, kept clocks, batches and schedules.
// enabling.cpp says how many clocks a transition wants, clocks.cpp starts and stops them, taking.cpp finds the tokens,
// firing.cpp moves those that the tables cannot, and restarts.cpp starts clocks anew although they could run on.
#pragma once

#include <span>
#include <utility>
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
    /// Gives identities to tokens that no firing has put. The caller has changed the marking.
    void bring(Run& run, PlaceId place, Tokens count);

    // What the step calls is flattened: these rules are many small steps, and calls between them doubled their cost.
    [[gnu::flatten]] void refresh(Run& run, Rank rank, bool spent);
    /// Before the changes and moves of a firing with Taking::staged.
    [[gnu::flatten]] void stage(Run& run, Rank rank);
    /// After those of one that `lines_up`.
    [[gnu::flatten]] void line_up(Run& run, Rank rank);
    /// All of a firing with Taking::intricate.
    [[gnu::flatten]] void fire(Run& run, Rank rank);

    [[nodiscard]] double priority(Run& run, Rank rank);
    [[nodiscard]] static double weight(const Run& run, Rank rank);
    [[nodiscard]] double clocks_due(const Run& run, Rank rank) { return bank_of(run, rank).count_due(); }

    /// The time at which something that falls due happens under a fixed step.
    [[nodiscard]] static Ticks end_of_step(const Run& run, Ticks due) {
        return run.plan->up_to_grid(std::max(due, run.now));
    }

    [[nodiscard]] Ticks next_breakpoint() const { return calendar_.next_breakpoint(); }
    /// The caller has moved the time there, and refreshes afterwards.
    void pass_breakpoint(Run& run);
    /// Where nothing is pending: whether a schedule will ever start something.
    [[nodiscard]] bool will_wake(Run& run);

private:
    /// What formulas may ask about some tokens. It is valid until other tokens are chosen.
    struct Traits {
        const double* waited = nullptr;  ///< by place
        double age = 0;
        double size = 0;
        const double* saved = nullptr;
    };

    struct Variables {
        const Run& run;
        Traits traits;

        double operator()(net::Op op, std::uint32_t index) const {
            if (op < net::Op::waited) return run.variable(op, index);
            if (op == net::Op::shared) return run.shared_term(index);
            if (op == net::Op::waited) return traits.waited[index];
            if (op == net::Op::saved) return traits.saved[index];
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
        Tokens gone = 0;  ///< those that a reset wipes come after the taken
        Tokens put = 0;
        Tokens delivered = 0;  ///< the lost come after these
        std::size_t first_slot = 0;
        std::size_t first_fresh = 0;
        bool routed = false;
    };

    ClockBank& bank_of(const Run& run, Rank rank) { return banks_[run.plan->details[rank].bank]; }
    Token& chosen(Run& run, const LinkPlan& link, const Transfer& transfer, Tokens n) {
        if (link.lineup == none) return run.places[link.place].ring[static_cast<std::uint32_t>(n)];
        return lineups_[link.lineup][slots_[transfer.first_slot + n]];
    }
    Token& fresh(const Transfer& transfer, Tokens n) { return fresh_[transfer.first_fresh + n]; }

    // enabling.cpp
    [[nodiscard]] static Tokens count(const net::Count& count, const Variables& variables) {
        if (count.is_constant()) return count.fixed;
        const std::span<const net::Instruction> code = count.variable.front().code();
        const bool is_a_place = code.size() == 1 && code[0].op == net::Op::tokens && count.variable.size() == 1;
        return is_a_place && count.fixed == 0 ? variables.run.places[code[0].index].tokens
                                              : evaluate_count(count, variables);
    }
    [[nodiscard, gnu::flatten, gnu::noinline]] static Tokens evaluate_count(const net::Count& count,
                                                                            const Variables& variables);
    [[nodiscard]] static bool passes_formula_tests(const Run& run, const Detail& detail);
    [[nodiscard]] Demand demand(Run& run, Rank rank);
    [[nodiscard, gnu::noinline]] bool has_room(Run& run, const Detail& detail);
    [[nodiscard]] Traits traits_of_earliest(Run& run, const Detail& detail);
    [[nodiscard]] static double speed(const Run& run, const Detail& detail);
    [[nodiscard]] double rate(const Run& run, const Detail& detail);
    [[gnu::noinline]] void evaluate_delay(const net::Delay& delay, const Variables& variables);
    [[gnu::noinline]] std::uint32_t save_values(const net::Transition& start, const Variables& variables);
    [[nodiscard]] double only_argument(const Detail& detail, const Variables& variables);

    // clocks.cpp
    void refresh_single(Run& run, Rank rank, Tokens wanted, bool spent);
    void refresh_pooled(Run& run, Rank rank, Tokens wanted, bool spent);
    void refresh_banked(Run& run, Rank rank, Tokens wanted, bool spent);
    [[nodiscard, gnu::noinline]] Tokens spare_at_breakpoint(Run& run, Rank rank);
    void set_running(Run& run, Rank rank, Tokens wanted, Ticks virtual_now);
    [[gnu::noinline]] void settle_robbed(Run& run, const Detail& detail, Tokens wanted, Ticks virtual_now);
    void stop(const Detail& detail, ClockId id, Ticks virtual_now);
    void start(Run& run, Rank rank, Ticks virtual_now);
    [[nodiscard]] Ticks draw(Run& run, Rank rank, ClockId id);
    [[nodiscard]] Ticks draw_varying(Run& run, Rank rank, ClockId id);
    void claim(Run& run, const Detail& detail, ClockId id);
    void discard(const Detail& detail, ClockId id);
    void rob(const Detail& owner, ClockId id, PlaceId place, Slot slot);

    // restarts.cpp
    /// Whether a clock's delay was infinite, and the formula that gave it has changed since. It says so only once.
    [[nodiscard]] bool infinite_delay_has_changed(const Run& run, Rank rank) {
        return !infinite_delay_arguments_[rank].empty() && forget_changed_arguments(run, rank);
    }
    [[gnu::noinline]] void remember_arguments(const Run& run, Rank rank);
    [[nodiscard, gnu::noinline]] bool forget_changed_arguments(const Run& run, Rank rank);
    [[gnu::noinline]] void redraw_infinite_delays(Run& run, Rank rank, Tokens wanted, Ticks virtual_now);
    void find_interruptible(const Plan& plan);
    [[gnu::noinline]] void restart_interrupted(Run& run, Rank fired);
    [[nodiscard]] Tokens degree_in_intermediate_marking(const Run& run, const net::Transition& transition) const;

    // taking.cpp
    void admit(Run& run, PlaceId place, const Token& token);
    void remove(Run& run, Rank rank, const LinkPlan& link, Slot slot, ClockId clock);
    [[nodiscard]] ClockId spend_clock(Run& run, Rank rank);
    void choose(const Detail& detail, const LinkPlan& link, ClockId clock, Tokens wanted);
    void top_up(const Lineup& lineup, std::uint32_t list, std::size_t begin, std::size_t end);
    [[gnu::noinline]] void sort_chosen(std::size_t begin);
    void choose_tokens(Run& run, const Detail& detail, ClockId clock);
    [[nodiscard]] Token& carrier_of_saved_values(Run& run, const Detail& detail);
    [[gnu::noinline]] void hand_on_saved_values(Run& run, const Detail& detail, const Traits& traits);
    [[nodiscard]] Traits traits_of_chosen(Run& run, const Detail& detail);
    [[nodiscard, gnu::flatten, gnu::noinline]] Traits traits(Run& run, const Detail& detail, ClockId clock);

    // firing.cpp
    [[nodiscard]] bool count_outputs(Run& run, const Detail& detail, const Traits& traits);
    void follow(Run& run, const Detail& detail, const net::Route& route);
    void follow_batches(Run& run, const Detail& detail, const net::Route& route);
    void see_off(Run& run, const Detail& detail, std::uint32_t index, Tokens first, Tokens end);
    [[gnu::noinline]] void see_off_wiped_and_lost(Run& run, const Detail& detail);
    void take(Run& run, Rank rank, const LinkPlan& link, const Transfer& transfer, ClockId clock);

    std::vector<Lineup> lineups_;
    std::vector<ClockBank> banks_;
    std::vector<double> total_rates_;  ///< by rank, where the rate varies
    /// By rank: the arguments from which an infinite delay was last drawn, or nothing.
    std::vector<std::vector<double>> infinite_delay_arguments_;
    /// By place: the transitions with clock=intermediate that need tokens there. Empty if the net has none.
    std::vector<std::vector<Rank>> interruptible_;
    Pool<std::vector<double>> saved_values_;  ///< of the holds under way; a token's tag says which are its own
    Roll roll_;
    Calendar calendar_;
    std::vector<double> earlier_values_;  ///< of the schedules, before the last breakpoint
    Ticks breakpoint_ = -1;               ///< the last, and when it took effect
    Ticks breakpoint_seen_ = -1;

    // Room for one firing or draw.
    std::vector<Transfer> transfers_;
    std::vector<Slot> slots_;
    std::vector<Slot> chosen_;
    std::vector<Token> fresh_;
    std::vector<CustomerId> party_;
    std::vector<double> waited_;                            ///< by place
    std::vector<std::pair<PlaceId, Tokens>> intermediate_;  ///< what a firing left in the places that it refilled
    std::vector<double> arguments_;
    net::DelayValues delay_;
    Sampler sampler_;
};

}  // namespace pnsim::simulation
