// Directs a sweep: finds the points that remain to be done, dispatches them, and assembles the results.
#include "pnsim/experiment/sweep.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "experiment/parallel/dispatch.hpp"
#include "experiment/sweep/differences.hpp"
#include "experiment/sweep/fit.hpp"
#include "experiment/sweep/selection.hpp"
#include "pnsim/experiment/ranks.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using Clock = std::chrono::steady_clock;
using Slots = std::vector<std::optional<SweepPoint>>;

constexpr std::size_t max_notes_of_a_kind = 5;

void note_invalid_points(SweepResults& found) {
    std::size_t count = 0;
    for (const SweepPoint& point : found.points) {
        if (point.is_invalid() && ++count <= max_notes_of_a_kind)
            found.notes.emplace_back(point.results.notes.front().diagnostic().after("The model is invalid "));
    }
    if (count > max_notes_of_a_kind)
        found.notes.push_back("`as_json()` has the faults of the " + std::to_string(count - max_notes_of_a_kind) +
                              " other invalid points.");
}

/// Copies a few of the points' notes to the sweep. A note that not all points have names the first that has it.
void gather_notes(SweepResults& found) {
    constexpr std::size_t most = max_notes_of_a_kind;
    std::map<std::string_view, std::size_t> counts;
    std::vector<std::string> undecided;
    // What might mislead about a point that was dropped, after a short run, bears on nothing.
    const auto matters = [&](const SweepPoint& point) {
        if (!found.objective || !found.chosen) return !point.is_invalid() && point.standing != Standing::infeasible;
        return point.standing == Standing::best || point.standing == Standing::tied;
    };
    for (const SweepPoint& point : found.points) {
        if (!matters(point)) continue;
        for (const std::string& note : point.results.notes) ++counts[note];
        if (point.goal == GoalVerdict::undecided) undecided.push_back(found.label(point));
    }
    for (std::size_t u = 0; u < std::min(most, undecided.size()); ++u) {
        found.notes.push_back("Whether " + printable(undecided[u]) + " meets the goal stays undecided.");
    }
    if (undecided.size() > most)
        found.notes.push_back("So it does at " + std::to_string(undecided.size() - most) + " more.");
    const auto valid_points = static_cast<std::size_t>(std::ranges::count_if(found.points, matters));
    const std::size_t different = counts.size();
    for (const SweepPoint& point : found.points) {
        if (!matters(point)) continue;
        for (const Note& note : point.results.notes) {
            const auto entry = different - counts.size() < most ? counts.find(note) : counts.end();
            if (entry == counts.end()) continue;
            const std::string where = "First with " + printable(found.label(point)) + ": ";
            found.notes.push_back(entry->second == valid_points ? note : Note(note.diagnostic().after(where)));
            counts.erase(entry);
        }
    }
    if (!counts.empty()) found.notes.emplace_back("`as_json()` has each point's other notes.");
}

// The state of one sweep while it runs.
class Sweeper {
public:
    Sweeper(const Net& net, const SweepOptions& options)
        : options_(options), points_(net, options), evaluator_(options, points_), slots_(points_.size()) {
        const std::optional<Objective> objective = experiment::objective_of(options);
        if (!options.fit.empty() && !options.goals.empty()) {
            throw Error(SourcePosition::in("`SweepOptions::fit`"),
                        "it needs every point, but `SweepOptions::goals` stops early", "Give one of them");
        }
        if (!options.fit.empty()) regression_.emplace(points_);
        const experiment::Evaluator::Setup first = first_setup();
        frame_ = {.factors = points_.factors(),
                  .notes = options.plan.notes,
                  .plan = options.plan.name,
                  .generators = options.plan.generators,
                  .row_factors = points_.searches_rows() ? options.plan.factors.size() : 0,
                  .provenance = first.provenance,
                  .objective = objective};
        for (std::size_t p = 0; p < points_.size() && points_.searches_rows(); p = points_.end_of_search(p))
            ++frame_.rows;
        if (objective) frame_.focus.push_back({objective->measure});
        for (const std::string& measure : options.shown) frame_.focus.push_back({measure});
        for (const experiment::Goal& goal : first.goals) frame_.focus.push_back(goal.focus());
        if (regression_) frame_.focus.push_back({options.fit});
        if (objective) selection_.emplace(frame_, first.trial.options, options.exact);
    }

    SweepResults run() {
        Ranks* const ranks = options_.run.ranks;
        if (ranks != nullptr) {
            Provenance all = frame_.provenance;
            all.options += std::to_string(points_.size()) + last_model();
            experiment::require_agreement(*ranks, all);
        }
        adopt_earlier();
        for (bool goes_on = true; goes_on;) {
            goes_on = do_all(jobs()) && selection_ && !jobs().empty();
            // Only rank 0 has the results, so it tells the others whether there is another stage.
            if (ranks != nullptr && selection_) goes_on = !ranks->exchange(goes_on ? "more" : "").front().empty();
        }
        if (ranks != nullptr && ranks->rank() != 0) return frame_;

        const bool is_complete = jobs().empty();
        SweepResults found = assembled(std::move(slots_), is_complete);
        // A fault at every point lies in the model or the options, and not in the values.
        if (is_complete && found.first_valid() == nullptr)
            throw Error(found.points.front().results.notes.front().diagnostic());
        if (found.first_valid() == nullptr) found.points.clear();
        note_invalid_points(found);
        if (selection_) experiment::note_choice(found);
        gather_notes(found);
        if (regression_) add_fit(found);
        return found;
    }

private:
    /// Returns whether no job was interrupted.
    bool do_all(const std::vector<experiment::Job>& all) {
        const auto take = [&](std::size_t index, SweepPoint point) {
            firings_ += point.results.firings;
            const bool ends_its_search = point.goal == GoalVerdict::met;
            left_ -= ends_its_search ? points_.end_of_job(index) - index : 1;
            point.results.notes = options_.spelling(std::move(point.results.notes));
            slots_[index] = std::move(point);
            announce(index);
        };
        for (const experiment::Job& job : all) left_ += job.end - job.begin;
        dispatch(all, evaluator_, options_, {take, [&] { tick(); }});
        return left_ == 0;
    }

    /// The verdict on each point of a sweep with an objective.
    [[nodiscard]] std::vector<experiment::Selection::Verdict> verdicts_on(const Slots& slots) const {
        std::vector<experiment::Selection::Verdict> all;
        for (std::size_t begin = 0; begin < slots.size(); begin = all.size()) {
            const auto search =
                selection_->judge(std::span(slots).subspan(begin, points_.end_of_search(begin) - begin));
            all.insert(all.end(), search.begin(), search.end());
        }
        return all;
    }

    /// The setup of the first valid point. If no point is valid, this throws the Error of the first.
    [[nodiscard]] experiment::Evaluator::Setup first_setup() const {
        for (std::size_t p = 0; p < points_.size(); ++p) {
            try {
                return evaluator_.set_up(p);
            } catch (const Error&) {
                continue;  // The error is reported when this point is evaluated.
            }
        }
        return evaluator_.set_up(0);
    }

    [[nodiscard]] std::string last_model() const {
        try {
            return evaluator_.set_up(points_.size() - 1).provenance.model;
        } catch (const Error&) {
            return "invalid";
        }
    }

    /// Reports a finished point. Invalid points are held back until there is a valid one, so that a sweep that fails
    /// everywhere writes nothing to any file.
    void announce(std::size_t index) {
        unannounced_.push_back(index);
        has_a_valid_point_ = has_a_valid_point_ || !slots_[index]->is_invalid();
        if (!has_a_valid_point_) return;
        for (const std::size_t p : std::exchange(unannounced_, {})) {
            const SweepPoint& point = *slots_[p];
            const bool is_known = point.is_invalid() && earlier_faults_.contains(point.results.notes.front());
            if (options_.finished && !is_known) options_.finished(frame_.factors, point);
        }
        has_news_ = true;
    }

    /// Takes over the points of an earlier sweep. Invalid ones are tried again, since their cause may have been fixed.
    void adopt_earlier() {
        if (options_.earlier.empty()) return;
        std::multimap<std::vector<std::string>, std::size_t> indices;
        for (std::size_t p = 0; p < points_.size(); ++p) indices.emplace(points_.values(p), p);
        const auto throw_error = [&](const std::string& cause) {
            throw Error(options_.earlier_source, cause,
                        "Repeat the command that made it, or remove the file to start anew");
        };
        for (const SweepPoint& point : options_.earlier) {
            if (point.is_invalid()) {
                earlier_faults_.insert(point.results.notes.begin(), point.results.notes.end());
                continue;
            }
            has_a_valid_point_ = true;
            const auto [first, last] = indices.equal_range(point.values);
            if (first == last) throw_error("it has a point, at " + listed(point.values) + ", that this sweep has not");
            const Provenance& then = point.results.provenance;
            const Provenance now = evaluator_.set_up(first->second).provenance;
            if (then.model != now.model) {
                throw_error("it came from another model (" + printable(then.model) + ", not " + now.model + ")");
            }
            if (then.options != now.options) {
                throw_error("it came from other options (" + printable(then.options) + "), not these (" +
                            printable(now.options) + ")");
            }
            for (auto twin = first; twin != last; ++twin) slots_[twin->second] = point;
        }
        const auto older = std::ranges::find_if(
            options_.earlier, [](const SweepPoint& point) { return point.results.provenance.version != version(); });
        if (older != options_.earlier.end()) {
            frame_.notes.push_back("Some points were made by pnsim " + printable(older->results.provenance.version) +
                                   ".");
        }
    }

    [[nodiscard]] std::vector<experiment::Job> jobs() const {
        std::vector<experiment::Job> all;
        if (selection_) {
            const auto verdicts = verdicts_on(slots_);
            for (std::size_t p = 0; p < verdicts.size(); ++p) {
                if (verdicts[p].next_stage) all.push_back({p, p + 1, *verdicts[p].next_stage});
            }
            return all;
        }
        for (std::size_t begin = 0; begin < slots_.size(); begin = points_.end_of_job(begin)) {
            const std::size_t end = points_.end_of_job(begin);
            std::size_t p = begin;
            while (p < end && slots_[p] && slots_[p]->goal != GoalVerdict::met) ++p;
            if (p < end && !slots_[p]) all.push_back({p, end});
        }
        return all;
    }

    void tick() {
        constexpr std::chrono::milliseconds pause(100);
        constexpr int pauses_per_interim = 50;
        const Clock::time_point now = Clock::now();
        if (options_.run.progress && now >= next_progress_) {
            options_.run.progress(
                {"sweeping", firings_, 1 - static_cast<double>(left_) / static_cast<double>(slots_.size())});
            next_progress_ = now + pause;
        }
        if (!options_.interim || !has_news_ || now < next_interim_ || left_ == 0) return;
        SweepResults so_far = assembled(Slots(slots_), false);
        options_.interim(so_far);
        has_news_ = false;
        next_interim_ = Clock::now() + std::max<Clock::duration>(pause, pauses_per_interim * (Clock::now() - now));
    }

    /// No point is the best while others have yet to be run.
    void add_standings(Slots& slots, bool is_complete) const {
        const auto verdicts = verdicts_on(slots);
        for (std::size_t p = 0; p < slots.size(); ++p) {
            const Standing standing = verdicts[p].standing;
            if (slots[p]) slots[p]->standing = standing == Standing::best && !is_complete ? Standing::tied : standing;
        }
    }

    /// Builds the results. Each search contributes its points up to the first that is missing or meets the goal.
    [[nodiscard]] SweepResults assembled(Slots&& slots, bool is_complete) const {
        SweepResults found = frame_;
        found.partial = found.unfinished = !is_complete;
        std::vector<std::optional<std::size_t>> positions(slots.size());
        if (selection_) add_standings(slots, is_complete);
        for (std::size_t begin = 0; begin < slots.size(); begin = points_.end_of_job(begin)) {
            for (std::size_t p = begin; p < points_.end_of_job(begin) && slots[p]; ++p) {
                positions[p] = found.points.size();
                SweepPoint& point = found.points.emplace_back(std::move(*slots[p]));
                if (points_.row(p) != nullptr) point.signs = points_.row(p)->signs;
                found.partial = found.partial || point.results.partial;
                if (!point.is_chosen()) continue;
                if (!found.chosen) found.chosen = positions[p];
                break;
            }
        }
        for (std::size_t p = 0; p < baselines_.size(); ++p) {
            if (!positions[p] || !baselines_[p]) continue;
            SweepPoint& point = found.points[*positions[p]];
            point.baseline = positions[*baselines_[p]];
            if (!point.baseline || point.baseline == positions[p]) continue;
            point.differences = experiment::differences(point.results, found.points[*point.baseline].results);
        }
        return found;
    }

    void add_fit(SweepResults& found) const {
        if (!found.partial) found.fit = regression_->fit(options_.fit, found.points);
        if (!found.fit) {
            found.notes.push_back("There is no fit, because " + quote(options_.fit) + " is not known at every point.");
        } else if (regression_->lacks_products()) {
            found.notes.emplace_back(
                "The fit has no products: the points are too few for them, or the factors too many.");
        }
    }

    const SweepOptions& options_;
    experiment::Points points_;
    std::vector<std::optional<std::size_t>> baselines_ = points_.baselines();
    experiment::Evaluator evaluator_;
    std::optional<experiment::Regression> regression_;
    std::optional<experiment::Selection> selection_;
    SweepResults frame_;  ///< the results without the points
    Slots slots_;
    std::size_t left_ = 0;
    std::uint64_t firings_ = 0;
    std::vector<std::size_t> unannounced_;
    std::set<std::string> earlier_faults_;
    bool has_a_valid_point_ = false;
    bool has_news_ = false;
    Clock::time_point next_progress_;
    Clock::time_point next_interim_;
};

}  // namespace

SweepResults sweep(const Net& net, const SweepOptions& options) { return Sweeper(net, options).run(); }

Trial trial_of(const Net& net, const SweepOptions& options, const SweepPoint& point) {
    const experiment::Points points(net, options);
    for (std::size_t p = 0; p < points.size(); ++p) {
        if (points.values(p) == point.values) return experiment::Evaluator(options, points).set_up(p).trial;
    }
    throw Error({}, "the sweep has no point at " + listed(point.values));
}

}  // namespace pnsim
