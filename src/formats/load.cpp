// Tells which form a file is in, and finds the modules that it names.
#include "pnsim/formats/load.hpp"

#include <map>
#include <set>

#include "formats/pnml/walker.hpp"
#include "formats/readers.hpp"
#include "formats/text.hpp"
#include "formats/xml.hpp"
#include "model/words.hpp"

namespace pnsim {
namespace {

namespace fs = std::filesystem;
using formats::Element;

constexpr std::size_t deepest_file = 64;

[[noreturn]] void refuse_foreign(const Element& root) {
    const std::string_view name = root.name();
    if (name == "html")
        root.refuse("this is an HTML page, not a net", "If it came from the web, download the raw file");
    if (name == "workspaceElements" || root.attribute("netclass") == "SCPN") {
        root.refuse("this is a coloured net, and pnsim's tokens have no colour",
                    "Unfold it to a place/transition net, and open that");
    }
    static const std::map<std::string_view, std::string> tools{
        {"tpn-editor", "ORIS"}, {"Snoopy", "Snoopy"}, {"document", "PNEditor or Petriflow"}, {"net", "TimeNET"}};
    if (const auto tool = tools.find(name); tool != tools.end()) {
        root.refuse("this is " + tool->second + "'s own format, which pnsim does not read",
                    "Export the net as PNML or type it as .pn, and add its timing with --set or --with");
    }
    root.refuse("the root element is " + quote(name) + ", not 'pnml'", "Export the net as PNML");
}

Net read_xml(const std::string& text, const SourcePosition& source, const LoadOptions& options) {
    const formats::XmlDocument document(text, source);
    const Element root = document.root();
    if (root.name() == "project") return formats::read_greatspn_project(root, options);
    if (root.name() != "pnml" && (root.name() != "net" || root.attribute("netclass"))) refuse_foreign(root);
    return formats::read_pnml(document, options);
}

// NOLINTBEGIN(misc-no-recursion): files nest at most `deepest_file` deep, and none twice.
class Loader {
public:
    explicit Loader(const LoadOptions& options) : options_(options) {}

    Net read(std::string_view bytes, const fs::path& file) {
        const SourcePosition source = SourcePosition::in(file.string());
        const std::string text = formats::decode(bytes, options_.encoding, source);
        if (trimmed(text).empty()) throw Error(source, "the file is empty", "Save the model again");
        const std::string extension = lower_case(file.extension().string());
        Net net{.position = source, .dialect = ".pn text"};
        if (trimmed(text).starts_with('<')) {
            net = read_xml(text, source, open_.empty() ? options_ : LoadOptions{});
        } else if (extension == ".pnml" || extension == ".xml" || extension == ".pnpro") {
            throw Error(source.at_line(1), "this is not XML",
                        "Save the net as PNML, or name a text model .pn and a table .csv");
        } else if (extension == ".csv" || extension == ".tsv" ||
                   (extension != ".pn" && text.find("->") == std::string::npos)) {
            net = formats::read_blocks(text, source);
        } else {
            add_text(net, text, file);
        }
        if (net.places.empty() && net.transitions.empty() && net.statements.empty()) {
            throw Error(source, "the net is empty", "Add places and transitions");
        }
        load_data(net, file.parent_path(), options_);
        return net;
    }

    void add_text(Net& net, const std::string& text, const fs::path& file) {
        std::error_code unknown;
        const auto opened = open_.insert(fs::weakly_canonical(file, unknown)).first;
        formats::read_text(
            text, SourcePosition::in(file.string()),
            [&](const Mention& name) { return module(name, file.parent_path()); }, net);
        open_.erase(opened);
    }

private:
    /// A literal name is a path. A bare word is a .pn file beside the one that uses it.
    std::shared_ptr<const Net> module(const Mention& name, const fs::path& folder) {
        const fs::path file = folder / (name.literal ? name.name : name.name + ".pn");
        std::error_code unknown;
        const fs::path key = fs::weakly_canonical(file, unknown);
        if (open_.contains(key) && !name.literal) return from_library(name);
        if (open_.contains(key) || open_.size() > deepest_file) {
            throw Error(name.position,
                        "the module " + quote(name.name) +
                            (open_.contains(key) ? " uses itself" : " is nested more than 64 deep"),
                        "Repeat a module with a loop");
        }
        if (const auto known = modules_.find(key); known != modules_.end()) return known->second;
        if (!fs::is_regular_file(file, unknown)) {
            if (!name.literal) return from_library(name);
            throw Error(name.position, "there is no file " + quote(file.string()),
                        "Give its path from this file's folder");
        }
        auto net = std::make_shared<const Net>(read(formats::read_file(file), file));
        return modules_[key] = std::move(net);
    }

    std::shared_ptr<const Net> from_library(const Mention& name) {
        std::vector<std::string> known;
        for (const formats::LibraryModule& module : formats::module_library()) {
            known.emplace_back(module.name);
            if (module.name != name.name) continue;
            auto& net = modules_["library:" + name.name];
            if (!net) net = std::make_shared<const Net>(read(module.text, "library:" + name.name + ".pn"));
            return net;
        }
        throw Error(
            name.position,
            "there is no module " + quote(name.name) + " above, in the library, or in another .pn file beside this one",
            suggest(name.name, known, "modules in the library"));
    }

    const LoadOptions& options_;
    std::set<fs::path> open_;
    std::map<fs::path, std::shared_ptr<const Net>> modules_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Net load_net(const fs::path& file, const LoadOptions& options) {
    return Loader(options).read(formats::read_file(file), file);
}

Net read_net(std::string_view bytes, const std::string& name, const LoadOptions& options) {
    return Loader(options).read(bytes, name);
}

void apply_file(Net& net, const fs::path& file, const LoadOptions& options) {
    Loader(options).add_text(
        net, formats::decode(formats::read_file(file), options.encoding, SourcePosition::in(file.string())), file);
    load_data(net, file.parent_path(), options);
}

}  // namespace pnsim
