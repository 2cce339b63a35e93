// The rules that the step's tables cannot express: formulas, claims, kept clocks, batches and schedules.
// enabling.cpp says how many clocks a transition wants, clocks.cpp starts and stops them, taking.cpp finds the tokens,
// firing.cpp moves those that the tables cannot, and restarts.cpp starts clocks anew although they could run on.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "simulation/clocks/clock_bank.hpp"
#include "simulation/engine/schedule_cursors.hpp"
#include "simulation/engine/state.hpp"
#include "simulation/tokens/customer_tracker.hpp"
#include "simulation/tokens/token_queue.hpp"

namespace pnsim::simulation {

/// Its state belongs to the State that it is given in each call.
class GeneralRules {
public:
    using Run = State<Ticks>;

    explicit GeneralRules(const EngineTables& tables);

    /// After the State's own reset, and before its rebase.
    void reset(Run& run, RunSeed seed);
    void rebase(double stamp);
    /// Gives identities to tokens that no firing has put. The caller has changed the marking.
    void bring(Run& run, PlaceId place, Tokens count);

    // What the step calls is flattened: these rules are many small steps, and calls between them doubled their cost.
    [[gnu::flatten]] void refresh(Run& run, TransitionSlot slot, bool spent);
    /// Before the changes and moves of a firing with Taking::staged.
    [[gnu::flatten]] void stage(Run& run, TransitionSlot slot);
    /// After those of one that `enqueues`.
    [[gnu::flatten]] void enqueue(Run& run, TransitionSlot slot);
    /// All of a firing with Taking::intricate.
    [[gnu::flatten]] void fire(Run& run, TransitionSlot slot);

    [[nodiscard]] double priority(Run& run, TransitionSlot slot);
    [[nodiscard]] static double weight(const Run& run, TransitionSlot slot);
    [[nodiscard]] double clocks_due(const Run& run, TransitionSlot slot) { return bank_of(run, slot).count_due(); }

    /// The time at which something that falls due happens under a fixed step.
    [[nodiscard]] static Ticks end_of_step(const Run& run, Ticks due) {
        return run.tables->up_to_grid(std::max(due, run.now));
    }

    [[nodiscard]] Ticks next_breakpoint() const { return schedule_cursors_.next_breakpoint(); }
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
        Tokens pre = 0;
        Tokens gone = 0;  ///< those that a reset wipes come after the taken
        Tokens post = 0;
        Tokens delivered = 0;  ///< the lost come after these
        std::size_t first_handle = 0;
        std::size_t first_fresh = 0;
        bool routed = false;
    };

    ClockBank& bank_of(const Run& run, TransitionSlot slot) { return banks_[run.tables->transition_info[slot].bank]; }
    Token& chosen(Run& run, const EffectInfo& effect, const Transfer& transfer, Tokens n) {
        if (effect.token_queue == none) return run.places[effect.place].fifo[static_cast<std::uint32_t>(n)];
        return token_queues_[effect.token_queue][handles_[transfer.first_handle + n]];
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
    [[nodiscard]] static bool passes_formula_tests(const Run& run, const TransitionInfo& info);
    [[nodiscard]] Demand demand(Run& run, TransitionSlot slot);
    [[nodiscard, gnu::noinline]] bool has_room(Run& run, const TransitionInfo& info);
    [[nodiscard]] Traits traits_of_earliest(Run& run, const TransitionInfo& info);
    [[nodiscard]] static double speed(const Run& run, const TransitionInfo& info);
    [[nodiscard]] double rate(const Run& run, const TransitionInfo& info);
    [[gnu::noinline]] void evaluate_delay(const net::Delay& delay, const Variables& variables);
    [[gnu::noinline]] std::uint32_t save_values(const net::Transition& start, const Variables& variables);
    [[nodiscard]] double only_argument(const TransitionInfo& info, const Variables& variables);

    // clocks.cpp
    void refresh_single(Run& run, TransitionSlot slot, Tokens wanted, bool spent);
    void refresh_aggregated(Run& run, TransitionSlot slot, Tokens wanted, bool spent);
    void refresh_general(Run& run, TransitionSlot slot, Tokens wanted, bool spent);
    [[nodiscard, gnu::noinline]] Tokens spare_at_breakpoint(Run& run, TransitionSlot slot);
    void set_running(Run& run, TransitionSlot slot, Tokens wanted, Ticks virtual_now);
    [[gnu::noinline]] void settle_lost_claims(Run& run, const TransitionInfo& info, Tokens wanted, Ticks virtual_now);
    void stop(const TransitionInfo& info, ClockId id, Ticks virtual_now);
    void start(Run& run, TransitionSlot slot, Ticks virtual_now);
    [[nodiscard]] Ticks draw(Run& run, TransitionSlot slot, ClockId id);
    [[nodiscard]] Ticks draw_varying(Run& run, TransitionSlot slot, ClockId id);
    void claim(Run& run, const TransitionInfo& info, ClockId id);
    void discard(const TransitionInfo& info, ClockId id);
    void lose_claim(const TransitionInfo& owner, ClockId id, PlaceId place, TokenHandle handle);

    // restarts.cpp
    /// Whether a clock's delay was infinite, and the formula that gave it has changed since. It says so only once.
    [[nodiscard]] bool infinite_delay_has_changed(const Run& run, TransitionSlot slot) {
        return !infinite_delay_arguments_[slot].empty() && forget_changed_arguments(run, slot);
    }
    [[gnu::noinline]] void remember_arguments(const Run& run, TransitionSlot slot);
    [[nodiscard, gnu::noinline]] bool forget_changed_arguments(const Run& run, TransitionSlot slot);
    [[gnu::noinline]] void redraw_infinite_delays(Run& run, TransitionSlot slot, Tokens wanted, Ticks virtual_now);
    void find_interruptible(const EngineTables& tables);
    [[gnu::noinline]] void restart_interrupted(Run& run, TransitionSlot fired);
    [[nodiscard]] Tokens degree_in_intermediate_marking(const Run& run, const net::Transition& transition) const;

    // taking.cpp
    void admit(Run& run, PlaceId place, const Token& token);
    void remove(Run& run, TransitionSlot slot, const EffectInfo& effect, TokenHandle handle, ClockId clock);
    [[nodiscard]] ClockId spend_clock(Run& run, TransitionSlot slot);
    void choose(const TransitionInfo& info, const EffectInfo& effect, ClockId clock, Tokens wanted);
    void top_up(const TokenQueue& token_queue, std::uint32_t list, std::size_t begin, std::size_t end);
    [[gnu::noinline]] void sort_chosen(std::size_t begin);
    void choose_tokens(Run& run, const TransitionInfo& info, ClockId clock);
    [[nodiscard]] Token& carrier_of_saved_values(Run& run, const TransitionInfo& info);
    [[gnu::noinline]] void hand_on_saved_values(Run& run, const TransitionInfo& info, const Traits& traits);
    [[nodiscard]] Traits traits_of_chosen(Run& run, const TransitionInfo& info);
    [[nodiscard, gnu::flatten, gnu::noinline]] Traits traits(Run& run, const TransitionInfo& info, ClockId clock);

    // firing.cpp
    [[nodiscard]] bool count_outputs(Run& run, const TransitionInfo& info, const Traits& traits);
    void follow(Run& run, const TransitionInfo& info, const net::Route& route);
    void follow_batches(Run& run, const TransitionInfo& info, const net::Route& route);
    void depart(Run& run, const TransitionInfo& info, std::uint32_t index, Tokens first, Tokens end);
    [[gnu::noinline]] void depart_reset_and_lost(Run& run, const TransitionInfo& info);
    void take(Run& run, TransitionSlot slot, const EffectInfo& effect, const Transfer& transfer, ClockId clock);

    std::vector<TokenQueue> token_queues_;
    std::vector<ClockBank> banks_;
    std::vector<double> total_rates_;  ///< by rank, where the rate varies
    /// By rank: the arguments from which an infinite delay was last drawn, or nothing.
    std::vector<std::vector<double>> infinite_delay_arguments_;
    /// By place: the transitions with clock=intermediate that need tokens there. Empty if the net has none.
    std::vector<std::vector<TransitionSlot>> interruptible_;
    Pool<std::vector<double>> saved_values_;  ///< of the holds under way; a token's tag says which are its own
    CustomerTracker customer_tracker_;
    ScheduleCursors schedule_cursors_;
    std::vector<double> earlier_values_;  ///< of the schedules, before the last breakpoint
    Ticks breakpoint_ = -1;               ///< the last, and when it took effect
    Ticks breakpoint_seen_ = -1;

    // Room for one firing or draw.
    std::vector<Transfer> transfers_;
    std::vector<TokenHandle> handles_;
    std::vector<TokenHandle> chosen_;
    std::vector<Token> fresh_;
    std::vector<CustomerId> batch_;
    std::vector<double> waited_;                            ///< by place
    std::vector<std::pair<PlaceId, Tokens>> intermediate_;  ///< what a firing left in the places that it refilled
    std::vector<double> arguments_;
    net::DelayValues delay_;
    Sampler sampler_;
};

}  // namespace pnsim::simulation
