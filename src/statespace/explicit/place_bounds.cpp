// Scans all states for the most tokens in each place. For speed it unpacks no marking: it notes which values each chunk
// of the key takes, and reads the tokens for those values from tables.
#include "statespace/explicit/place_bounds.hpp"

#include <algorithm>
#include <mutex>

namespace pnsim::statespace {
namespace {

/// Gathers the bounds. Several threads may call `count` at once, each for its own range of states.
class BoundsScan {
public:
    explicit BoundsScan(const Explorer& explorer)
        : explorer_(explorer), packing_(explorer.packing()), shown_(explorer.net().shown_places()) {
        std::vector<std::size_t> table_of_chunk;
        for (const Packing::Chunk& chunk : packing_.chunks()) {
            table_of_chunk.push_back(totals_.size());
            if (chunk.wide) continue;
            narrow_.emplace_back(chunk.bits, totals_.size());
            totals_.resize(totals_.size() + chunk.bits.most() + 1);
        }
        for (PlaceId p = 0; p < shown_; ++p) {
            const Packing::Chunk& chunk = packing_.chunks()[packing_.chunk_of(p)];
            tables_.push_back(table_of_chunk[packing_.chunk_of(p)]);
            if (chunk.wide) wide_.emplace_back(chunk.bits, p);
            for (Word value = 0; !chunk.wide && value <= chunk.bits.most(); ++value) {
                totals_[tables_[p] + value] += static_cast<std::uint32_t>(packing_.tokens_in_chunk(p, value));
            }
            initial_total_ += explorer.tokens(0, p);
        }
        seen_.resize(totals_.size());
        place_bounds_.most.resize(shown_);
    }

    void count(std::size_t begin, std::size_t end) {
        std::vector<std::uint16_t> seen(totals_.size());  // not bytes, which might alias the tables
        Marking most(wide_.size());
        __int128_t max_in_all = 0;
        StateId other = none;
        for (auto state = static_cast<StateId>(begin); state < end; ++state) {
            const Word* const key = explorer_.key(state);
            std::uint64_t small = 0;
            for (const auto& [bits, table] : narrow_) {
                const std::size_t entry = table + bits.in(key);
                seen[entry] = 1;
                small += totals_[entry];
            }
            __int128_t total = small;
            for (std::size_t i = 0; i < wide_.size(); ++i) {
                const auto tokens = static_cast<Tokens>(wide_[i].first.in(key));
                most[i] = std::max(most[i], tokens);
                total += tokens;
            }
            max_in_all = std::max(max_in_all, total);
            if (other == none && total != initial_total_) other = state;
        }
        const std::scoped_lock lock(mutex_);
        for (std::size_t i = 0; i < seen.size(); ++i) seen_[i] |= seen[i];
        for (std::size_t i = 0; i < wide_.size(); ++i) raise(wide_[i].second, most[i]);
        place_bounds_.max_in_all = std::max(place_bounds_.max_in_all, static_cast<long double>(max_in_all));
        if (other < place_bounds_.first_other_total.value_or(none)) place_bounds_.first_other_total = other;
    }

    PlaceBounds done() {
        for (PlaceId p = 0; p < shown_; ++p) {
            const Packing::Chunk& chunk = packing_.chunks()[packing_.chunk_of(p)];
            for (Word value = 0; !chunk.wide && value <= chunk.bits.most(); ++value) {
                if (seen_[tables_[p] + value] != 0) raise(p, packing_.tokens_in_chunk(p, value));
            }
        }
        return std::move(place_bounds_);
    }

private:
    void raise(PlaceId place, Tokens tokens) {
        place_bounds_.most[place] = std::max(place_bounds_.most[place], tokens);
    }

    const Explorer& explorer_;
    const Packing& packing_;
    std::size_t shown_;
    std::vector<std::pair<Bits, std::size_t>> narrow_;
    std::vector<std::pair<Bits, PlaceId>> wide_;
    std::vector<std::size_t> tables_;  ///< of each place's chunk
    std::vector<std::uint32_t> totals_;
    __int128_t initial_total_ = 0;
    std::mutex mutex_;
    std::vector<std::uint16_t> seen_;
    PlaceBounds place_bounds_;
};

}  // namespace

PlaceBounds find_place_bounds(Explorer& explorer) {
    BoundsScan scan(explorer);
    explorer.pool().for_pieces(explorer.states(), [&](std::size_t begin, std::size_t end) { scan.count(begin, end); });
    return scan.done();
}

}  // namespace pnsim::statespace
