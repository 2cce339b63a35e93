// A short, seeded run of the fuzzing target on damaged copies of the examples. It finds most under the sanitizers.
#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include "../../tools/fuzz/readers.hpp"

namespace pnsim::test {
namespace {

/// The example files, and the same in the formats of which there is no example.
std::vector<std::string> samples_to_mutate() {
    const std::filesystem::path folder = PNSIM_SOURCE_DIR "/pnml";
    std::set<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.is_regular_file()) paths.insert(entry.path());
    }
    std::vector<std::string> samples;
    for (const std::filesystem::path& file : paths) {
        std::ostringstream text;
        text << std::ifstream(file, std::ios::binary).rdbuf();
        samples.push_back(text.str());
        if (file.extension() == ".pnml") samples.push_back(write_net(load_net(file), Format::csv).text);
    }
    const Machine detector = load_machine(folder / "detector.csv");
    for (const MachineFormat format : {MachineFormat::kiss2, MachineFormat::tsv, MachineFormat::pnml})
        samples.push_back(write_machine(detector, format).text);
    return samples;
}

/// Makes one change, of which it takes the new text from `other` or from a list of troublesome pieces.
void mutate(std::string& text, const std::string& other, std::mt19937& random) {
    constexpr std::array pieces{"\"",  "(", ")", "[",  "]",      ",",   ";", "\n",   "\r",   "\t",          " ",
                                "->",  "#", "*", "/",  "-",      ".",   "0", "-1",   "0.5",  "inf",         "1e308",
                                "nan", "<", "&", "..", "1e-320", "end", "é", "\xff", "\xc3", "\xef\xbb\xbf"};
    const auto below = [&](std::size_t limit) { return static_cast<std::size_t>(random()) % limit; };
    const auto line_start = [](const std::string& in, std::size_t at) { return in.rfind('\n', at) + 1; };
    const auto line_at = [](const std::string& in, std::size_t at) { return in.substr(at, in.find('\n', at) - at); };
    const std::size_t at = below(text.size() + 1);
    const std::size_t from = below(other.size());
    const std::size_t length = 1 + below(12);
    const char* const piece = pieces.at(below(pieces.size()));
    switch (below(8)) {
        case 0: text.erase(at, length); break;
        case 1: text.insert(at, piece); break;
        case 2: text.replace(at, 1, 1, static_cast<char>(below(256))); break;
        case 3: text.insert(at, other, from, length); break;
        case 4: text.resize(at); break;
        case 5: text.insert(line_start(text, at), line_at(other, line_start(other, from)) + "\n"); break;
        case 6: text.erase(line_start(text, at), line_at(text, line_start(text, at)).size()); break;
        default: text.replace(std::min(text.find_first_of("0123456789", at), text.size()), 1, piece);
    }
}

TEST(MutatedFiles, AreRefusedOrSurviveBeingWrittenAndReadAgain) {
    constexpr int rounds = 4000;
    const std::vector<std::string> samples = samples_to_mutate();
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
        std::mt19937 random(round);
        const std::string& sample = samples[random() % samples.size()];
        std::string text = sample;
        for (int changes = 0; changes <= round % 3; ++changes) {
            const std::string& other = random() % 2 == 0 ? sample : samples[random() % samples.size()];
            mutate(text, other, random);
        }
        EXPECT_NO_THROW(accepted += fuzz::try_readers(text) ? 1 : 0) << "round " << round << ":\n" << text;
    }
    // The changes must leave enough files readable to reach the writers, and spoil enough to reach the errors.
    EXPECT_GT(accepted, rounds / 10);
    EXPECT_LT(accepted, rounds * 9 / 10);
}

}  // namespace
}  // namespace pnsim::test
