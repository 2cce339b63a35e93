#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "support/archive.hpp"

namespace pnsim::statistics {

/// Durations in whole ticks. Bin 0 counts the zeros; the others split each octave into 2^bits equal parts, so that a
/// bin's index is the top of a double's bits.
class Histogram {
public:
    /// How many durations were at most `ticks`, exactly.
    struct Limit {
        double ticks = 0;
        double count = 0;
    };

    /// A position in the distribution: the bins below `bin`, and that share of it.
    struct Cut {
        std::size_t bin = 0;
        double share = 0;
    };

    struct Quantile {
        double value = 0;
        double error = 0;  ///< from not knowing how the durations lie within the bin
        Cut cut;
    };

    explicit Histogram(unsigned bits = 0) : shift_(mantissa_bits - bits) {}

    void add_limit(double ticks) { limits_.push_back({ticks, 0}); }
    void add(std::span<const double> durations);
    /// Brings into the cache those that `add` will touch.
    void fetch_bins() const;
    /// Both must have the same bits. Limits are not merged.
    void merge(const Histogram& other);

    [[nodiscard]] double count() const { return count_; }
    [[nodiscard]] double sum() const { return sum_; }
    [[nodiscard]] double sd() const;
    /// `ticks` must be one of the limits.
    [[nodiscard]] double count_within(double ticks) const;
    [[nodiscard]] double count_below(const Cut& cut) const;
    /// The least duration with at least that share at or below it. It must not be empty. If `sure`, the error assumes
    /// no smoothness.
    [[nodiscard]] Quantile quantile(double share, bool sure = false) const;
    /// How many were at most `ticks`; within a bin that holds no atom, by interpolation.
    [[nodiscard]] double count_up_to(double ticks) const;

    friend void serialize(Archive& archive, Histogram& histogram) {
        auto& [bins, limits, atoms, count, sum, squares, least, greatest, last, shift, skipped] = histogram;
        archive(bins, limits, atoms, count, sum, squares, least, greatest, last, shift, skipped);
    }

private:
    static constexpr unsigned mantissa_bits = 52;

    /// A duration that may have a probability of its own, as a fixed delay has.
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
    void sight(Atom atom, std::size_t most);

    std::vector<std::uint64_t> bins_;  ///< bin 0, then those after the `skipped_`, which are empty and are most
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
