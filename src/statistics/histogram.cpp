// Counts durations into bins, detects point masses, and interpolates quantiles.

#include "statistics/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "simulation/fast/fetch.hpp"

namespace pnsim::statistics {
namespace {

/// This many first durations are stored individually, so that a small sample has exact percentiles.
constexpr std::size_t noted_singly = 16;
constexpr std::size_t max_atoms = 48;
constexpr std::ptrdiff_t few_atoms = 8;
constexpr std::size_t compared_per_block = 2;

}  // namespace

std::int64_t Histogram::bin_of_one() const { return std::bit_cast<std::int64_t>(1.0) >> shift_; }

double Histogram::lower_edge(std::size_t bin) const {
    return std::bit_cast<double>((static_cast<std::int64_t>(bin) - 1 + bin_of_one()) << shift_);
}

/// Nearly all durations fall into the highest bins, or are zero.
void Histogram::fetch_bins() const {
    const std::span highest = std::span(bins_).last(std::min<std::size_t>(bins_.size(), 48));
    simulation::fetch(bins_.data());
    simulation::fetch(highest.data(), highest.size());
}

std::uint64_t Histogram::count_in(std::size_t bin) const {
    if (bin == 0) return bins_.front();
    return bin > skipped_ && bin < end_of_bins() ? bins_[bin - skipped_] : 0;
}

void Histogram::make_room_for(std::size_t bin) {
    const std::size_t margin = std::size_t{2} << (mantissa_bits - shift_);  // two octaves
    const auto fewer_skipped = static_cast<std::uint32_t>(bin - std::min(bin, 2 * margin + 1));
    const bool holds_only_zeros = bins_.size() == 2 && bins_[1] == 0;
    if (holds_only_zeros) skipped_ = fewer_skipped;
    const std::size_t added_below = bin <= skipped_ ? skipped_ - fewer_skipped : 0;
    const std::size_t size = std::max(end_of_bins(), bin + 1) - skipped_ + added_below;
    if (size > bins_.capacity()) bins_.reserve(size + margin);
    bins_.resize(size - added_below);
    bins_.insert(bins_.begin() + 1, added_below, 0);
    skipped_ -= static_cast<std::uint32_t>(added_below);
}

void Histogram::add(std::span<const double> durations) {
    look_for_atoms(durations);
    if (bins_.empty()) bins_.resize(2);  // so that a zero passes the test below
    const unsigned shift = shift_;
    double sum = 0;
    double squares = 0;
    double least = least_;
    double greatest = greatest_;
    std::int64_t lowest = bin_of_one() + skipped_;
    std::uint64_t* bins = bins_.data();
    std::size_t held = bins_.size() - 1;
#pragma GCC unroll 4
    for (const double duration : durations) {
        const std::int64_t top = std::bit_cast<std::int64_t>(duration) >> shift;
        const std::int64_t unless_zero = -static_cast<std::int64_t>(top != 0);
        std::int64_t above_lowest = (top - lowest) & unless_zero;
        if (static_cast<std::size_t>(above_lowest) >= held) [[unlikely]] {
            make_room_for(static_cast<std::size_t>(top - bin_of_one() + 1));
            lowest = bin_of_one() + skipped_;
            bins = bins_.data();
            held = bins_.size() - 1;
            above_lowest = top - lowest;
        }
        ++bins[above_lowest - unless_zero];
        sum += duration;
        squares += duration * duration;
        least = std::min(duration, least);
        greatest = std::max(duration, greatest);
    }
    count_ += static_cast<double>(durations.size());
    sum_ += sum;
    sum_of_squares_ += squares;
    least_ = least;
    greatest_ = greatest;
    for (Limit& limit : limits_) {
        limit.count +=
            static_cast<double>(std::ranges::count_if(durations, [&](double d) { return d <= limit.ticks; }));
    }
}

/// Ticks are so fine that two equal durations in a row indicate a point mass.
void Histogram::look_for_atoms(std::span<const double> durations) {
    const std::size_t singly = count_ < noted_singly ? noted_singly - static_cast<std::size_t>(count_) : 0;
    for (std::size_t i = 0; i < std::min(durations.size(), std::max(singly, compared_per_block)); ++i) {
        if (i < singly || durations[i] == last_) record_atom({durations[i], i < singly ? 1U : 2U}, max_atoms);
        last_ = durations[i];
    }
}

void Histogram::record_atom(Atom atom, std::size_t most) {
    if (atom.ticks == 0) return;
    if (const auto known = std::ranges::find(atoms_, atom.ticks, &Atom::ticks); known != atoms_.end()) {
        known->sightings += atom.sightings;
    } else if (atoms_.size() < most) {
        atoms_.push_back(atom);
    }
}

void Histogram::add_weighted(Histogram other, double weight, double rounding) {
    if (other.count_ == 0) return;
    double count = 0;
    for (std::uint64_t& bin : other.bins_) {
        rounding += weight * static_cast<double>(bin);
        bin = static_cast<std::uint64_t>(rounding);
        rounding -= static_cast<double>(bin);
        count += static_cast<double>(bin);
    }
    for (std::size_t i = 0; i < limits_.size(); ++i) limits_[i].count += other.limits_[i].count / other.count_ * count;
    other.count_ = count;
    sum_ += weight * std::exchange(other.sum_, 0);
    sum_of_squares_ += weight * std::exchange(other.sum_of_squares_, 0);
    merge(other);
}

void Histogram::merge(const Histogram& other) {
    shift_ = other.shift_;
    if (other.count_ == 0) return;
    if (bins_.empty()) bins_.resize(2);
    bins_[0] += other.bins_[0];
    std::size_t first = 1;
    std::size_t end = other.bins_.size();
    while (first < end && other.bins_[first] == 0) ++first;
    while (first < end && other.bins_[end - 1] == 0) --end;
    if (first < end) {
        const std::size_t highest = other.skipped_ + end - 1;
        const std::size_t lowest = other.skipped_ + first;
        if (highest <= skipped_ || highest >= end_of_bins()) make_room_for(highest);
        // This count tells `make_room_for` that the bins are in use, and must stay where they are.
        bins_[highest - skipped_] += other.bins_[--end];
        if (lowest <= skipped_) make_room_for(lowest);
        std::uint64_t* own = &bins_[lowest - skipped_];
        std::transform(other.bins_.data() + first, other.bins_.data() + end, own, own, std::plus{});
    }
    for (const Atom& atom : other.atoms_) {
        if (atom.sightings > 1 || other.count_ <= noted_singly) record_atom(atom, 4 * max_atoms);
    }
    count_ += other.count_;
    sum_ += other.sum_;
    sum_of_squares_ += other.sum_of_squares_;
    least_ = std::min(least_, other.least_);
    greatest_ = std::max(greatest_, other.greatest_);
}

Histogram Histogram::coarsened() const {
    constexpr unsigned coarse_bits = 2;
    Histogram coarse(std::min(coarse_bits, mantissa_bits - shift_));
    coarse.limits_ = limits_;
    if (bins_.empty()) return coarse;
    const unsigned merged = coarse.shift_ - shift_;
    coarse.skipped_ = skipped_ >> merged;
    coarse.bins_.reserve((bins_.size() >> merged) + 3);
    coarse.bins_.push_back(bins_.front());
    for (std::size_t begin = 1, end = 0; begin < bins_.size(); begin = end) {
        end = std::min(bins_.size(), ((coarse.skipped_ + coarse.bins_.size()) << merged) - skipped_ + 1);
        coarse.bins_.push_back(std::accumulate(bins_.data() + begin, bins_.data() + end, std::uint64_t{0}));
    }
    coarse.count_ = count_;
    coarse.sum_ = sum_;
    coarse.sum_of_squares_ = sum_of_squares_;
    coarse.least_ = least_;
    coarse.greatest_ = greatest_;
    return coarse;
}

double Histogram::sd() const {
    if (count_ < 2 || least_ == greatest_) return 0;
    return std::sqrt(std::max(0.0, sum_of_squares_ - sum_ * sum_ / count_) / (count_ - 1));
}

double Histogram::count_within(double ticks) const { return std::ranges::find(limits_, ticks, &Limit::ticks)->count; }

double Histogram::count_below(const Cut& cut) const {
    if (cut.bin >= end_of_bins()) return count_;
    if (cut.bin == 0) return cut.share * static_cast<double>(bins_.front());
    const auto first = static_cast<std::ptrdiff_t>(cut.bin > skipped_ ? cut.bin - skipped_ : 1);
    // Most cuts are high percentiles, so it is quicker to count the durations above them.
    const std::uint64_t above = std::accumulate(bins_.begin() + first, bins_.end(), std::uint64_t{0});
    return count_ - static_cast<double>(above) + cut.share * static_cast<double>(count_in(cut.bin));
}

double Histogram::count_up_to(double ticks) const {
    if (ticks >= greatest_) return count_;
    if (ticks < least_) return 0;
    if (ticks < 1) return count_below({1, 0});
    const auto bin = static_cast<std::size_t>((std::bit_cast<std::int64_t>(ticks) >> shift_) - bin_of_one() + 1);
    if (const Atom* atom = only_atom(bin)) return count_below({bin, atom->ticks <= ticks ? 1.0 : 0.0});
    const double low = std::max(lower_edge(bin), least_);
    return count_below({bin, (ticks - low) / (std::min(lower_edge(bin + 1), greatest_) - low)});
}

double Histogram::density(std::size_t bin) const {
    if (bin == 0) return 0;
    return static_cast<double>(count_in(bin)) / (lower_edge(bin + 1) - lower_edge(bin));
}

const Histogram::Atom* Histogram::only_atom(std::size_t bin) const {
    const Atom* found = nullptr;
    for (const Atom& atom : atoms_) {
        const bool inside = atom.ticks >= lower_edge(bin) && atom.ticks < lower_edge(bin + 1);
        if (!inside || (atom.sightings == 1 && count_in(bin) > 1)) continue;
        if (found != nullptr) return nullptr;
        found = &atom;
    }
    return found;
}

Histogram::Quantile Histogram::quantile(double share, bool sure) const {
    // The small factor keeps rounding from making 0.9 * 10 more than 9.
    const double wanted = std::clamp(share * (1 - 1e-15), 1e-300, 1.0) * count_;
    std::size_t bin = wanted <= static_cast<double>(bins_.front()) ? 0 : end_of_bins() - 1;
    double below = bin == 0 ? 0 : count_ - static_cast<double>(count_in(bin));
    while (below >= wanted) below -= static_cast<double>(count_in(--bin));
    const double rest = wanted - below;
    const auto held = static_cast<double>(count_in(bin));
    const Cut cut{bin, std::min(1.0, rest / held)};
    if (bin == 0) return {.cut = cut};
    const double low = std::max(lower_edge(bin), least_);
    const double high = std::min(lower_edge(bin + 1), greatest_);
    const double left = density(bin - 1);
    const double right = density(bin + 1);
    if (const Atom* atom = only_atom(bin)) {
        // The rest of the bin is assumed to have the density of the neighbouring bin on the same side of the atom.
        const double before = atom->sightings >= count_in(bin) && held <= noted_singly ? 0 : left * (atom->ticks - low);
        const double after =
            atom->sightings >= count_in(bin) && held <= noted_singly ? 0 : right * (high - atom->ticks);
        if (before + after < held / 2 && (!sure || before + after == 0)) {
            if (rest < before) return {low + rest / left, (atom->ticks - low) / 2, cut};
            if (rest > held - after) return {high - (held - rest) / right, (high - atom->ticks) / 2, cut};
            return {atom->ticks, 0, cut};
        }
    }
    // Interpolation is good where the density runs on smoothly from both neighbours, and may be off by the whole bin
    // where it does not.
    const double own = density(bin);
    const double roughness = (std::abs(left + right - 2 * own) / 2 + std::abs(right - left) / 16) / own;
    const bool on_a_lattice = std::ranges::count_if(atoms_, [](const Atom& a) { return a.sightings > 1; }) > few_atoms;
    const double value = std::lerp(low, high, cut.share);
    const double worst = std::max(value - low, high - value);
    return {value, on_a_lattice || sure ? worst : std::min(worst, (high - low) * roughness), cut};
}

}  // namespace pnsim::statistics
