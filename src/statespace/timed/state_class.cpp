// Writes a class as a key and reads it back. A plain clock takes two bytes, and a small bound one.
#include "statespace/timed/state_class.hpp"

namespace pnsim::statespace::timed {
namespace {

// A clock's second number is its Due with these flags.
constexpr unsigned suspended_flag = 8;
constexpr unsigned lost_claim_flag = 16;
constexpr unsigned details_flag = 32;

/// Maps no bound to 0, and the bounds 0, -1, 1, -2 and so on to 1, 2, 3, 4 and so on.
std::uint64_t code_of(Bound bound) {
    return bound == no_bound ? 0 : static_cast<std::uint64_t>(bound >= 0 ? 2 * bound + 1 : -2 * bound);
}

Bound bound_of(std::uint64_t code) {
    const auto half = static_cast<Bound>(code / 2);
    return code == 0 ? no_bound : (code % 2 == 1 ? half : -half);
}

void write_clock(const Clock& clock, KeyWriter& writer) {
    const bool has_details = clock.speed != 0 || clock.work != 0 || clock.whole_work != 0 || !clock.claims.empty();
    writer.put(clock.transition);
    writer.put(static_cast<unsigned>(clock.due) | (clock.is_suspended ? suspended_flag : 0) |
               (clock.has_lost_claim ? lost_claim_flag : 0) | (has_details ? details_flag : 0));
    if (!has_details) return;
    writer.put(clock.speed);
    writer.put(static_cast<std::uint64_t>(clock.work));
    writer.put(static_cast<std::uint64_t>(clock.whole_work));
    writer.put(clock.claims.size());
    for (const Claim& claim : clock.claims) {
        writer.put(claim.place);
        writer.put(static_cast<std::uint64_t>(claim.position));
    }
}

Clock read_clock(KeyReader& reader) {
    Clock clock{.transition = reader.get<net::TransitionId>()};
    const auto flags = reader.get<unsigned>();
    clock.due = static_cast<Clock::Due>(flags % suspended_flag);
    clock.is_suspended = (flags & suspended_flag) != 0;
    clock.has_lost_claim = (flags & lost_claim_flag) != 0;
    if ((flags & details_flag) == 0) return clock;
    clock.speed = reader.get<std::uint32_t>();
    clock.work = reader.get<Ticks>();
    clock.whole_work = reader.get<Ticks>();
    clock.claims.resize(reader.get<std::size_t>());
    for (Claim& claim : clock.claims) claim = {reader.get<net::PlaceId>(), reader.get<Tokens>()};
    return clock;
}

}  // namespace

void StateClass::write(KeyWriter& writer) const {
    std::size_t numbers = 2 + replayed.size() + zone.cells().size();
    for (const Clock& clock : clocks) numbers += 6 + 2 * clock.claims.size();
    writer.begin(numbers);
    writer.put(marking);
    writer.put(clocks.size());
    for (const Clock& clock : clocks) write_clock(clock, writer);
    for (const std::uint32_t used : replayed) writer.put(used);
    for (const Bound bound : zone.cells()) writer.put(code_of(bound));
}

void StateClass::read(std::string_view key, std::size_t traces) {
    KeyReader reader(key);
    marking = reader.get<MarkingId>();
    clocks.resize(reader.get<std::size_t>());
    Zone::Row rows = 1;
    for (Clock& clock : clocks) {
        clock = read_clock(reader);
        if (clock.has_row()) clock.source.row = rows++;
    }
    replayed.resize(traces);
    for (std::uint32_t& used : replayed) used = reader.get<std::uint32_t>();
    for (Bound& bound : zone.reset(rows)) bound = bound_of(reader.get());
}

}  // namespace pnsim::statespace::timed
