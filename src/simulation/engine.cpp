#include "simulation/engine.hpp"

#include <utility>

#include "simulation/runner.hpp"

namespace pnsim::simulation {
namespace {

template <class Path>
std::unique_ptr<Engine> runner(std::shared_ptr<const Plan> plan, RunSeed seed) {
    return std::make_unique<Runner<Path>>(std::move(plan), seed);
}

template <Rank Transitions>
auto dense_runner(const DenseShape& shape) {
    if (shape.changes == 1) return runner<DensePath<Transitions, 1, 1>>;
    return shape.changes == 2 ? runner<DensePath<Transitions, 1, 2>> : runner<DensePath<Transitions, 2, 3>>;
}

}  // namespace

std::unique_ptr<Engine> Engine::create(std::shared_ptr<const Plan> plan, RunSeed seed) {
    auto make = plan->narrow ? runner<SparsePath<NarrowTicks>> : runner<SparsePath<Ticks>>;
    if (plan->dense.transitions == 2) make = dense_runner<2>(plan->dense);
    if (plan->dense.transitions == 3) make = dense_runner<3>(plan->dense);
    if (plan->dense.transitions == 4) make = dense_runner<4>(plan->dense);
    return make(std::move(plan), seed);
}

}  // namespace pnsim::simulation
