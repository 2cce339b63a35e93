// Tells which form a file is in, and finds the modules that it names.
#include "pnsim/formats/load.hpp"

#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "formats/embedded.hpp"
#include "formats/machine/forms.hpp"
#include "formats/readers.hpp"
#include "formats/text.hpp"
#include "formats/xml.hpp"
#include "pnsim/formats/machine.hpp"
#include "support/look_alikes.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

namespace fs = std::filesystem;
using formats::Element;

constexpr std::size_t max_file_depth = 64;

/// The kind of model that the caller expects. It decides how a file is read that could be of either kind, such as a
/// state-machine net or a broken table.
enum class Wanted : std::uint8_t { net, machine, either };

[[noreturn]] void refuse_foreign(const Element& root) {
    const std::string_view name = root.name();
    if (name == "definitions" && (root.child("process") || root.child("collaboration"))) {
        root.throw_error("this is a BPMN process model, not a Petri net",
                         "Convert it to a Petri net in ProM or pm4py, and export that as PNML");
    }
    if (name == "workspaceElements" || root.attribute("netclass") == "SCPN") {
        root.throw_error("this is a coloured net, and pnsim's tokens have no colour",
                         "Unfold it to a place/transition net, and open that");
    }
    static const std::map<std::string_view, std::string> tools{
        {"tpn-editor", "ORIS"}, {"Snoopy", "Snoopy"}, {"document", "PNEditor or Petriflow"}, {"net", "TimeNET"}};
    if (const auto tool = tools.find(name); tool != tools.end()) {
        root.throw_error("this is " + tool->second + "'s own format, which pnsim does not read",
                         "Export the net as PNML or type it as .pn, and add its timing with `set()` or `apply_file()`");
    }
    root.throw_error("the root element is " + quote(name) + ", not 'pnml'", "Export the net as PNML");
}

/// The names of a machine that its format declares separately from the moves.
enum class Declared : std::uint8_t { nothing, states, states_and_inputs };

std::optional<std::string> first_look_alike(const Symbols& names, const std::string& noun) {
    const auto pairs = look_alikes(names, Likeness::in_print);
    if (pairs.empty()) return std::nullopt;
    const std::string_view first = names[pairs.front().first];
    const std::string_view second = names[pairs.front().second];
    return noun + " " + quote(second) + " differs from " + quote(first) + " " + how_it_differs(second, first);
}

void note_look_alike(const Symbols& names, const std::string& noun, Notes& notes) {
    if (const auto found = first_look_alike(names, noun)) notes.push_back("The " + *found + ". They count as two.");
}

template <class SomeNode>
Symbols names_of_nodes(const std::vector<SomeNode>& nodes) {
    Symbols names;
    for (const Node& node : nodes) names.add(node.name.empty() ? node.id : node.name);
    return names;
}

/// Handles two names that look the same in print. If a name is created just by being used, one of the two is taken for
/// a typing error and the file is refused. If the file declares both, they stay distinct, with a note.
Machine checked(Machine machine, Declared declared, const SourcePosition& source) {
    const auto check_names = [&](const Symbols& names, const std::string& noun, bool are_declared) {
        if (are_declared) return note_look_alike(names, noun, machine.notes);
        if (const auto found = first_look_alike(names, noun))
            throw Error(source, "the " + *found, "Type both alike; if they are two, rename one");
    };
    check_names(machine.states, "state", declared >= Declared::states);
    check_names(machine.inputs, "input", declared == Declared::states_and_inputs);
    check_names(machine.outputs, "output", declared == Declared::states_and_inputs);
    return machine;
}

Model read_xml(const std::string& text, const SourcePosition& source, const LoadOptions& options, Wanted wanted) {
    if (formats::is_html(text)) {
        throw Error(
            source.at_line(1), "this is an HTML page, not a net",
            "If it came from the web, download the raw file. If it is a tool's report, save the net itself as PNML");
    }
    const formats::XmlDocument document(text, source);
    const Element root = document.root();
    if (root.name() == "structure") {
        const bool is_own = document.has_comment_with(formats::own_jflap_comment);
        return checked(formats::read_jflap(root), is_own ? Declared::states_and_inputs : Declared::states, source);
    }
    if (root.name() == "project") return formats::read_greatspn_project(root, options);
    if (root.name() != "pnml" && (root.name() != "net" || root.attribute("netclass"))) refuse_foreign(root);
    formats::MachineLabels labels{.are_expected = wanted == Wanted::machine};
    Net net = formats::read_pnml(document, options, labels);
    if (wanted == Wanted::machine || (labels.kind && wanted == Wanted::either))
        return checked(formats::machine_of(net, labels), labels.kind ? Declared::states_and_inputs : Declared::states,
                       source);
    return net;
}

/// Whether D- or D+ stands alone in one of the first rows. The row below it would look like the header of a machine.
bool has_textbook_heading(const formats::Sheet& sheet) {
    constexpr std::size_t max_rows = 8;
    for (std::size_t row = 0; row < std::min(max_rows, sheet.size()); ++row) {
        const std::size_t first = sheet.indent(row);
        if (sheet.line(row).width == first + 1 && !formats::textbook_block(sheet.cell(row, first)).empty()) return true;
    }
    return false;
}

Model read_table(std::string text, const SourcePosition& source, const LoadOptions& options, Wanted wanted) {
    if (formats::looks_like_headed_matrices(text)) return formats::read_headed_matrices(text, source, options);
    const formats::Sheet sheet(text, formats::Columns::several, source);
    std::string().swap(text);  // This frees the text, which is as large as the model.
    if (has_textbook_heading(sheet)) return formats::read_blocks(sheet, options);
    const std::string corner = sheet.size() == 0 ? "" : lower_case(sheet.cell(0, 0));
    const bool begins_with_arcs = corner == "pre" || corner == "post" || corner == "incidence";
    if ((wanted == Wanted::machine && !begins_with_arcs) || formats::looks_like_machine(sheet))
        return checked(formats::read_machine_table(sheet), Declared::states_and_inputs, source);
    return formats::read_blocks(sheet, options);
}

/// A misspelt name would add a state, so the names count as declared if the file's `.s` line has the right number.
Machine read_kiss2_text(const std::string& text, const SourcePosition& source) {
    Machine machine = formats::read_kiss2(text, source);
    const bool is_counted = text.find("\n.s " + std::to_string(machine.states.size()) + "\n") != std::string::npos;
    return checked(std::move(machine), is_counted ? Declared::states_and_inputs : Declared::nothing, source);
}

Machine read_dot_text(const std::string& text, const SourcePosition& source, const LoadOptions& options) {
    // pnsim writes each name as the machine had it, so no name in its own DOT is misspelt.
    const auto declared =
        text.starts_with("digraph machine {\nkind=") ? Declared::states_and_inputs : Declared::nothing;
    if (options.read_dot != nullptr) return checked(options.read_dot(text, source), declared, source);
    throw Error(source, "this is DOT, which Graphviz must read",
                "Link pnsim::graphviz, and set LoadOptions::read_dot to pnsim::read_dot");
}

// NOLINTBEGIN(misc-no-recursion): files nest at most `max_file_depth` deep, and none twice.
class Loader {
public:
    explicit Loader(const LoadOptions& options) : options_(options) {}

    Model read(std::string_view bytes, const fs::path& file, Wanted wanted) {
        return read_decoded(formats::decode(bytes, options_.encoding, SourcePosition::in(file.string())), file, wanted);
    }

    Model load(const fs::path& file, Wanted wanted) {
        if (const std::string name = file.string(); name.starts_with("re:")) {
            if (wanted == Wanted::net) throw Error({}, "a regular expression is no net", "See `load_machine()`");
            return from_regex(std::string_view(name).substr(3));
        }
        return read_decoded(formats::load_text(file, options_), file, wanted);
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
    Model read_decoded(std::string text, const fs::path& file, Wanted wanted) {
        const SourcePosition source = SourcePosition::in(file.string());
        if (trimmed(text).empty()) throw Error(source, "the file is empty", "Save the model again");
        Model model = parse(std::move(text), file, source, wanted);
        if (auto* machine = std::get_if<Machine>(&model)) {
            if (wanted == Wanted::net) {
                throw Error(source, "this is a machine, not a net",
                            "See `load_machine()`, or put it in a net with: use NAME = \"FILE\"(...)");
            }
            machine->position = source;
            check(*machine);
            return model;
        }
        Net& net = std::get<Net>(model);
        if (net.places.empty() && net.transitions.empty() && net.statements.empty()) {
            throw Error(source, "the net is empty", "Add places and transitions");
        }
        if (wanted == Wanted::machine) return checked(formats::machine_of(net, {}), Declared::states, source);
        // The Builder has already refused the look-alikes that are not declared.
        note_look_alike(names_of_nodes(net.places), "place", net.notes);
        note_look_alike(names_of_nodes(net.transitions), "transition", net.notes);
        // A module's data wait for the net that uses it, whose unit of time it may inherit.
        if (open_.empty()) load_data(net, file.parent_path(), options_);
        return model;
    }

    Model parse(std::string text, const fs::path& file, const SourcePosition& source, Wanted wanted) {
        const std::string extension = lower_case(file.extension().string());
        const auto is_one_of = [&](const auto&... extensions) { return ((extension == extensions) || ...); };
        if (extension == ".re")
            return checked(formats::read_regex_file(text, source), Declared::states_and_inputs, source);
        if (trimmed(text).starts_with('<') && !(extension == ".tsv" && text.starts_with('\t')))
            return read_xml(formats::with_blank_labels_marked(std::move(text)), source,
                            open_.empty() ? options_ : LoadOptions{}, wanted);
        if (is_one_of(".pnml", ".xml", ".pnpro", ".jff", ".jflap")) {
            throw Error(source.at_line(1), "this is not XML",
                        "Save the net as PNML, or name a text model .pn and a table .csv");
        }
        if (is_one_of(".csv", ".tsv")) return read_table(std::move(text), source, options_, wanted);
        if (extension == ".att") return checked(formats::read_att(text, source), Declared::states_and_inputs, source);
        if (extension != ".pn") {
            if (extension == ".mata" || formats::looks_like_mata(text))
                return checked(formats::read_mata(text, source), Declared::nothing, source);
            if (formats::looks_like_greatspn(text)) return formats::read_greatspn_net(text, file, options_);
            if (extension == ".lola" || formats::looks_like_lola(text)) return formats::read_lola(text, source);
            if (extension == ".ndr") return formats::read_tina_drawing(text, source);
            if (extension == ".net" || formats::looks_like_tina_net(text)) return formats::read_tina_net(text, source);
            if (is_one_of(".dot", ".gv") || formats::looks_like_dot(text)) return read_dot_text(text, source, options_);
            if (is_one_of(".kiss2", ".kiss") || formats::looks_like_kiss2(text)) return read_kiss2_text(text, source);
            if (!formats::has_arrow_of_net(text)) return read_table(std::move(text), source, options_, wanted);
        }
        Net net{.position = source, .dialect = ".pn text"};
        add_text(net, text, file);
        return net;
    }

    /// A literal name is a path. A bare word is a .pn file beside the one that uses it.
    formats::Module module(const Mention& name, const fs::path& folder) {
        const fs::path file = folder / (name.literal ? name.name : name.name + ".pn");
        std::error_code unknown;
        const fs::path key = fs::weakly_canonical(file, unknown);
        if (open_.contains(key) && !name.literal) return from_library(name);
        if (open_.contains(key) || open_.size() > max_file_depth) {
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
        Model model = load(file, Wanted::either);
        if (auto* net = std::get_if<Net>(&model)) return modules_[key] = {std::make_shared<const Net>(std::move(*net))};
        return modules_[key] = {nullptr, std::make_shared<const Machine>(std::get<Machine>(std::move(model)))};
    }

    formats::Module from_library(const Mention& name) {
        // Any .pn file can use these modules by name. docs/reference/text.md lists their ports and parameters.
        const std::array library{std::pair("station", formats::station_module()),
                                 std::pair("impatient_queue", formats::impatient_queue_module()),
                                 std::pair("batcher", formats::batcher_module()),
                                 std::pair("breakdown", formats::breakdown_module()),
                                 std::pair("shift", formats::shift_module())};
        std::vector<std::string> known;
        for (const auto& [title, text] : library) {
            if (known.emplace_back(title) != name.name) continue;
            auto& net = modules_["library:" + name.name].net;
            if (!net)
                net =
                    std::make_shared<const Net>(std::get<Net>(read(text, "library:" + name.name + ".pn", Wanted::net)));
            return {net};
        }
        throw Error(
            name.position,
            "there is no module " + quote(name.name) + " above, in the library, or in another .pn file beside this one",
            suggest(name.name, known, "modules in the library"));
    }

    const LoadOptions& options_;
    std::set<fs::path> open_;
    std::map<fs::path, formats::Module> modules_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Net load_net(const fs::path& file, const LoadOptions& options) {
    return std::get<Net>(Loader(options).load(file, Wanted::net));
}

Net read_net(std::string_view bytes, const std::string& name, const LoadOptions& options) {
    return std::get<Net>(Loader(options).read(bytes, name, Wanted::net));
}

Machine load_machine(const fs::path& file, const LoadOptions& options) {
    return std::get<Machine>(Loader(options).load(file, Wanted::machine));
}

Machine read_machine(std::string_view bytes, const std::string& name, const LoadOptions& options) {
    return std::get<Machine>(Loader(options).read(bytes, name, Wanted::machine));
}

Model load_net_or_machine(const fs::path& file, const LoadOptions& options) {
    return Loader(options).load(file, Wanted::either);
}

void apply_file(Net& net, const fs::path& file, const LoadOptions& options) {
    Loader(options).add_text(net, formats::load_text(file, options), file);
    load_data(net, file.parent_path(), options);
}

}  // namespace pnsim
