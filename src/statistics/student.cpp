// Takes the quantiles of Student's t from Boost.Math.

#include "statistics/student.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace pnsim::statistics {

double student_t(double tails, std::size_t degrees_of_freedom) {
    const boost::math::students_t distribution(static_cast<double>(degrees_of_freedom));
    return boost::math::quantile(boost::math::complement(distribution, tails / 2));
}

}  // namespace pnsim::statistics
