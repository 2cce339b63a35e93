// A net as Python holds it.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "answer.hpp"
#include "pnsim/formats/load.hpp"

namespace pnsim::python {

/// The files that were read for a model, so that nothing is saved over them. Any thread may add to it.
class FilesRead {
public:
    void add(const std::filesystem::path& file);
    [[nodiscard]] std::vector<std::string> all() const;

private:
    mutable std::mutex mutex_;
    std::set<std::string> files_;
};

/// Python never changes one of these, but makes a changed copy. So work on other threads needs no lock, and a change
/// that fails leaves the net as it was.
struct LoadedNet {
    explicit LoadedNet(LoadOptions options = {});

    /// The net without loops and modules, and with the data of files that were named after it was loaded.
    [[nodiscard]] Net expanded() const;
    /// Its description, its picture, and its text in each format.
    [[nodiscard]] Answer answer() const;
    /// `kind` is "set", "flow", "measure" or "with". The last applies the file that `value` names.
    void change(const std::string& kind, const std::string& name, const std::string& value);

    Net net;
    std::shared_ptr<FilesRead> files = std::make_shared<FilesRead>();
    LoadOptions loading;  ///< It adds to `files`.
    std::string changes;  ///< for Provenance::changes, as the command line would give them
};

}  // namespace pnsim::python
