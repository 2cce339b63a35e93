// Shortcuts of GeneralRules for the commonest work with records: a firing that moves one customer, and a delay that
// only a class or a step decides. They change no firing and no figure.
#include "simulation/engine/general_rules.hpp"

namespace pnsim::simulation {

/// Does what `fire_in_full` does, for a transition with constant arcs that takes, moves or creates one customer in a
/// flow without batches, and whose other places only count their tokens.
void GeneralRules::move_one_customer(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const TransitionOfCustomers& own = customers_->transitions[slot];
    const EffectInfo* output = own.output == none ? nullptr : &info.effects[own.output];
    const ClockId clock = end_fired_clock(run, slot);
    Token token;
    if (info.subject == none) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a transition that takes nobody has an output.
        token = customer_tracker_.arrive(run, output->flow, &info);
        give_record(run, info, token);
    } else {
        token = take_one_customer(run, slot, clock);
    }
    if (clock != none) discard(info, clock);
    const bool is_lost = output != nullptr && run.places[output->place].tokens >= output->capacity;
    if (output != nullptr && info.subject != none) {
        assign(run, info, token.record);
        if (own.assigns_class) count_change_of_class(run, token.record, output->flow);
        token.since = run.stamp;
    }
    if (output == nullptr || is_lost) {
        const EffectInfo& last = is_lost ? *output : info.effects[info.subject];
        customer_tracker_.leave(run, token, last.flow, info,
                                is_lost ? CustomerTracker::Fate::lost : CustomerTracker::Fate::served);
        count_passages(run, &info, token, last.place);
        records_.release_batch(token.record);
    }
    for (const EffectInfo& effect : info.effects) {
        if (is_lost && &effect == output) {
            ++run.counted.transitions[run.tables->id_of(slot)].lost;
            continue;
        }
        const auto amount = static_cast<double>(effect.change);
        run.change<true>({&run.places[effect.place], effect.change, amount}, run.stamp);
        (effect.change > 0 ? run.counted.places[effect.place].added : run.counted.removed[effect.outlet]) +=
            std::abs(amount);
    }
    if (output != nullptr && !is_lost) admit_customers(run, output->place, token);
    finish_carrying(run);
}

Token GeneralRules::take_one_customer(Run& run, TransitionSlot slot, ClockId clock) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const EffectInfo& input = info.effects[info.subject];
    TokenQueue& queue = token_queues_[input.token_queue];
    if (!customers_->transitions[slot].probes.empty()) {
        choose_tokens(run, info, clock);
        probe_firing(run, slot);
    }
    const TokenHandle handle = clock == none ? queue.first(input.visible) : subject_of(info, banks_[info.bank][clock]);
    const Token token = queue[handle];
    count_out_of_place(run, input.place, token);
    count_wait(run, input, token);
    run.record(input.wait, run.stamp - token.since, token.born);
    remove(run, slot, input, handle, clock);
    return token;
}

/// Returns the sampler that an earlier customer with the same attributes had, or makes it. It is null if there may be
/// too many different ones, or if the delay is infinite.
const Sampler* GeneralRules::known_sampler(Run& run, TransitionSlot slot, const Variables& variables) {
    const std::vector<std::uint32_t>& deciding = customers_->transitions[slot].deciding_delay;
    const std::uint32_t code = deciding.empty() ? none : small_code_of(deciding, variables.attributes.values);
    if (code == none) return nullptr;
    std::vector<std::uint32_t>& known = known_samplers_[slot];
    if (code >= known.size() || known[code] == none) [[unlikely]] {
        evaluate_delay(run.tables->transition_info[slot].transition->delay, variables);
        if (delay_.is_never()) return nullptr;
        if (code >= known.size()) known.resize(code + 1, none);
        known[code] = static_cast<std::uint32_t>(samplers_.size());
        samplers_.emplace_back(delay_);
    }
    return &samplers_[known[code]];
}

}  // namespace pnsim::simulation
