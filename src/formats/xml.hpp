// A wrapper round tinyxml2 that finds elements by their local names, and refuses what tinyxml2 would misread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pnsim/model/net.hpp"

namespace tinyxml2 {
class XMLDocument;
class XMLElement;
}  // namespace tinyxml2

namespace pnsim::formats {

/// Whether the text begins as an HTML page does. Such a page is seldom well-formed XML, so ask before parsing.
[[nodiscard]] bool is_html(std::string_view text);

/// A handle to an XML element, valid as long as its document. An element remembers whether it was read, so that what no
/// reader understood can be reported.
class Element {
public:
    Element(tinyxml2::XMLElement* element, const SourcePosition* source) : element_(element), source_(source) {}

    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] SourcePosition position() const;
    [[nodiscard]] std::optional<std::string_view> attribute(const char* name) const;
    /// The value of an attribute. Throws Error if it is missing.
    [[nodiscard]] std::string_view required(const char* name) const;
    /// The point that two attributes give; nothing unless both are finite numbers.
    [[nodiscard]] std::optional<Point> point(const char* x = "x", const char* y = "y") const;
    /// All attributes except namespace declarations.
    [[nodiscard]] std::vector<std::pair<std::string_view, std::string_view>> attributes() const;
    /// Its own text, trimmed.
    [[nodiscard]] std::string text() const;
    /// What a PNML label says: the text of its `text` or `value` child, its `value` attribute, or its own text.
    [[nodiscard]] std::string label() const;

    [[nodiscard]] std::vector<Element> children() const;
    [[nodiscard]] std::optional<Element> child(std::string_view name) const;
    /// Marks that child as read. Throws Error if there are two.
    std::optional<Element> take(std::string_view name) const;  // NOLINT(*-nodiscard): may be called only to mark
    /// Marks and returns the `toolspecific` children of that tool.
    std::vector<Element> take_tool(std::string_view tool) const;  // NOLINT(*-nodiscard)
    void mark_read() const;
    [[nodiscard]] bool was_read() const;

    /// Whether it, or any element inside it, satisfies the test.
    template <class Test>
    [[nodiscard]] bool contains(const Test& test) const {
        for (std::optional<Element> at = *this; at; at = at->next_within(*this)) {
            if (test(*at)) return true;
        }
        return false;
    }

    /// Visits it and every element inside it, in the order of the file.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (std::optional<Element> at = *this; at; at = at->next_within(*this)) visit(*at);
    }

    [[noreturn]] void throw_error(const std::string& cause, const std::string& hint = {}) const;

private:
    [[nodiscard]] std::optional<Element> next_within(const Element& top) const;

    tinyxml2::XMLElement* element_;
    const SourcePosition* source_;
};

/// A parsed XML document, which owns its elements.
class XmlDocument {
public:
    /// Throws Error unless the text is one well-formed element.
    XmlDocument(const std::string& text, SourcePosition source);
    XmlDocument(const XmlDocument&) = delete;
    XmlDocument(XmlDocument&&) = delete;
    XmlDocument& operator=(const XmlDocument&) = delete;
    XmlDocument& operator=(XmlDocument&&) = delete;
    ~XmlDocument();

    [[nodiscard]] Element root() const;
    /// Whether the XML declaration or a comment at the top level holds these words.
    [[nodiscard]] bool has_comment_with(std::string_view words) const;

private:
    SourcePosition source_;
    std::unique_ptr<tinyxml2::XMLDocument> document_;
};

}  // namespace pnsim::formats
