// Compares the paths of a command's inputs and outputs.
#include "overwriting.hpp"

#include <algorithm>
#include <vector>

#include "output_file.hpp"

namespace pnsim::cli {
namespace {

namespace fs = std::filesystem;

struct Output {
    std::string option;
    fs::path path;
};

std::vector<Output> outputs_of(const Arguments& arguments) {
    std::vector<Output> outputs;
    for (const char* option : output_options) {
        if (const auto path = arguments.text(option)) outputs.push_back({option, *path});
    }
    if (const auto output = resumable_output(arguments)) outputs.push_back({"--resume", resume_file_of(*output)});
    return outputs;
}

/// Where the file is, or would be made. A link may lead to one that does not exist yet.
fs::path real_path(fs::path path) {
    constexpr int max_links = 40;
    std::error_code unknown;
    for (int links = 0; links < max_links && fs::is_symlink(path, unknown); ++links)
        path = path.parent_path() / fs::read_symlink(path, unknown);
    const fs::path real = fs::weakly_canonical(fs::absolute(path, unknown), unknown);
    return unknown ? path : real;
}

/// A terminal or /dev/null never counts as the same file, because it holds nothing that could be lost.
bool is_same_file(const fs::path& one, const fs::path& other) {
    std::error_code unknown;
    if (fs::is_character_file(one, unknown)) return false;
    return fs::equivalent(one, other, unknown) || real_path(one) == real_path(other);
}

}  // namespace

void protect_input(const Arguments& arguments, const fs::path& input) {
    for (const auto& [option, path] : outputs_of(arguments)) {
        if (!is_same_file(path, input)) continue;
        throw Error(SourcePosition::in(option),
                    "it would overwrite '" + input.string() + "', " +
                        (std::ranges::count(arguments.operands, input.string()) > 0 ? "the model's own file"
                                                                                    : "which this command reads"),
                    "Choose another name for the output");
    }
}

void keep_outputs_apart(const Arguments& arguments) {
    const std::vector<Output> outputs = outputs_of(arguments);
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
        const SourcePosition position = SourcePosition::in(output->option);
        for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
            if (is_same_file(earlier->path, output->path))
                throw Error(position, earlier->option + " writes the same file", "Give each its own");
        }
        if (!is_stream(output->path) && is_standard_output(output->path))
            throw Error(position, "standard output goes to the same file", "Give each its own");
    }
}

std::optional<std::string> resumable_output(const Arguments& arguments) {
    // Only a sweep has the option --resume.
    if (!arguments.options.contains("--resume") || arguments.has("--results")) return std::nullopt;
    for (const char* option : {"--csv", "--html", "--plot", "--chosen"}) {
        if (auto output = arguments.text(option); output && !is_stream(*output)) return output;
    }
    return std::nullopt;
}

}  // namespace pnsim::cli
