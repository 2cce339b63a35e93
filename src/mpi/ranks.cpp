// Implements the Ranks interface with MPI.
#include "pnsim/mpi/ranks.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "support/system.hpp"

namespace pnsim {
namespace {

/// Polls with short sleeps, because MPI's own waits spin and take a core from threads and ranks that have work.
template <class Done>
void wait_until(const Done& done) {
    constexpr int max_spins = 200;
    for (int spins = 0; !done(); spins = std::min(spins + 1, max_spins)) {
        spins < max_spins ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
}

int count_of(std::size_t bytes) {
    if (bytes > INT_MAX)
        throw std::runtime_error("the ranks have over 2 GB to exchange. Leave out `RunOptions::ranks`.");
    return static_cast<int>(bytes);
}

/// Ranks on a private copy of MPI_COMM_WORLD. It starts and ends MPI unless the embedding program has started it.
class MpiRanks final : public Ranks {
public:
    MpiRanks() {
        int started = 0;
        int threading = 0;
        MPI_Initialized(&started);
        ends_mpi_ = started == 0;
        ends_mpi_ ? MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading) : MPI_Query_thread(&threading);
        if (threading < MPI_THREAD_SERIALIZED) throw std::runtime_error("this MPI cannot be called from threads.");
        MPI_Comm_dup(MPI_COMM_WORLD, &all_);
        MPI_Comm_rank(all_, &rank_);
        MPI_Comm_size(all_, &size_);
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
        MPI_Comm_size(machine, &neighbours_);
        MPI_Comm_free(&machine);
    }
    MpiRanks(const MpiRanks&) = delete;
    MpiRanks(MpiRanks&&) = delete;
    MpiRanks& operator=(const MpiRanks&) = delete;
    MpiRanks& operator=(MpiRanks&&) = delete;
    ~MpiRanks() override {
        MPI_Comm_free(&all_);
        if (ends_mpi_) MPI_Finalize();
    }

    [[nodiscard]] unsigned rank() const override { return static_cast<unsigned>(rank_); }
    [[nodiscard]] unsigned size() const override { return static_cast<unsigned>(size_); }
    [[nodiscard]] unsigned neighbours() const override { return static_cast<unsigned>(neighbours_); }

    [[nodiscard]] unsigned cores() const override {
        return std::max(1U, std::min(machine_cores() / neighbours(), allowed_cores()));
    }

    std::vector<std::string> exchange(std::string_view own) override {
        if (broken_) throw std::runtime_error("a rank has given up.");
        broken_ = true;
        std::vector<std::string> all = gather(std::string(own) + goes_on);
        for (std::string& one : all) {
            const bool has_given_up = one.back() == gives_up;
            one.pop_back();
            if (has_given_up) throw std::runtime_error(one);
        }
        broken_ = false;
        return all;
    }

    void give_up(std::string_view message) override {
        if (!broken_) gather(std::string(message) + gives_up);
        broken_ = true;
    }

    std::string ask(std::string_view question) override {
        const std::scoped_lock lock(ask_mutex_);
        send(question, 0);
        MPI_Status status{};
        wait_until([&] { return is_waiting(status); });
        return receive(status);
    }

    bool answer(const std::function<std::string(std::string_view)>& reply) override {
        MPI_Status status{};
        if (!is_waiting(status)) return false;
        send(reply(receive(status)), status.MPI_SOURCE);
        return true;
    }

private:
    // Each rank ends its part of an exchange with one of these bytes, so that the others learn when it has failed.
    static constexpr char goes_on = '+';
    static constexpr char gives_up = '-';

    std::vector<std::string> gather(const std::string& own) {
        const std::uint64_t own_size = own.size();
        std::vector<std::uint64_t> sizes(size());
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallgather(&own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, all_, &request);
        wait_until([&] {
            int done = 0;
            MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
            return done != 0;
        });
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        std::vector<int> counts;
        std::vector<int> starts;
        std::size_t total = 0;
        for (const std::uint64_t one : sizes) {
            starts.push_back(count_of(total));
            counts.push_back(count_of(one));
            total += one;
        }
        std::string whole(total, '\0');
        MPI_Allgatherv(own.data(), counts[rank()], MPI_BYTE, whole.data(), counts.data(), starts.data(), MPI_BYTE,
                       all_);
        std::vector<std::string> all;
        for (unsigned r = 0; r < size(); ++r) all.push_back(whole.substr(starts[r], counts[r]));
        return all;
    }

    void send(std::string_view bytes, int to) const {
        MPI_Send(bytes.data(), count_of(bytes.size()), MPI_BYTE, to, 0, all_);
    }

    bool is_waiting(MPI_Status& status) const {
        int found = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, all_, &found, &status);
        return found != 0;
    }

    [[nodiscard]] std::string receive(const MPI_Status& status) const {
        int count = 0;
        MPI_Get_count(&status, MPI_BYTE, &count);
        std::string bytes(static_cast<std::size_t>(count), '\0');
        MPI_Recv(bytes.data(), count, MPI_BYTE, status.MPI_SOURCE, 0, all_, MPI_STATUS_IGNORE);
        return bytes;
    }

    MPI_Comm all_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
    int neighbours_ = 1;
    bool ends_mpi_ = false;
    bool broken_ = false;
    std::mutex ask_mutex_;
};

}  // namespace

std::unique_ptr<Ranks> start_mpi() { return std::make_unique<MpiRanks>(); }

}  // namespace pnsim

pnsim::Ranks* pnsim_start_mpi() { return pnsim::start_mpi().release(); }
