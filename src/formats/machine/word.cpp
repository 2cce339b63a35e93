// Words of inputs as people type them.
#include <algorithm>
#include <istream>

#include "formats/text.hpp"
#include "pnsim/formats/machine.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

constexpr std::string_view separators = " \t\r\n,;";

std::size_t first_character(std::string_view text) {
    std::size_t size = 1;
    while (size < text.size() && is_inside_character(text[size])) ++size;
    return size;
}

class Splitter {
public:
    Splitter(const Machine& machine, const TakeInput& take)
        : inputs_(machine.inputs), take_(take), is_acceptor_(machine.is_acceptor()) {
        for (std::uint32_t x = 0; x < inputs_.size(); ++x) {
            by_characters_ = by_characters_ && first_character(inputs_[x]) == inputs_[x].size();
            longest_ = std::max(longest_, inputs_[x].size());
        }
    }

    void split(std::string_view text) const {
        // Among single characters, a blank at either end may be an input itself.
        if (!by_characters_ && is_input(trimmed(text))) return take_(trimmed(text));
        if (is_acceptor_ && trimmed(text) == "ε" && !is_input("ε")) return;
        while (!text.empty()) text.remove_prefix(take_first(text));
    }

    /// Splits the start of an unfinished line, as far as more text cannot change it. Returns the number of bytes used.
    [[nodiscard]] std::size_t split_start(std::string_view text) const {
        std::size_t taken = 0;
        while (text.size() - taken > longest_ + reserve) taken += take_first(text.substr(taken));
        return taken;
    }

private:
    /// This many bytes are kept back, which is more than any vector of bits has.
    static constexpr std::size_t reserve = 2048;

    [[nodiscard]] bool is_input(std::string_view text) const { return inputs_.find(text) != Symbols::absent; }

    /// An input may hold separators itself, so the longest one that ends at a separator is taken.
    [[nodiscard]] std::size_t take_first(std::string_view text) const {
        const auto is_separator = [](char c) { return c <= ';' && separators.find(c) != std::string_view::npos; };
        const auto end_from = [&](std::size_t at) {
            while (at < std::min(text.size(), longest_ + reserve) && !is_separator(text[at])) ++at;
            return at;
        };
        if (is_separator(text.front()) && !is_input(text.substr(0, by_characters_ ? 1 : end_from(1)))) return 1;
        std::size_t size = by_characters_ ? first_character(text) : end_from(1);
        for (std::size_t end = size; !by_characters_ && end < std::min(text.size(), longest_);) {
            end = end_from(end + 1);
            if (end <= longest_ && is_input(text.substr(0, end))) size = end;
        }
        take_(text.substr(0, size));
        return size;
    }

    const Symbols& inputs_;
    const TakeInput& take_;
    bool is_acceptor_;
    bool by_characters_ = true;
    std::size_t longest_ = 0;
};

}  // namespace

void split_word(std::string_view text, const Machine& machine, const TakeInput& take) {
    if (machine.inputs.find(text) != Symbols::absent) return take(text);
    Splitter(machine, take).split(text);
}

void read_word(std::istream& stream, const SourcePosition& source, const Machine& machine, const TakeInput& take) {
    const Splitter splitter(machine, take);
    std::string block(1U << 16U, '\0');
    std::string text;
    for (bool first = true; stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0; first = false) {
        text.append(block, 0, static_cast<std::size_t>(stream.gcount()));
        if (text.find('\0') != std::string::npos)
            throw Error(source, "these bytes are not UTF-8 text", "Save the file as UTF-8");
        std::string_view rest = text;
        if (first && rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
        while (rest.find('\n') != std::string_view::npos) splitter.split(formats::take_line(rest));
        rest.remove_prefix(splitter.split_start(rest));
        text.erase(0, text.size() - rest.size());
    }
    if (stream.bad()) throw Error(source, "cannot read the file");
    splitter.split(text);
}

}  // namespace pnsim
