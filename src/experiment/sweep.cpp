#include "pnsim/experiment/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>

#include "experiment/crew.hpp"
#include "experiment/fit.hpp"
#include "experiment/goal.hpp"
#include "model/words.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/flatten.hpp"

namespace pnsim {
namespace {

/// A close call is run again this often at most, each time three times as precisely.
constexpr int most_refinements = 4;

class Sweeper {
public:
    Sweeper(const Net& net, const SweepOptions& options) : net_(net), options_(options), crew_(options.run) {
        const SourcePosition position = SourcePosition::in("--vary");
        if (options.factors.empty()) throw Error({}, "nothing is varied", "Name something, as in --vary agents=10..16");
        for (const Factor& factor : options.factors) {
            if (factor.values.empty()) throw Error(position, quote(factor.name) + " has no values", "Give it some");
            if (std::ranges::count(found_.factors, factor.name) > 0) {
                throw Error(position, quote(factor.name) + " is varied twice", "List all its values in one option");
            }
            found_.factors.push_back(factor.name);
        }
        if (!options.fit.empty() && !options.goals.empty()) {
            throw Error(SourcePosition::in("--fit"), "it needs every point, but --first stops early",
                        "Give one of them");
        }
        points_.resize(experiment::points_of(options.factors));
    }

    SweepResults run() {
        std::optional<experiment::Regression> regression;
        if (!options_.fit.empty()) regression.emplace(options_.factors);
        options_.goals.empty() ? visit_all() : search();
        for (std::optional<SweepPoint>& point : points_) {
            if (point) found_.points.push_back(std::move(*point));
        }
        found_.partial = crew_.is_interrupted() || std::ranges::any_of(found_.points, [](const SweepPoint& point) {
                             return point.results.partial;
                         });
        gather_notes();
        if (regression && !found_.partial) found_.fit = regression->fit(options_.fit, found_.points);
        if (regression && !found_.fit) {
            found_.notes.push_back("There is no fit, because " + quote(options_.fit) + " is not known at every point.");
        }
        return std::move(found_);
    }

private:
    /// Many points keep the threads busier than the rounds of one do. Chains may be too large to have several at once.
    void visit_all() {
        const unsigned threads = options_.run.threads > 0 ? options_.run.threads : std::thread::hardware_concurrency();
        if (options_.exact || points_.size() < std::size_t{4} * threads) {
            for (std::size_t p = 0; p < points_.size(); ++p) visit(p, options_.run.threads);
        } else {
            crew_.for_each(points_.size(), [&](std::size_t p) { visit(p, 1); });
        }
    }

    void search() {
        for (std::size_t p = 0; p < points_.size() && !found_.chosen; ++p) {
            visit(p, options_.run.threads);
            if (!points_[p]) return;
            if (points_[p]->goal == GoalVerdict::met) found_.chosen = p;
            if (points_[p]->goal != GoalVerdict::undecided) continue;
            found_.notes.push_back("Whether " + found_.label(*points_[p]) + " meets the goal stays undecided.");
        }
    }

    void visit(std::size_t index, unsigned threads) {
        if (crew_.is_interrupted()) return;
        SweepPoint point;
        const std::vector<std::size_t> levels = experiment::levels_at(options_.factors, index);
        for (std::size_t f = 0; f < levels.size(); ++f) point.values.push_back(options_.factors[f].values[levels[f]]);
        try {
            evaluate(point, threads);
        } catch (const Error& error) {
            const std::string_view message = error.what();
            throw Error({}, "with " + printable(found_.label(point)) + ": " +
                                std::string(message.substr(0, message.size() - (message.ends_with('.') ? 1 : 0))));
        }
        if (crew_.is_interrupted()) return;
        firings_ += point.results.firings;
        points_[index] = std::move(point);
        const double share = static_cast<double>(++done_) / static_cast<double>(points_.size());
        if (options_.run.progress && std::this_thread::get_id() == caller_) {
            options_.run.progress({"sweeping", firings_, share});
        }
    }

    void evaluate(SweepPoint& point, unsigned threads) const {
        Net net = net_;
        for (std::size_t f = 0; f < point.values.size(); ++f) {
            set(net, found_.factors[f], point.values[f], SourcePosition::in("--vary"));
        }
        if (!is_flat(net)) net = flatten(net);
        RunOptions run = options_.run;
        if (options_.prepare) options_.prepare(net, run);
        run.threads = threads;
        run.stop = options_.run.stop;
        run.progress = nullptr;
        run.trace = nullptr;
        run.departure = nullptr;
        if (!options_.fit.empty()) experiment::require_measure(net, options_.fit, SourcePosition::in("--fit"));
        std::vector<experiment::Goal> goals;
        for (const std::string& goal : options_.goals) goals.emplace_back(goal, net);
        for (int refinement = 0; refinement <= most_refinements; ++refinement) {
            point.results = options_.exact ? solved(net, run) : pnsim::run(net, run);
            if (goals.empty()) return;
            point.goal = point.results.partial ? GoalVerdict::undecided : GoalVerdict::met;
            if (point.results.partial) return;
            for (const experiment::Goal& goal : goals) point.goal = std::max(*point.goal, goal.verdict(point.results));
            const bool at_its_limit = options_.exact || point.results.exact || run.replications ||
                                      point.results.outcome == Outcome::imprecise;
            if (point.goal != GoalVerdict::undecided || at_its_limit) return;
            run.precision /= 3;
        }
    }

    static Results solved(const Net& net, const RunOptions& run) {
        if (run.stop_after || run.firings || run.step > 0 || run.warmup > 0) {
            throw Error(SourcePosition::in("--exact"),
                        "a Markov chain knows nothing of --stop-after, --firings, --step or --warmup",
                        "Leave them out, or simulate");
        }
        return solve(net, {run.until, run.stop_when, {.threads = run.threads, .stop = run.stop}});
    }

    /// Each point keeps its own. Here a few stand once, with the first point that has them unless all do.
    void gather_notes() {
        constexpr std::size_t most = 5;
        std::map<std::string_view, std::size_t> counts;
        for (const SweepPoint& point : found_.points) {
            for (const std::string& note : point.results.notes) ++counts[note];
        }
        const std::size_t different = counts.size();
        for (const SweepPoint& point : found_.points) {
            for (const std::string& note : point.results.notes) {
                const auto entry = different - counts.size() < most ? counts.find(note) : counts.end();
                if (entry == counts.end()) continue;
                found_.notes.push_back(entry->second == found_.points.size()
                                           ? note
                                           : "First with " + printable(found_.label(point)) + ": " + note);
                counts.erase(entry);
            }
        }
        if (!counts.empty()) found_.notes.emplace_back("--json has each point's other notes.");
    }

    const Net& net_;
    const SweepOptions& options_;
    experiment::Crew crew_;
    std::thread::id caller_ = std::this_thread::get_id();
    std::vector<std::optional<SweepPoint>> points_;
    std::atomic<std::size_t> done_ = 0;
    std::atomic<std::uint64_t> firings_ = 0;
    SweepResults found_;
};

}  // namespace

SweepResults sweep(const Net& net, const SweepOptions& options) { return Sweeper(net, options).run(); }

}  // namespace pnsim
