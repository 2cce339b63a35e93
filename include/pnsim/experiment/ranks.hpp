// The interface through which an experiment is distributed over several processes.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pnsim {

/// The processes that share one `run` or `sweep`. pnsim/mpi/ranks.hpp implements this with MPI. Each process calls that
/// function with the same net and options, and rank 0 gets the figures that a single process would. All must be the
/// same build.
class Ranks {
public:
    Ranks() = default;
    Ranks(const Ranks&) = delete;
    Ranks(Ranks&&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    Ranks& operator=(Ranks&&) = delete;
    virtual ~Ranks() = default;

    [[nodiscard]] virtual unsigned rank() const = 0;
    [[nodiscard]] virtual unsigned size() const = 0;
    /// This rank's share of its machine's cores; at least 1.
    [[nodiscard]] virtual unsigned cores() const = 0;
    /// How many ranks share this one's machine, and so its memory; at least 1.
    [[nodiscard]] virtual unsigned neighbours() const { return 1; }

    /// An all-gather: every rank calls it, and gets what each gave. Throws std::runtime_error if one has given up.
    virtual std::vector<std::string> exchange(std::string_view own) = 0;
    /// A rank that meets an exception calls this. The others' next `exchange` throws the message, so none waits for
    /// ever.
    virtual void give_up(std::string_view message) = 0;

    /// On any thread of a rank other than 0: sends the question to rank 0, and waits for its answer.
    virtual std::string ask(std::string_view question) = 0;
    /// On rank 0: answers one question. Returns false at once if none is waiting.
    virtual bool answer(const std::function<std::string(std::string_view)>& reply) = 0;
};

}  // namespace pnsim
