// Writes the states of a chain as CSV, and its generator as a sparse matrix.
#include "pnsim/report/markov_chain.hpp"

#include <fmt/format.h>

#include <iterator>

#include "support/words.hpp"

namespace pnsim {

std::string states_as_csv(const MarkovChain& chain) {
    std::string text = "state,";
    for (const std::string& place : chain.places) text += csv_cell(place) + ",";
    text += "probability\n";
    for (std::size_t state = 0; state < chain.markings.size(); ++state) {
        fmt::format_to(std::back_inserter(text), "M{},", state);
        for (const std::int64_t tokens : chain.markings[state]) fmt::format_to(std::back_inserter(text), "{},", tokens);
        fmt::format_to(std::back_inserter(text), "{}\n", chain.probabilities[state]);
    }
    return text;
}

std::string generator_as_matrix_market(const MarkovChain& chain) {
    std::string text = fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n",
                                   chain.markings.size(), chain.generator.size());
    for (const auto& [row, column, rate] : chain.generator)
        fmt::format_to(std::back_inserter(text), "{} {} {}\n", row + 1, column + 1, rate);
    return text;
}

}  // namespace pnsim
