// Changes, expands and writes the nets that Python holds.
#include "loaded_net.hpp"

#include <utility>

#include "pnsim/experiment/describe.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/constants.hpp"
#include "pnsim/net/flatten.hpp"

namespace pnsim::python {
namespace {

Rendered written(const Net& net, const std::filesystem::path& file) {
    const Format format = format_of(file);
    std::ignore = describe(net);  // A bad model is refused here, and not when the copy is opened.
    const Constants constants(net);
    Written text = write_net(net, format, {[&constants](const Expression& maybe_constant) {
                                 try {
                                     return std::optional(constants.value_of(maybe_constant));
                                 } catch (const Error&) {
                                     return std::optional<double>();
                                 }
                             }});
    return {std::move(text.text), std::move(text.notes)};
}

}  // namespace

void FilesRead::add(const std::filesystem::path& file) {
    std::error_code unknown;
    const std::scoped_lock lock(mutex_);
    files_.insert(std::filesystem::absolute(file, unknown).string());
}

std::vector<std::string> FilesRead::all() const {
    const std::scoped_lock lock(mutex_);
    return {files_.begin(), files_.end()};
}

LoadedNet::LoadedNet(LoadOptions options) : loading(std::move(options)) {
    loading.read_dot = read_dot;
    loading.before_reading = [read = files](const std::filesystem::path& file) { read->add(file); };
}

Net LoadedNet::expanded() const {
    Net flat = is_flat(net) ? net : flatten(net);
    load_data(flat, {}, loading);
    return flat;
}

Answer LoadedNet::answer() const {
    const auto flat = shared(expanded());
    Answer all;
    all.forms["json"] = [flat](const View&) { return Rendered{as_json(describe(*flat))}; };
    all.forms["table"] = [flat](const View& view) { return Rendered{as_table(describe(*flat), view.table)}; };
    all.forms["picture"] = [flat](const View& view) { return draw(*flat, picture_format(view.file), view.look); };
    all.forms["model"] = [flat](const View& view) { return written(*flat, view.file); };
    return all;
}

void LoadedNet::change(const std::string& kind, const std::string& name, const std::string& value) {
    if (kind == "set") set(net, name, value, SourcePosition::in("`set()`"));
    if (kind == "flow") set_flow(net, name, value, SourcePosition::in("`set_flow()`"));
    if (kind == "measure") set_measure(net, name, value, SourcePosition::in("`set_measure()`"));
    if (kind == "with") apply_file(net, value, loading);

    // A table of data may be long, and each row of a CSV file repeats this.
    constexpr std::size_t longest = 200;
    std::string shown =
        kind == "with" ? std::filesystem::path(value).filename().string() : name + "=" + without_folders(value);
    if (shown.size() > longest) shown = name + "=...";
    changes += (changes.empty() ? "--" : " --") + kind + " '" + shown + "'";
}

}  // namespace pnsim::python
