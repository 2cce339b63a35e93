#include "output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "pnsim/model/error.hpp"

namespace pnsim::cli {

namespace fs = std::filesystem;

bool is_stream(const fs::path& path) {
    std::error_code absent;
    return fs::is_other(path, absent) || path.string().starts_with("/dev/std") || path.string().starts_with("/dev/fd/");
}

void refuse_to_write(const fs::path& path) {
    throw Error(SourcePosition::in(path.string()), "cannot write the file: " + std::generic_category().message(errno),
                "Check the folder and the free space");
}

OutputFile::OutputFile(const fs::path& path, const fs::path& model) : path_(path) {
    std::error_code absent;
    if (fs::equivalent(path, model, absent)) {
        throw Error(SourcePosition::in(path.string()), "this is the model's own file", "Choose another name");
    }
    const bool is_file = fs::is_regular_file(path, absent);
    if (is_file) path_ = fs::canonical(path);  // so that a link stays a link
    if (is_file || !fs::exists(path, absent)) draft_ = path_.string() + ".part" + std::to_string(getpid());
    stream_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
    check();
    if (is_file) fs::permissions(draft_, fs::status(path_).permissions(), absent);
}

OutputFile::~OutputFile() {
    std::error_code ignored;
    if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::write(std::string_view text) {
    stream_ << text;
    check();
}

void OutputFile::commit() {
    stream_.close();
    check();
    if (!draft_.empty()) fs::rename(draft_, path_);
    draft_.clear();
}

void OutputFile::check() const {
    if (!stream_) refuse_to_write(path_);
}

}  // namespace pnsim::cli
