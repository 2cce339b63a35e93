#pragma once

#include <filesystem>
#include <string>

namespace pnsim::test {

struct Reply {
    int status = 0;
    std::string out;
    std::string err;
};

/// A scratch folder in which commands find the program as `pnsim`, and the examples in `pnml/`.
class Shell {
public:
    Shell();
    Shell(const Shell&) = delete;
    Shell(Shell&&) = delete;
    Shell& operator=(const Shell&) = delete;
    Shell& operator=(Shell&&) = delete;
    ~Shell();

    Reply run(const std::string& command) const;  // NOLINT(*-nodiscard): some are run for their files
    void write(const std::string& file, const std::string& text) const;
    [[nodiscard]] std::string read(const std::string& file) const;
    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

private:
    std::filesystem::path folder_;
};

}  // namespace pnsim::test
