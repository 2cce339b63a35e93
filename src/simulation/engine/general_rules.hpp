// The firing rules that the engine's tables cannot express: formulas, claims, memory policies, batches and schedules.
#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "simulation/clocks/clock_bank.hpp"
#include "simulation/engine/schedule_cursors.hpp"
#include "simulation/engine/state.hpp"
#include "simulation/tokens/customer_records.hpp"
#include "simulation/tokens/customer_tracker.hpp"
#include "simulation/tokens/selections.hpp"
#include "simulation/tokens/token_queue.hpp"

namespace pnsim::simulation {

/// The slower but complete part of the engine. It holds the clock banks, token queues and customers of one run, and
/// each call must be given the State of that run. Its functions are in several files. engine/enabling.cpp says how many
/// clocks a transition should have, and clocks/clocks.cpp starts and stops them. clocks/restarts.cpp restarts clocks of
/// transitions that stay enabled. tokens/taking.cpp chooses the tokens that a firing takes, and engine/firing.cpp moves
/// them. Where customers have records, tokens/carrying.cpp passes those on and assigns to them, tokens/counting.cpp
/// counts them, and clocks/preemption.cpp keeps each clock with its customer.
class GeneralRules {
public:
    using Run = State<Ticks>;

    explicit GeneralRules(const EngineTables& tables);

    /// Call `reset` after that of the State, and `rebase` before that of the State.
    void reset(Run& run, RunSeed seed);
    void rebase(double stamp);
    /// Does its part of Engine::reseed, after the State has done its own. It is in clocks/redraw.cpp.
    void reseed(Run& run, RunSeed seed);
    /// Stores tokens that no firing has put, such as the initial ones. The caller has changed the marking.
    void create_tokens(Run& run, PlaceId place, Tokens count);

    /// Brings the clocks of a transition up to date with the marking. `just_fired` says that one of them has ended.
    /// This and the next two functions have all their callees inlined, because the calls doubled their cost.
    [[gnu::flatten]] void refresh(Run& run, TransitionSlot slot, bool just_fired);
    /// For FiringMethod::prepared: ends the clock, and puts the input tokens where the Moves expect them.
    [[gnu::flatten]] void prepare_inputs(Run& run, TransitionSlot slot);
    /// After the Moves: gives the output tokens their customers, and passes them on into token queues.
    [[gnu::flatten]] void finish_outputs(Run& run, TransitionSlot slot);
    /// Makes a whole firing, for FiringMethod::general_rules.
    void fire(Run& run, TransitionSlot slot) {
        run.tables->transition_info[slot].moves_one_customer ? move_one_customer(run, slot) : fire_in_full(run, slot);
    }

    [[nodiscard]] double priority(Run& run, TransitionSlot slot);
    [[nodiscard]] double weight(Run& run, TransitionSlot slot);
    [[nodiscard]] double clocks_due(const Run& run, TransitionSlot slot) { return bank_of(run, slot).count_due(); }

    /// The time at which something that falls due happens under a fixed step.
    [[nodiscard]] static Ticks end_of_step(const Run& run, Ticks due) {
        return run.tables->up_to_grid(std::max(due, run.now));
    }

    [[nodiscard]] Ticks next_breakpoint() const { return schedule_cursors_.next_breakpoint(); }
    /// Sets the schedules to their next values. The caller has moved the time there, and refreshes the clocks
    /// afterwards.
    void pass_breakpoint(Run& run);
    /// Whether a later breakpoint will let some transition fire, given that no clock will run out before.
    [[nodiscard]] bool schedule_will_enable(Run& run);

private:
    /// The values of `waited`, `age`, `size` and saved values for some tokens. They are valid until others are chosen.
    struct TokenAttributes {
        const double* waited = nullptr;  ///< Indexed by place.
        double age = 0;
        double size = 0;
        const double* saved = nullptr;
        const double* values = nullptr;  ///< The attributes that the model declares.
        const double* drawn = nullptr;   ///< The output weights that have been drawn for this firing.
    };

    [[nodiscard, gnu::noinline]] static double time_of(const Run& run) {
        return run.tables->timebase.time(run.origin + run.now);
    }

    /// Supplies the values of a formula's variables.
    struct Variables {
        const Run& run;
        TokenAttributes attributes;

        double operator()(net::Op op, std::uint32_t index) const {
            if (op < net::Op::waited) return run.variable(op, index);
            if (op == net::Op::attribute) return attributes.values[index];
            if (op == net::Op::now) return time_of(run);
            if (op == net::Op::shared) return run.shared_term(index);
            if (op == net::Op::waited) return attributes.waited[index];
            if (op == net::Op::saved) return attributes.saved[index];
            if (op == net::Op::draw) return attributes.drawn[index];
            return op == net::Op::age ? attributes.age : attributes.size;
        }
    };

    /// How many clocks a transition should have in the current state.
    struct Demand {
        Tokens clocks = 0;
        bool lacks_room = false;  ///< Only a full place disables it.
    };

    /// What one firing does to one place.
    struct Transfer {
        Tokens pre = 0;                   ///< The number of tokens that the input arcs take.
        Tokens removed = 0;               ///< Those, followed by the ones that a reset arc removes.
        Tokens post = 0;                  ///< The number of tokens that the output arcs put.
        Tokens delivered = 0;             ///< How many of those fit. The rest are lost.
        std::size_t first_handle = 0;     ///< Where its chosen tokens begin in `handles_`.
        std::size_t first_new_token = 0;  ///< Where its output tokens begin in `new_tokens_`.
        bool routed = false;              ///< A route gives customers to its output tokens.
    };

    ClockBank& bank_of(const Run& run, TransitionSlot slot) { return banks_[run.tables->transition_info[slot].bank]; }
    Token& chosen(Run& run, const EffectInfo& effect, const Transfer& transfer, Tokens n) {
        if (effect.token_queue == none) return run.places[effect.place].fifo[static_cast<std::uint32_t>(n)];
        return token_queues_[effect.token_queue][handles_[transfer.first_handle + n]];
    }
    Token& new_token(const Transfer& transfer, Tokens n) { return new_tokens_[transfer.first_new_token + n]; }

    // enabling.cpp
    struct RunDomain;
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
    [[nodiscard, gnu::noinline]] static Tokens scheduled_capacity(const Run& run, const net::ArcEffect& effect);
    [[nodiscard, gnu::noinline]] const double* draw_weights(Run& run, TransitionSlot slot,
                                                            const TokenAttributes& attributes);
    [[nodiscard]] TokenAttributes attributes_of_earliest(Run& run, const TransitionInfo& info);
    [[gnu::noinline]] void set_paces(Run& run, TransitionSlot slot, Ticks virtual_now);
    [[nodiscard]] static double speed(const Run& run, const TransitionInfo& info);
    [[nodiscard]] double rate(const Run& run, const TransitionInfo& info);
    [[gnu::noinline]] void evaluate_delay(const net::Delay& delay, const Variables& variables);
    [[gnu::noinline]] std::uint32_t save_values(const net::Transition& start, const Variables& variables);
    [[nodiscard]] double only_argument(const TransitionInfo& info, const Variables& variables);
    [[nodiscard]] bool delay_may_be_zero(const Run& run, const TransitionInfo& info);

    // clocks.cpp
    void refresh_single(Run& run, TransitionSlot slot, Tokens wanted, bool just_fired);
    void refresh_aggregated(Run& run, TransitionSlot slot, Tokens wanted, bool just_fired);
    void refresh_general(Run& run, TransitionSlot slot, Tokens wanted, bool just_fired);
    [[nodiscard, gnu::noinline]] Tokens clocks_spared_at_breakpoint(Run& run, TransitionSlot slot);
    void set_running(Run& run, TransitionSlot slot, Tokens wanted, Ticks virtual_now);
    [[gnu::noinline]] void settle_lost_claims(Run& run, const TransitionInfo& info, Tokens wanted, Ticks virtual_now);
    void stop(Run& run, const TransitionInfo& info, ClockId id, Ticks virtual_now);
    void start(Run& run, TransitionSlot slot, Ticks virtual_now);
    [[nodiscard]] Ticks draw(Run& run, TransitionSlot slot, ClockId id);
    [[nodiscard]] Ticks draw_varying(Run& run, TransitionSlot slot, ClockId id);
    void claim(Run& run, const TransitionInfo& info, ClockId id);
    void discard(const TransitionInfo& info, ClockId id);
    void lose_claim(Run& run, const TransitionInfo& owner, ClockId id, PlaceId place, TokenHandle handle);

    // Most functions for customers with records are kept out of line. Several callers have all their callees inlined,
    // and doing that with all of these took g++ many minutes.

    // preemption.cpp
    [[gnu::noinline]] void preempt(Run& run, TransitionSlot slot, Tokens wanted, Ticks virtual_now);
    [[gnu::noinline]] void serve_first(Run& run, TransitionSlot slot, Ticks virtual_now);
    [[gnu::noinline]] void displace(Run& run, const TransitionInfo& info, ClockId id, Ticks virtual_now);
    [[nodiscard, gnu::noinline]] ClockId last_in_service(const TransitionInfo& info, bool by_remaining,
                                                         Ticks virtual_now);
    [[nodiscard]] static TokenHandle subject_of(const TransitionInfo& info, const Clock& clock);

    // carrying.cpp
    [[gnu::noinline]] void create_customers(Run& run, PlaceId place, Tokens count, bool are_initial);
    void give_record(Run& run, const TransitionInfo& info, Token& token);
    [[gnu::flatten, gnu::noinline]] void assign(Run& run, const TransitionInfo& info, RecordId first);
    [[gnu::noinline]] void assign_to_those_put_back(Run& run, const TransitionInfo& info);
    [[gnu::noinline]] void regroup_records(Run& run, const TransitionInfo& info, const net::Route& route);
    [[gnu::noinline]] void pass_records_apart(Run& run, const TransitionInfo& info, const net::Route& route);
    void admit_customers(Run& run, PlaceId place, const Token& token);
    [[gnu::noinline]] void readmit(Run& run, const EffectInfo& effect, TokenHandle handle);
    void finish_carrying(Run& run);

    // fast/one_customer.cpp
    [[gnu::flatten, gnu::noinline]] void move_one_customer(Run& run, TransitionSlot slot);
    [[nodiscard]] Token take_one_customer(Run& run, TransitionSlot slot, ClockId clock);
    [[nodiscard, gnu::noinline]] const Sampler* known_sampler(Run& run, TransitionSlot slot,
                                                              const Variables& variables);

    // counting.cpp
    [[nodiscard, gnu::noinline]] Variables variables_of(const Run& run, const Token& token, RecordId record,
                                                        PlaceId place);
    [[nodiscard, gnu::noinline]] static double number_from(const net::Formula& formula, const Variables& variables);
    [[gnu::noinline]] void count_leaving(Run& run, TransitionSlot slot);
    void count_wait(Run& run, const EffectInfo& effect, const Token& token);
    [[gnu::noinline]] void probe_firing(Run& run, TransitionSlot slot);
    [[gnu::noinline]] void probe_duration(Run& run, SeriesId series, double duration, const Variables& variables,
                                          double born);
    std::uint32_t count_into_place(Run& run, PlaceId place, const Token& token);
    void count_out_of_place(Run& run, PlaceId place, const Token& token);
    void count_selected(const std::vector<PlaceId>& counters, Tokens change);
    [[gnu::flatten, gnu::noinline]] void count_passages(Run& run, const TransitionInfo* by, const Token& token,
                                                        PlaceId place);
    [[gnu::noinline]] void count_change_of_class(Run& run, RecordId first, FlowId flow);
    [[gnu::flatten, gnu::noinline]] void count_clock(Run& run, const TransitionInfo& info, ClockId id, bool is_new);
    [[gnu::noinline]] static void uncount_clock(Run& run, const TransitionInfo& info, Clock& clock);
    [[gnu::noinline]] void log(Run& run, CustomerEvent::Kind kind, std::uint32_t index, const TransitionInfo* by,
                               RecordId record);
    [[nodiscard]] const TransitionOfCustomers& of_customers(const Run& run, const TransitionInfo& info) const {
        return customers_->transitions[static_cast<std::size_t>(&info - run.tables->transition_info.data())];
    }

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
    void remove_customer(Run& run, TransitionSlot slot, const EffectInfo& effect, TokenHandle handle, ClockId clock);
    void end_claim(Run& run, std::pair<TransitionSlot, ClockId> firing, PlaceId place, std::uint32_t list,
                   ClockId claimant, TokenHandle handle);
    void remove(Run& run, TransitionSlot slot, const EffectInfo& effect, TokenHandle handle, ClockId clock);
    [[nodiscard]] ClockId end_fired_clock(Run& run, TransitionSlot slot);
    [[nodiscard, gnu::noinline]] ClockId pick_from_line(Run& run, TransitionSlot slot);
    void choose(const TransitionInfo& info, const EffectInfo& effect, ClockId clock, Tokens wanted);
    void fill_from_list(const TokenQueue& token_queue, std::uint32_t list, std::size_t begin, std::size_t end);
    [[gnu::noinline]] void fill_by_keys(const TokenQueue& token_queue, std::uint32_t list, std::size_t begin,
                                        std::size_t end);
    [[gnu::noinline]] void sort_chosen(std::size_t begin);
    void choose_tokens(Run& run, const TransitionInfo& info, ClockId clock);
    [[nodiscard]] Token& carrier_of_saved_values(Run& run, const TransitionInfo& info);
    [[gnu::noinline]] void pass_on_saved_values(Run& run, const TransitionInfo& info,
                                                const TokenAttributes& attributes);
    [[nodiscard]] TokenAttributes attributes_of_chosen(Run& run, const TransitionInfo& info);
    [[nodiscard, gnu::flatten, gnu::noinline]] TokenAttributes attributes_of_clock(Run& run, const TransitionInfo& info,
                                                                                   ClockId clock);

    // firing.cpp
    [[gnu::flatten]] void fire_in_full(Run& run, TransitionSlot slot);
    [[nodiscard]] bool count_outputs(Run& run, const TransitionInfo& info, const TokenAttributes& attributes);
    void follow(Run& run, const TransitionInfo& info, const net::Route& route);
    void follow_batches(Run& run, const TransitionInfo& info, const net::Route& route);
    void deal_batch(Run& run, const TransitionInfo& info, const net::Route& route);
    void depart(Run& run, const TransitionInfo& info, std::uint32_t index, Tokens first, Tokens end);
    [[gnu::noinline]] void depart_reset_and_lost(Run& run, const TransitionInfo& info);
    void take(Run& run, TransitionSlot slot, const EffectInfo& effect, const Transfer& transfer, ClockId clock);

    std::vector<TokenQueue> token_queues_;
    std::vector<ClockBank> banks_;
    std::vector<double> total_rates_;  ///< By slot: the total rate of aggregated clocks whose rate varies.
    /// By slot: the arguments from which an infinite delay was last drawn, or nothing.
    std::vector<std::vector<double>> infinite_delay_arguments_;
    /// By place: the transitions with clock=intermediate that need tokens there. Empty if the net has none.
    std::vector<std::vector<TransitionSlot>> interruptible_;
    /// The saved values of the holds under way, indexed by the tags of their tokens.
    Pool<std::vector<double>> saved_values_;
    CustomerTracker customer_tracker_;
    const CustomerTables* customers_;  ///< It is null unless the customers have records.
    CustomerRecords records_;
    std::vector<Selections> selections_;  ///< By place.
    std::vector<Random> assignment_streams_;
    /// By slot, and then by the small code of the attributes that decide the delay: an index into `samplers_`.
    std::vector<std::vector<std::uint32_t>> known_samplers_;
    std::vector<Sampler> samplers_;
    /// By bank, for TransitionInfo::picks_as_without_log: its clocks, as a FifoBuffer would hold their tokens.
    std::unordered_map<std::uint32_t, std::deque<ClockId>> lines_;
    ScheduleCursors schedule_cursors_;
    std::vector<double> earlier_values_;  ///< The values of the schedules before the last breakpoint.
    Ticks breakpoint_ = -1;               ///< The time of the last breakpoint.
    Ticks breakpoint_applied_at_ = -1;    ///< When it took effect, which under a fixed step may be later.

    // Scratch space for one firing or one draw.
    std::vector<Transfer> transfers_;
    std::vector<TokenHandle> handles_;
    std::vector<TokenHandle> chosen_;
    std::vector<Token> new_tokens_;
    std::vector<CustomerId> batch_;
    std::vector<std::uint32_t> batch_sizes_;  ///< How many of those each token has, if the route keeps them apart.
    TokenAttributes taken_;
    const TransitionInfo* firing_ = nullptr;
    ClockId firing_clock_ = none;
    std::vector<TokenHandle> in_order_;
    std::vector<RecordId> record_of_;  ///< By CustomerId. It is `none` outside the function that fills it in.
    std::vector<RecordId> released_;   ///< The batches that have left. They are read until the firing ends.
    /// By place: the change of a count of customers. It waits until the firing ends, since assignments read the old
    /// one.
    std::vector<Tokens> pending_changes_;
    std::vector<PlaceId> changed_counters_;
    std::vector<double> waited_;  ///< Indexed by place.
    /// The intermediate marking of the places that a firing refilled.
    std::vector<std::pair<PlaceId, Tokens>> intermediate_;
    std::vector<double> arguments_;
    std::vector<double> drawn_weights_;
    net::DelayValues delay_;
    Sampler sampler_;
};

}  // namespace pnsim::simulation
