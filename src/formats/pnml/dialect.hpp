// The interface between the PNML reader and the dialects, which are the extensions that each tool adds to PNML.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/readers.hpp"

namespace pnsim::formats {

/// An arc as it was read, before the ids of its ends are resolved.
struct ArcDraft {
    std::string id;
    std::string source;
    std::string target;
    ArcKind kind = ArcKind::input;  ///< an ordinary arc counts as an input until its ends are known
    std::optional<Expression> weight;
    SourcePosition position;
    std::vector<Point> bends;
    bool is_for_other_tools = false;  ///< the arc is in the file only for other tools, and is not part of the net

    [[nodiscard]] std::string called() const;
    void set_weight(std::string_view text, const Element& from) {
        weight.emplace(text, from.position(), "the weight of " + called());
    }
};

/// The reader of one dialect. A file may be in several at once. Each dialect sees every element in turn, and takes the
/// children that it understands. The standard labels come next, and last pnsim's own settings, which override all.
class Dialect {
public:
    Dialect() = default;
    Dialect(const Dialect&) = delete;
    Dialect(Dialect&&) = delete;
    Dialect& operator=(const Dialect&) = delete;
    Dialect& operator=(Dialect&&) = delete;
    virtual ~Dialect() = default;

    /// The name to report, or empty if the dialect need not be reported.
    [[nodiscard]] virtual std::string name() const = 0;
    /// Is called before any node is read. A node or arc that it marks as read is left out of the net.
    virtual void read_net(const Element& /*element*/, Net& /*net*/) {}
    virtual void read_place(const Element& /*element*/, Place& /*place*/) {}
    virtual void read_transition(const Element& /*element*/, Transition& /*transition*/) {}
    /// The draft stays where it is until `finish` has returned.
    virtual void read_arc(const Element& /*element*/, ArcDraft& /*arc*/) {}
    /// Is called when the whole net has been read.
    virtual void finish(Net& /*net*/) {}
};

/// The features of a document by which its dialects are recognised.
struct Evidence {
    const XmlDocument& document;
    Element net;
    std::set<std::string> tools;  ///< the tool of every <toolspecific>
    std::set<std::string> paths;  ///< "parent/child" and "element@attribute", of every element

    Evidence(const XmlDocument& whole, const Element& chosen);
    [[nodiscard]] bool has(const std::string& path) const { return paths.contains(path); }
};

/// Each of these returns null unless the net is in its dialect.
[[nodiscard]] std::unique_ptr<Dialect> tapaal_dialect(const Evidence& evidence);
[[nodiscard]] std::unique_ptr<Dialect> pipe_dialect(const Evidence& evidence);
[[nodiscard]] std::unique_ptr<Dialect> tina_dialect(const Evidence& evidence);
[[nodiscard]] std::unique_ptr<Dialect> prom_dialect(const Evidence& evidence);
[[nodiscard]] std::unique_ptr<Dialect> woped_dialect(const Evidence& evidence);
[[nodiscard]] std::unique_ptr<Dialect> yasper_dialect(const Evidence& evidence);
[[nodiscard]] std::unique_ptr<Dialect> petri_obj_model_dialect(const Evidence& evidence);
[[nodiscard]] std::unique_ptr<Dialect> greatspn_export_dialect(const Evidence& evidence);
/// Throws Error for a coloured net of another kind.
[[nodiscard]] std::unique_ptr<Dialect> symmetric_net_dialect(const Evidence& evidence);

[[nodiscard]] std::unique_ptr<Dialect> standard_labels();
[[nodiscard]] std::unique_ptr<Dialect> own_settings(MachineLabels& labels);

/// The positions in the element's <graphics>.
[[nodiscard]] std::vector<Point> points_of(const Element& element);

/// Whether the <net> has a node, and is not a component that was switched off in TAPAAL.
[[nodiscard]] bool is_in_use(const Element& net);

/// Marks that label of `parent` as read, and gives the element that holds its text. Throws Error if the label has a
/// structure, as the labels of a coloured net do.
[[nodiscard]] std::optional<Element> take_label(const Element& parent, std::string_view name);

/// Parses the element's own text as a number. Throws Error if it is not one.
[[nodiscard]] double number_in(const Element& element);

/// Sets the arc's kind from any of its spellings. Throws Error for an unknown one.
void set_kind(ArcDraft& arc, std::string_view spelling, const Element& where);

}  // namespace pnsim::formats
