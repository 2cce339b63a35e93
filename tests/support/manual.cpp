#include "support/manual.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace pnsim::test {
namespace {

/// The lines that are not empty, each with single blanks between its words.
std::vector<std::string> lines_to_compare(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        std::istringstream words(line);
        std::string joined;
        for (std::string word; words >> word;) joined += (joined.empty() ? "" : " ") + word;
        if (!joined.empty()) lines.push_back(joined);
    }
    return lines;
}

std::string contents_of(const std::filesystem::path& file) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
}

std::vector<std::string> words_in_picture(const std::string& svg) {
    std::vector<std::string> words;
    for (std::size_t at = svg.find("<text"); at != std::string::npos; at = svg.find("<text", at)) {
        at = svg.find('>', at) + 1;
        words.push_back(svg.substr(at, svg.find('<', at) - at));
    }
    std::ranges::sort(words);
    return words;
}

}  // namespace

void expect_picture(const std::string& name, const std::string& drawn) {
    const std::filesystem::path kept = std::filesystem::path(PNSIM_SOURCE_DIR "/docs/pictures") / name;
    ASSERT_FALSE(words_in_picture(drawn).empty()) << "no command draws " << name;
    if (std::getenv("PNSIM_REDRAW") != nullptr) std::ofstream(kept) << drawn;  // NOLINT(concurrency-mt-unsafe)
    EXPECT_EQ(words_in_picture(contents_of(kept)), words_in_picture(drawn))
        << name << " is out of date. Run this test with PNSIM_REDRAW=1";
}

std::vector<Example> examples_in(const std::filesystem::path& page) {
    std::ifstream text(PNSIM_SOURCE_DIR / page);
    std::vector<Example> examples;
    std::string fence;
    bool output_may_follow = false;
    for (std::string line; std::getline(text, line);) {
        if (line.starts_with("```")) {
            output_may_follow = fence == "```sh" || (output_may_follow && fence.empty());
            fence = fence.empty() ? line : "";
            if (fence == "```sh") examples.emplace_back();
        } else if (fence == "```sh") {
            if (!line.starts_with("tools/setup")) examples.back().commands += line + "\n";
        } else if (line.empty()) {
            continue;
        } else if (fence != "```") {
            output_may_follow = false;
        } else if (line.starts_with("pnsim ")) {
            examples.push_back({.commands = line + "\n"});
            output_may_follow = true;
        } else if (output_may_follow) {
            examples.back().shown += line + "\n";
        }
    }
    return examples;
}

bool is_shown_as(const std::string& printed, const std::string& shown) {
    const std::vector<std::string> lines = lines_to_compare(printed);
    // Whether the shown lines so far can stand for the first i printed ones.
    std::vector<bool> covers(lines.size() + 1);
    covers[0] = true;
    for (const std::string& pattern : lines_to_compare(shown)) {
        std::vector<bool> next(covers.size());
        next[0] = pattern == "..." && covers[0];
        for (std::size_t i = 1; i < next.size(); ++i)
            next[i] = pattern == "..." ? covers[i] || next[i - 1] : covers[i - 1] && lines[i - 1] == pattern;
        covers = next;
    }
    return covers.back();
}

Reply run_page(const Shell& shell, const std::filesystem::path& page, const std::string& prelude) {
    const std::vector<Example> examples = examples_in(page);
    const auto file_of = [](std::size_t i) { return ".printed-" + std::to_string(i); };
    std::string script = "set -e\n" + prelude + "\n";
    for (std::size_t i = 0; i < examples.size(); ++i) {
        const Example& example = examples[i];
        script += example.shown.empty() ? example.commands : "{\n" + example.commands + "} >" + file_of(i) + " 2>&1\n";
    }
    Reply reply = shell.run(script);
    for (std::size_t i = 0; i < examples.size(); ++i) {
        if (examples[i].shown.empty()) continue;
        const std::string printed = shell.read(file_of(i));
        EXPECT_TRUE(is_shown_as(printed, examples[i].shown))
            << page << " shows for\n"
            << examples[i].commands << examples[i].shown << "but the program prints\n"
            << printed;
    }
    const std::string text = contents_of(PNSIM_SOURCE_DIR / page);
    const std::string link = "](../pictures/";
    for (std::size_t at = text.find(link); at != std::string::npos; at = text.find(link, at)) {
        at += link.size();
        const std::string name = text.substr(at, text.find(')', at) - at);
        expect_picture(name, shell.read(name));
    }
    return reply;
}

}  // namespace pnsim::test
