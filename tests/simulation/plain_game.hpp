// A slow reference simulator, with which the tests compare the engine.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "simulation/plain_customers.hpp"
#include "support/plain_rules.hpp"

namespace pnsim::test {

/// The token game of a deterministic PlainNet, as the manual states it and as slowly as need be: every token and every
/// clock is an object, everything is looked at after every firing, and all arithmetic is on whole numbers.
class PlainGame {
public:
    explicit PlainGame(PlainNet net);

    /// The next firing that the trace shows. There is none if the net is dead or the game gave up.
    std::optional<int> step();

    [[nodiscard]] static double in_units(PlainTime time) { return static_cast<double>(time) / (10 * tenth); }
    [[nodiscard]] double time() const { return in_units(now_); }
    [[nodiscard]] const Marking& marking() const { return variables_.tokens; }
    [[nodiscard]] int running_clocks(int transition) const;
    /// Whether the net went on without a firing that shows, or came to where the manual leaves the next one open.
    [[nodiscard]] bool gave_up() const { return gave_up_; }
    /// Whether a clock has run at a speed that is no power of 2, so that the engine has had to round a time.
    [[nodiscard]] bool is_rounded() const { return is_rounded_; }

    std::vector<double> token_areas;
    std::vector<double> clock_areas;
    double customer_area = 0;
    std::vector<std::vector<double>> waits;  ///< by place
    /// These two are by place, and then by the index of the class.
    std::vector<std::array<double, 3>> class_areas;
    std::vector<std::array<std::vector<double>, 3>> class_waits;
    int preemptions = 0;
    PlainCustomers customers;

private:
    /// A tenth of a unit of time, which can be halved six times and divided by 3 three times.
    static constexpr PlainTime tenth = PlainTime{64} * 27;

    struct Token {
        int id = 0;
        PlainTime since = 0;
        Batch batch;
        Members members;
        int key = 0;
    };
    /// What a firing knows of the tokens that it takes, as they were before it took them.
    struct Intake {
        Variables variables;
        PlainTime waited = 0;
        std::vector<Batch> batches;  ///< one for each token from the flow
        std::vector<Members> members;
    };
    struct Clock {
        int serial = 0;
        PlainTime started = 0;  ///< last
        PlainTime work = 0;     ///< the delay times `full_speed`
        PlainTime left = 0;     ///< of the work
        bool running = true;
        bool claim_lost = false;
        std::vector<int> claims;
        Intake held;  ///< by a hold
    };

    [[nodiscard]] std::optional<PlainTime> next_breakpoint() const;
    [[nodiscard]] std::optional<Batch> next_to_join(int transition) const;
    [[nodiscard]] bool can_go_at_once(int transition) const;
    template <class Can>
    [[nodiscard]] std::optional<int> most_urgent(const Can& can) const;
    [[nodiscard]] std::vector<const Token*> in_order(int place) const;
    [[nodiscard]] std::vector<const Token*> unclaimed(int transition, int place) const;
    [[nodiscard]] std::vector<Token> chosen(int transition, const PlainArc& arc, const Clock& clock) const;
    [[nodiscard]] Intake intake_of(int transition, const Clock& clock) const;
    [[nodiscard]] PlainTime work_of(int transition, const Clock& clock) const;
    [[nodiscard]] bool ends_at_breakpoint(const Clock& clock) const;
    [[nodiscard]] int spared_clocks(int transition) const;
    [[nodiscard]] bool sees(int transition, const Token& token) const;
    [[nodiscard]] int degree_of_seen(int transition) const;
    [[nodiscard]] int speed_of_clock(int transition, const Clock& clock) const;
    [[nodiscard]] PlainTime remaining(int transition, const Token& token) const;
    [[nodiscard]] Members members_of(int transition, const Intake& intake, const Batch& batch, std::size_t index) const;
    void assign(int transition, Members& members) const;
    void relabel(int transition, int place, int id);
    void lose_claims(int transition, int id);
    void stop(int transition, std::vector<Clock>::iterator clock);
    void preempt(int transition, int wanted);
    void count_tokens();
    void claim(int transition, Clock& clock);
    void fire(int transition, const Clock& clock, bool takes, bool puts);
    void put(int transition, const Intake& intake, const Marking& after);
    void record_departures(int exit);
    void remove(int place, const Token& token);
    /// `surviving` has for each transition the most clocks that may run on.
    void refresh(const std::vector<int>& surviving);
    void refresh(int transition, int surviving);
    void redraw_infinite(int transition);
    bool pass_time();

    PlainNet net_;
    std::vector<std::deque<Token>> places_;    ///< oldest first
    std::vector<std::vector<Clock>> clocks_;   ///< in the order in which they were last started
    std::vector<std::deque<Clock>> finished_;  ///< holds that wait to end, oldest first
    PlainTime now_ = 0;
    Variables variables_;
    struct {
        PlainTime time = -1;
        int value_before = 0;
    } last_breakpoint_;
    int serial_ = 0;
    bool gave_up_ = false;
    bool is_rounded_ = false;
};

}  // namespace pnsim::test
