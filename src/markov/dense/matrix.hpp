// The few operations on dense matrices that the methods need. They keep Eigen, which is slow to compile, in one file.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace pnsim::markov {

/// A square matrix, stored row by row.
class Matrix {
public:
    explicit Matrix(std::size_t size = 0) : size_(size), cells_(size * size) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::span<double> operator[](std::size_t row) { return {&cells_[row * size_], size_}; }
    [[nodiscard]] std::span<const double> operator[](std::size_t row) const { return {&cells_[row * size_], size_}; }

    [[nodiscard]] std::vector<double> row_sums() const;
    /// Scales each row that is not zero so that it sums to 1.
    void normalise_rows();

    friend Matrix operator+(Matrix left, const Matrix& right);
    friend Matrix operator*(const Matrix& left, const Matrix& right);

private:
    std::size_t size_;
    std::vector<double> cells_;
};

/// The product of a row vector and a matrix.
[[nodiscard]] std::vector<double> operator*(const std::vector<double>& row, const Matrix& matrix);

/// The mean time spent in each state, from each state, before a chain is left. The chain moves at `rates`, whose
/// diagonal is ignored, and is left at the rates `exits`. As in state reduction nothing is subtracted, so every entry
/// is accurate however small it is. There is no result if the chain may never be left.
[[nodiscard]] std::optional<Matrix> fundamental_matrix(Matrix rates, std::vector<double> exits);

}  // namespace pnsim::markov
