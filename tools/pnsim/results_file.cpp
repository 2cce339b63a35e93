// Reads, locks and appends to a sweep's file of finished points.
#include "results_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "output_file.hpp"
#include "pnsim/report/stored.hpp"

namespace pnsim::cli {

ResultsFile::ResultsFile(std::filesystem::path path, bool resume) : path_(std::move(path)) {
    if (is_stream(path_)) {
        throw Error(SourcePosition::in(path_.string()), "results that can be resumed need a plain file", "Name one");
    }
    constexpr mode_t for_all = 0666;                                                        // less the umask
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, for_all);  // NOLINT(*-vararg)
    if (descriptor_ < 0) fail();
    try {
        read(resume);
    } catch (...) {
        close(descriptor_);
        throw;
    }
}

ResultsFile::~ResultsFile() {
    std::error_code ignored;
    is_kept_ ? void(fsync(descriptor_)) : void(std::filesystem::remove(path_, ignored));
    close(descriptor_);
}

void ResultsFile::read(bool resume) {
    const SourcePosition source = SourcePosition::in(path_.string());
    // Some network file systems have no locks, and then this fails for another reason.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw Error(source, "another sweep is writing the file", "Wait for it, or choose another name");
    }
    std::ifstream stream(path_, std::ios::binary);
    if (!stream) fail();
    std::ostringstream buffer;
    buffer << stream.rdbuf();
    const std::string text = std::move(buffer).str();
    StoredPoints stored = read_stored(text, source);
    if (!resume && !stored.points.empty()) {
        throw Error(source,
                    "it holds " + std::to_string(stored.points.size()) + " finished point" +
                        (stored.points.size() == 1 ? "" : "s") + " of an earlier sweep",
                    "Add --resume to go on from there, or remove the file to start anew");
    }
    if (ftruncate(descriptor_, static_cast<off_t>(stored.whole_bytes)) != 0) fail();
    if (stored.whole_bytes == 0) lead_ = stored_header();
    if (stored.whole_bytes > 0 && text[stored.whole_bytes - 1] != '\n') lead_ = "\n";
    earlier_ = std::move(stored.points);
    is_kept_ = !earlier_.empty();
}

void ResultsFile::append(const std::vector<std::string>& factors, const SweepPoint& point) {
    const std::string line = std::exchange(lead_, {}) + as_stored_line(factors, point);
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t written = write(descriptor_, rest.data(), rest.size());
        if (written < 0) fail();
        rest.remove_prefix(static_cast<std::size_t>(written));
    }
    is_kept_ = true;
}

void ResultsFile::fail() const { refuse_to_write(path_); }

}  // namespace pnsim::cli
