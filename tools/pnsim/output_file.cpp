// Writes a file under a temporary name, and renames it when it is complete.
#include "output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <iostream>
#include <string>
#include <system_error>

#include "pnsim/model/error.hpp"
#include "pnsim/support/escape.hpp"

namespace pnsim::cli {

namespace fs = std::filesystem;

bool is_stream(const fs::path& path) {
    std::error_code absent;
    return fs::is_other(path, absent) || path.string().starts_with("/dev/std") || path.string().starts_with("/dev/fd/");
}

bool is_standard_output(const fs::path& path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent) && fs::equivalent(path, "/dev/stdout", absent);
}

void refuse_to_write(const fs::path& path) {
    throw Error(SourcePosition::in(path.string()), "cannot write the file: " + std::generic_category().message(errno),
                "Check the folder and the free space");
}

OutputFile::OutputFile(const fs::path& path) : path_(path) {
    std::error_code absent;
    is_terminal_ = fs::is_character_file(path, absent);
    // If standard output is a file, opening /dev/stdout again would make this output and the answer overwrite each
    // other.
    if (is_standard_output(path)) {
        stream_ = &std::cout;
        return;
    }
    const bool is_file = fs::is_regular_file(path, absent);
    if (is_file) path_ = fs::canonical(path);  // so that a link stays a link
    if (is_file || !fs::exists(path, absent)) draft_ = path_.string() + ".part" + std::to_string(getpid());
    file_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
    check();
    if (is_file) fs::permissions(draft_, fs::status(path_).permissions(), absent);
}

OutputFile::~OutputFile() {
    std::error_code ignored;
    if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::write(std::string_view text) {
    is_terminal_ ? *stream_ << escape_controls(text) : *stream_ << text;
    check();
}

void OutputFile::commit() {
    stream_->flush();
    if (file_.is_open()) file_.close();
    check();
    if (!draft_.empty()) fs::rename(draft_, path_);
    draft_.clear();
}

void OutputFile::check() const {
    if (stream_->fail()) refuse_to_write(path_);
}

}  // namespace pnsim::cli
