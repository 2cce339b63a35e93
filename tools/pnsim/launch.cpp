// Loads the MPI module at run time, so that other commands start without MPI's libraries.
#include "launch.hpp"

#include <dlfcn.h>

#include <memory>

#include "pnsim/mpi/ranks.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

/// The module is never unloaded, because MPI leaves handlers behind. Its symbols are global, because MPI's plug-ins
/// need them.
std::unique_ptr<Ranks> load_mpi() {
    void* const module = dlopen("libpnsim-mpi.so", RTLD_NOW | RTLD_GLOBAL);
    void* const start = module != nullptr ? dlsym(module, "pnsim_start_mpi") : nullptr;
    if (start == nullptr) {
        throw Error(SourcePosition::in("--mpi"), std::string("this pnsim has no MPI (") + dlerror() + ")",
                    "Install MPI, as with tools/setup install libopenmpi-dev, and build pnsim again");
    }
    return std::unique_ptr<Ranks>(reinterpret_cast<decltype(&pnsim_start_mpi)>(start)());  // NOLINT(*-reinterpret-cast)
}

}  // namespace

Exit launched(const Arguments& arguments, const std::function<Exit(const Launch&)>& command) {
    const Interruption interruption;  // before MPI starts its threads
    if (!arguments.has("--mpi")) return command({interruption.token()});
    const std::unique_ptr<Ranks> ranks = load_mpi();
    const Launch launch{interruption.token(), ranks.get()};
    // The other ranks always exit with success, or mpirun could kill rank 0 before it has printed its answer.
    try {
        const Exit exit = command(launch);
        ranks->exchange({});
        return launch.speaks() ? exit : Exit::answer;
    } catch (const std::exception& error) {
        ranks->give_up("on rank " + std::to_string(ranks->rank()) + ": " + with_flags(error.what()));
        if (launch.speaks()) throw;
        return Exit::answer;
    }
}

}  // namespace pnsim::cli
