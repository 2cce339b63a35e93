#include "support/shell.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace pnsim::test {

namespace fs = std::filesystem;

Shell::Shell() {
    std::string name = fs::temp_directory_path() / "pnsim-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("no scratch folder");
    folder_ = name;
    fs::copy(PNSIM_SOURCE_DIR "/pnml", folder_ / "pnml", fs::copy_options::recursive);
    fs::create_directory(folder_ / "build");
    fs::create_symlink(PNSIM_PROGRAM, folder_ / "build/pnsim");
}

Shell::~Shell() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

Reply Shell::run(const std::string& command) const {
    write(".command", command);
    const int status = std::system(
        ("cd '" + folder_.string() + "' && PATH=\"$PWD/build:$PATH\" bash .command >.out 2>.err </dev/null").c_str());
    return {WEXITSTATUS(status), read(".out"), read(".err")};
}

void Shell::write(const std::string& file, const std::string& text) const {
    std::ofstream(folder_ / file, std::ios::binary) << text;
}

std::string Shell::read(const std::string& file) const {
    std::ostringstream text;
    text << std::ifstream(folder_ / file, std::ios::binary).rdbuf();
    return text.str();
}

}  // namespace pnsim::test
