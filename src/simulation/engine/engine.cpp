// Chooses the path on which a net runs. All versions of the inner loop are instantiated here.
#include "simulation/engine/engine.hpp"

#include <utility>

#include "simulation/engine/runner.hpp"

namespace pnsim::simulation {
namespace {

template <class Path>
std::unique_ptr<Engine> runner(std::shared_ptr<const EngineTables> tables, RunSeed seed) {
    return std::make_unique<Runner<Path>>(std::move(tables), seed);
}

template <TransitionSlot Transitions>
auto dense_runner(const DenseShape& shape) {
    if (shape.changes == 1) return runner<DensePath<Transitions, 1, 1>>;
    return shape.changes == 2 ? runner<DensePath<Transitions, 1, 2>> : runner<DensePath<Transitions, 2, 3>>;
}

}  // namespace

std::unique_ptr<Engine> Engine::create(std::shared_ptr<const EngineTables> tables, RunSeed seed) {
    auto make = tables->uses_64_bit_time ? runner<SparsePath<Ticks64>> : runner<SparsePath<Ticks>>;
    if (tables->has_plain_clocks()) make = runner<SparsePath<Ticks64, true>>;
    if (tables->dense.transitions == 2) make = dense_runner<2>(tables->dense);
    if (tables->dense.transitions == 3) make = dense_runner<3>(tables->dense);
    if (tables->dense.transitions == 4) make = dense_runner<4>(tables->dense);
    return make(std::move(tables), seed);
}

}  // namespace pnsim::simulation
