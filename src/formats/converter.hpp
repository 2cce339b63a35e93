// A wrapper round iconv.

#pragma once

#include <iconv.h>

#include <array>
#include <cerrno>
#include <memory>
#include <string>
#include <string_view>

namespace pnsim::formats {

/// Converts text from one encoding to another.
class Converter {
public:
    Converter(const char* to, const char* from) {
        // NOLINTNEXTLINE(*-reinterpret-cast, *-int-to-ptr): iconv's word for failure
        if (iconv_t opened = iconv_open(to, from); opened != reinterpret_cast<iconv_t>(-1)) handle_.reset(opened);
    }

    [[nodiscard]] bool is_open() const { return handle_ != nullptr; }

    /// Converts `bytes`, up to the first invalid sequence, and appends the result. Returns whether all were valid.
    [[nodiscard]] bool append(std::string_view bytes, std::string& text) const {
        char* in = const_cast<char*>(bytes.data());  // NOLINT(*-const-cast): iconv does not write there
        std::array<char, 1U << 16U> block;           // NOLINT(*-member-init): it is only written to
        bool valid = true;
        for (std::size_t left = bytes.size(); left > 0 && valid;) {
            char* out = block.data();
            std::size_t room = block.size();
            valid = iconv(handle_.get(), &in, &left, &out, &room) != static_cast<std::size_t>(-1) || errno == E2BIG;
            text.append(block.data(), out);
        }
        // Some encodings, such as windows-1258, hold a letter back to see whether an accent follows it.
        char* out = block.data();
        std::size_t room = block.size();
        iconv(handle_.get(), nullptr, nullptr, &out, &room);
        text.append(block.data(), out);
        return valid;
    }

private:
    std::unique_ptr<void, int (*)(iconv_t)> handle_{nullptr, iconv_close};
};

}  // namespace pnsim::formats
