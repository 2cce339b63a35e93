// Evaluates constant expressions in the scope of a net's parameters.

#include "pnsim/net/constants.hpp"

#include "net/expression/scope.hpp"
#include "pnsim/net/flatten.hpp"

namespace pnsim {

// The evaluated parameters, with the names of the places that the scope refers to.
struct Constants::Parameters {
    explicit Parameters(const Net& flat) : places(flat.places), scope(flat, places) {}

    Names places;
    net::Scope scope;
};

Constants::Constants(const Net& net) : parameters_(std::make_shared<Parameters>(Flat(net).net())) {}

double Constants::value_of(const Expression& constant) const {
    return parameters_->scope.constant(constant, constant.syntax());
}

}  // namespace pnsim
