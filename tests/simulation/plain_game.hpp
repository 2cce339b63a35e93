// A slow reference simulator, with which the tests compare the engine.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "support/plain_rules.hpp"

namespace pnsim::test {

/// The token game of a deterministic PlainNet, as the manual states it and as slowly as need be: every token and every
/// clock is an object, everything is looked at after every firing, and time moves a tenth at a time.
class PlainGame {
public:
    explicit PlainGame(PlainNet net);

    /// The next firing that the trace shows; nothing if the net is dead, or goes on starting holds for ever.
    std::optional<int> step();

    [[nodiscard]] int tenths() const { return now_; }
    [[nodiscard]] Marking marking() const;
    [[nodiscard]] int running_clocks(int transition) const;
    [[nodiscard]] bool ran_away() const { return ran_away_; }

    // Times are in tenths of a unit.
    std::vector<double> token_areas;
    std::vector<double> clock_areas;
    std::vector<std::vector<int>> waits;  ///< by place

private:
    struct Token {
        int id = 0;
        int since = 0;
    };
    struct Clock {
        int serial = 0;
        int delay = 0;
        int left = 0;
        int waited = 0;  ///< of a hold, when it started
        bool running = true;
        bool claim_lost = false;
        std::vector<int> claims;
        Marking started_in;  ///< of a hold, whose output weights are read there
    };

    template <class Can>
    [[nodiscard]] std::optional<int> most_urgent(const Can& can) const;
    [[nodiscard]] std::vector<Token> in_order(int place) const;
    [[nodiscard]] std::vector<Token> unclaimed(int transition, int place) const;
    [[nodiscard]] std::vector<Token> chosen(int transition, const PlainArc& arc, const Clock& clock) const;
    [[nodiscard]] int waited(int transition, const Clock& clock) const;
    [[nodiscard]] int delay_of(int transition, const Clock& clock) const;
    void claim(int transition, Clock& clock);
    void fire(int transition, const Clock& clock, bool takes, bool puts);
    void remove(int place, const Token& token);
    /// `surviving` has for each transition the most clocks that may run on.
    void refresh(const std::vector<int>& surviving);
    void refresh(int transition, int surviving);
    void redraw_infinite(int transition);
    bool pass_a_tenth();

    PlainNet net_;
    std::vector<std::deque<Token>> places_;    ///< oldest first
    std::vector<std::vector<Clock>> clocks_;   ///< in the order in which they were last started
    std::vector<std::deque<Clock>> finished_;  ///< holds that wait to end, oldest first
    int now_ = 0;
    int serial_ = 0;
    bool ran_away_ = false;
};

}  // namespace pnsim::test
