// Takes the quantiles of Student's t and Fisher's F from Boost.Math.

#include "statistics/student.hpp"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace pnsim::statistics {

double student_t(double tails, std::size_t degrees_of_freedom) {
    const boost::math::students_t distribution(static_cast<double>(degrees_of_freedom));
    return boost::math::quantile(boost::math::complement(distribution, tails / 2));
}

double fisher_f(double tail, std::size_t degrees_above, std::size_t degrees_below) {
    const boost::math::fisher_f distribution(static_cast<double>(degrees_above), static_cast<double>(degrees_below));
    return boost::math::quantile(boost::math::complement(distribution, tail));
}

}  // namespace pnsim::statistics
