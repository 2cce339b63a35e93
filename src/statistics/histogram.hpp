// A mergeable histogram with logarithmic bins, from which the percentiles of durations are estimated.

#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "support/archive.hpp"

namespace pnsim::statistics {

/// A histogram of durations in whole ticks. Bin 0 counts the zeros. The other bins split each octave into 2^bits equal
/// parts, so the index of a bin is given by the leading bits of a double.
class Histogram {
public:
    /// The exact number of durations that were at most `ticks`.
    struct Limit {
        double ticks = 0;
        double count = 0;
    };

    /// A position in the distribution. Below it lie all bins before `bin`, and the fraction `share` of that bin.
    struct Cut {
        std::size_t bin = 0;
        double share = 0;
    };

    /// An estimated quantile and its position.
    struct Quantile {
        double value = 0;
        double error = 0;  ///< the error of interpolating within the bin
        Cut cut;
    };

    explicit Histogram(unsigned bits = 0) : shift_(mantissa_bits - bits) {}

    void add_limit(double ticks) { limits_.push_back({ticks, 0}); }
    void add(std::span<const double> durations);
    /// Prefetches the bins that `add` is likely to touch.
    void fetch_bins() const;
    /// Adds the counts of `other`, which must have the same resolution. Limits are not merged.
    void merge(const Histogram& other);
    /// Adds the durations of `other`, which must have the same limits, with a weight of at most 1. The sums are exact.
    /// The counts stay whole, and have no bias if `rounding` is uniform from 0 to 1.
    void add_weighted(Histogram other, double weight, double rounding);
    /// A small copy, with at most four bins to the octave and no point masses.
    [[nodiscard]] Histogram coarsened() const;

    [[nodiscard]] double count() const { return count_; }
    [[nodiscard]] double sum() const { return sum_; }
    [[nodiscard]] double sum_of_squares() const { return sum_of_squares_; }
    [[nodiscard]] double sd() const;
    /// `ticks` must be one of the limits.
    [[nodiscard]] double count_within(double ticks) const;
    [[nodiscard]] double count_below(const Cut& cut) const;
    /// The least duration with at least `share` of all durations at or below it. The histogram must not be empty. If
    /// `sure` is set, the error is the worst case, and does not assume a smooth density.
    [[nodiscard]] Quantile quantile(double share, bool sure = false) const;
    /// The number of durations of at most `ticks`. It is interpolated within a bin that holds no atom.
    [[nodiscard]] double count_up_to(double ticks) const;

    friend void serialize(Archive& archive, Histogram& histogram) {
        auto& [bins, limits, atoms, count, sum, squares, least, greatest, last, shift, skipped] = histogram;
        archive(bins, limits, atoms, count, sum, squares, least, greatest, last, shift, skipped);
    }

private:
    static constexpr unsigned mantissa_bits = 52;

    /// A duration that may have a point mass of probability, as a deterministic delay has.
    struct Atom {
        double ticks = 0;
        std::uint64_t sightings = 0;
    };

    [[nodiscard]] std::int64_t bin_of_one() const;
    [[nodiscard]] std::size_t end_of_bins() const { return bins_.size() + skipped_; }
    [[nodiscard]] std::uint64_t count_in(std::size_t bin) const;
    /// The bin must not be 0, and `bins_` must not be empty.
    [[gnu::cold]] void make_room_for(std::size_t bin);
    [[nodiscard]] double lower_edge(std::size_t bin) const;
    [[nodiscard]] double density(std::size_t bin) const;
    [[nodiscard]] const Atom* only_atom(std::size_t bin) const;
    void look_for_atoms(std::span<const double> durations);
    void record_atom(Atom atom, std::size_t most);

    std::vector<std::uint64_t> bins_;  ///< bin 0, then the bins above the `skipped_` empty ones
    std::vector<Limit> limits_;
    std::vector<Atom> atoms_;
    double count_ = 0;
    double sum_ = 0;
    double sum_of_squares_ = 0;
    double least_ = std::numeric_limits<double>::infinity();
    double greatest_ = 0;
    double last_ = 0;
    unsigned shift_;
    std::uint32_t skipped_ = 0;
};

}  // namespace pnsim::statistics
