// Dense products by Eigen, and Gaussian elimination in the form of Grassmann, Taksar and Heyman.
#include "markov/dense/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <eigen3/Eigen/Core>
#include <functional>
#include <numeric>

namespace pnsim::markov {
namespace {

using Cells = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

void add_multiple(std::span<double> sum, double factor, std::span<const double> more) {
    if (factor == 0) return;
    const auto size = static_cast<Eigen::Index>(sum.size());
    Eigen::Map<Eigen::VectorXd>(sum.data(), size) += factor * Eigen::Map<const Eigen::VectorXd>(more.data(), size);
}

void divide(std::span<double> cells, double divisor) {
    for (double& cell : cells) cell /= divisor;
}

}  // namespace

std::vector<double> Matrix::row_sums() const {
    std::vector<double> sums;
    for (std::size_t i = 0; i < size_; ++i) sums.push_back(std::accumulate((*this)[i].begin(), (*this)[i].end(), 0.0));
    return sums;
}

void Matrix::normalise_rows() {
    const std::vector<double> sums = row_sums();
    for (std::size_t i = 0; i < size_; ++i) {
        if (sums[i] > 0) divide((*this)[i], sums[i]);
    }
}

Matrix operator+(Matrix left, const Matrix& right) {
    add_multiple(left.cells_, 1, right.cells_);
    return left;
}

Matrix operator*(const Matrix& left, const Matrix& right) {
    Matrix product(left.size_);
    const auto size = static_cast<Eigen::Index>(left.size_);
    Eigen::Map<Cells>(product.cells_.data(), size, size).noalias() =
        Eigen::Map<const Cells>(left.cells_.data(), size, size) *
        Eigen::Map<const Cells>(right.cells_.data(), size, size);
    return product;
}

std::vector<double> operator*(const std::vector<double>& row, const Matrix& matrix) {
    std::vector<double> product(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) add_multiple(product, row[i], matrix[i]);
    return product;
}

std::optional<Matrix> fundamental_matrix(Matrix rates, std::vector<double> exits) {
    const std::size_t size = rates.size();
    Matrix times(size);
    for (std::size_t k = 0; k < size; ++k) {
        const std::span<double> onward = rates[k].subspan(k + 1);
        const std::span<double> spent = times[k].first(k + 1);
        const double total = std::accumulate(onward.begin(), onward.end(), exits[k]);
        if (!std::isnormal(total)) return std::nullopt;
        spent[k] = 1;
        divide(onward, total);
        divide(spent, total);
        for (std::size_t i = k + 1; i < size; ++i) {
            add_multiple(rates[i].subspan(k + 1), rates[i][k], onward);
            add_multiple(times[i].first(k + 1), rates[i][k], spent);
            exits[i] += rates[i][k] * (exits[k] / total);
        }
    }
    for (std::size_t k = size; k-- > 0;) {
        for (std::size_t j = k + 1; j < size; ++j) add_multiple(times[k], rates[k][j], times[j]);
    }
    return times;
}

}  // namespace pnsim::markov
