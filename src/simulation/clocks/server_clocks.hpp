// The clocks of a transition whose services cannot be interrupted.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "simulation/clocks/clock_queue.hpp"
#include "simulation/engine/tournament.hpp"
#include "simulation/tokens/fifo_buffer.hpp"

namespace pnsim::simulation {

/// The running clocks of one transition with Timing::non_preemptible, each with the token that it holds.
///
/// A few servers each get a leaf of a tournament tree, which has no branch to mispredict. But the tree does not know
/// which of two clocks started first, so it serves only delays that do not tie. All others are in a ClockQueue.
template <class Time>
class ServerClocks {
public:
    explicit ServerClocks(const TransitionInfo& info) {
        if (sizeof(Time) > sizeof(Ticks64) || info.servers > max_in_tree || info.has_atoms()) return;
        tokens_.resize(static_cast<std::size_t>(info.servers));
        tree_ = Tournament<Time>(tokens_.size(), idle);
    }

    [[nodiscard]] bool empty() const { return has_tree() ? busy_ == 0 : queue_.empty(); }
    [[nodiscard]] Time due() const { return has_tree() ? tree_.top() >> server_bits : queue_.due(); }

    void push(Time due, const Token& token) {
        if (!has_tree()) return static_cast<void>(queue_.push(due, token));
        const auto server = static_cast<std::size_t>(std::countr_zero(~busy_));
        busy_ |= std::uint64_t{1} << server;
        tokens_[server] = token;
        tree_.bring_forward(server, due << server_bits | static_cast<Time>(server));
    }

    /// Ends the first clock, and returns its token.
    Token pop() {
        if (!has_tree()) {
            const Token token = queue_.front();
            queue_.pop();
            return token;
        }
        const auto server = static_cast<std::size_t>(tree_.top() & (max_in_tree - 1));
        busy_ &= ~(std::uint64_t{1} << server);
        tree_.set(server, idle);
        return tokens_[server];
    }

    /// Returns how many clocks are due at the same time as the first.
    [[nodiscard]] std::uint32_t count_due() {
        if (!has_tree()) return queue_.count_due();
        const auto is_due = [&](Time key) { return key >> server_bits == due(); };
        return static_cast<std::uint32_t>(std::ranges::count_if(tree_.leaves(), is_due));
    }

    /// Makes every time earlier by that much, when the origin moves.
    void shift(Time earlier) {
        const auto rebase = [&](Token& token) { token.rebase(to_double(earlier)); };
        if (!has_tree()) return queue_.shift(earlier, rebase);
        std::ranges::for_each(tokens_, rebase);
        for (Time& key : tree_.nodes()) {
            if (key != idle) key -= earlier << server_bits;
        }
    }

    void clear() {
        if (!has_tree()) return queue_.clear();
        busy_ = 0;
        std::ranges::fill(tree_.nodes(), idle);
    }

    /// Prefetches the first clocks, which for a few servers are all of them.
    void fetch_first_clocks() const {
        if (!has_tree()) return queue_.fetch_first_clocks();
        fetch(tree_.nodes().data());
        fetch(tokens_.data(), 2);
    }

private:
    /// A key has the time in its high bits, and the server in these low bits.
    static constexpr unsigned server_bits = 6;
    static constexpr Tokens max_in_tree = Tokens{1} << server_bits;
    static constexpr Time idle = Time{1} << 62U;

    [[nodiscard]] bool has_tree() const { return sizeof(Time) == sizeof(Ticks64) && tree_.width() > 0; }

    Tournament<Time> tree_;
    std::uint64_t busy_ = 0;  ///< It has a bit for each server.
    std::vector<Token> tokens_;
    ClockQueue<Time, Token> queue_;
};

}  // namespace pnsim::simulation
