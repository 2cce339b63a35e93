#include "formats/xml.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <charconv>

#include "model/words.hpp"

namespace pnsim::formats {
namespace {

std::string_view local(std::string_view name) { return name.substr(name.find(':') + 1); }

int line_at(std::string_view text, std::size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

/// tinyxml2 leaves entities unexpanded, and turns &#0; and surrogates into broken text.
void check_references(std::string_view text, const SourcePosition& source) {
    if (const std::size_t at = text.find("<!ENTITY"); at != std::string_view::npos) {
        throw Error(source.at_line(line_at(text, at)), "the file declares an XML entity",
                    "Write its text in its place");
    }
    for (std::size_t at = text.find("&#"); at != std::string_view::npos; at = text.find("&#", at + 1)) {
        const bool hex = text.substr(at + 2).starts_with('x');
        const std::string_view digits = text.substr(at + (hex ? 3 : 2));
        std::uint64_t code = ' ';
        const auto fault = std::from_chars(digits.data(), digits.data() + digits.size(), code, hex ? 16 : 10).ec;
        if (fault == std::errc::result_out_of_range || code == 0 || (code >= 0xd800 && code <= 0xdfff) ||
            code > 0x10ffff) {
            throw Error(source.at_line(line_at(text, at)), "a character reference names no character", "Remove it");
        }
    }
}

std::pair<std::string, std::string> explain(tinyxml2::XMLError error) {
    switch (error) {
        case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT:
            return {"the element that opens here is closed by another's end tag", "Match each <name> with a </name>"};
        case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
            return {"an attribute is repeated, not in quotes, or cut short", "Write each once, as name=\"value\""};
        case tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED: return {"the elements are nested too deep", "Nest fewer pages"};
        case tinyxml2::XML_ERROR_PARSING_DECLARATION:
            return {"a <?...?> is broken, or stands elsewhere than at the start", "Mend or remove it"};
        case tinyxml2::XML_ERROR_PARSING_COMMENT: return {"a comment is not closed", "End it with -->"};
        default:
            return {"the XML is broken here, or the element that opens here is never closed",
                    "Check that the file is whole, and write < in text as &lt;"};
    }
}

}  // namespace

std::string_view Element::name() const { return local(element_->Name()); }

SourcePosition Element::position() const { return source_->at_line(element_->GetLineNum()); }

std::optional<std::string_view> Element::attribute(const char* name) const {
    const char* value = element_->Attribute(name);
    return value == nullptr ? std::nullopt : std::optional<std::string_view>(value);
}

std::string_view Element::required(const char* name) const {
    if (const auto value = attribute(name)) return *value;
    refuse("this <" + printable(this->name()) + "> has no " + name, "Add " + std::string(name) + "=\"...\"");
}

std::vector<std::pair<std::string_view, std::string_view>> Element::attributes() const {
    std::vector<std::pair<std::string_view, std::string_view>> found;
    for (const auto* attribute = element_->FirstAttribute(); attribute != nullptr; attribute = attribute->Next()) {
        const std::string_view name = attribute->Name();
        if (!name.starts_with("xmlns")) found.emplace_back(name, attribute->Value());
    }
    return found;
}

std::optional<Point> Element::point(const char* x, const char* y) const {
    const auto across = as_number(attribute(x).value_or(""));
    const auto down = as_number(attribute(y).value_or(""));
    return across && down ? std::optional(Point{*across, *down}) : std::nullopt;
}

std::string Element::text() const {
    std::string joined;
    for (const auto* node = element_->FirstChild(); node != nullptr; node = node->NextSibling()) {
        if (node->ToText() != nullptr) joined += node->Value();
    }
    return std::string(trimmed(joined));
}

std::string Element::label() const {
    if (const auto inner = child("text")) return inner->text();
    if (const auto inner = child("value")) return inner->text();
    if (const auto value = attribute("value")) return std::string(trimmed(*value));
    return text();
}

std::vector<Element> Element::children() const {
    std::vector<Element> found;
    for (auto* at = element_->FirstChildElement(); at != nullptr; at = at->NextSiblingElement())
        found.emplace_back(at, source_);
    return found;
}

std::optional<Element> Element::child(std::string_view name) const {
    for (auto* at = element_->FirstChildElement(); at != nullptr; at = at->NextSiblingElement()) {
        if (local(at->Name()) == name) return Element(at, source_);
    }
    return std::nullopt;
}

std::optional<Element> Element::take(std::string_view name) const {
    const std::optional<Element> found = child(name);
    if (!found) return found;
    found->mark_read();
    for (auto* at = found->element_->NextSiblingElement(); at != nullptr; at = at->NextSiblingElement()) {
        if (local(at->Name()) == name)
            Element(at, source_).refuse("this is a second <" + std::string(name) + ">", "Remove one");
    }
    return found;
}

std::vector<Element> Element::take_tool(std::string_view tool) const {
    std::vector<Element> found;
    for (auto* at = element_->FirstChildElement(); at != nullptr; at = at->NextSiblingElement()) {
        const Element candidate(at, source_);
        if (candidate.name() != "toolspecific" || candidate.attribute("tool") != tool) continue;
        candidate.mark_read();
        found.push_back(candidate);
    }
    return found;
}

void Element::mark_read() const { element_->SetUserData(element_); }

bool Element::was_read() const { return element_->GetUserData() != nullptr; }

std::optional<Element> Element::next_within(const Element& top) const {
    if (auto* inner = element_->FirstChildElement()) return Element(inner, source_);
    for (tinyxml2::XMLNode* at = element_; at != top.element_; at = at->Parent()) {
        if (auto* next = at->NextSiblingElement()) return Element(next, source_);
    }
    return std::nullopt;
}

void Element::refuse(const std::string& cause, const std::string& mend) const { throw Error(position(), cause, mend); }

XmlDocument::XmlDocument(const std::string& text, SourcePosition source)
    : source_(std::move(source)), document_(std::make_unique<tinyxml2::XMLDocument>()) {
    check_references(text, source_);
    if (document_->Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
        const auto [cause, mend] = explain(document_->ErrorID());
        throw Error(source_.at_line(document_->ErrorLineNum()), cause, mend);
    }
    auto* root = document_->RootElement();
    if (root == nullptr)
        throw Error(source_, "the file has no XML element", "A PNML file holds <pnml><net>...</net></pnml>");
    if (auto* second = root->NextSiblingElement()) {
        Element(second, &source_).refuse("this is a second root element", "Put all nets inside one <pnml>");
    }
}

XmlDocument::~XmlDocument() = default;

Element XmlDocument::root() const { return {document_->RootElement(), &source_}; }

bool XmlDocument::has_comment_with(std::string_view words) const {
    for (const tinyxml2::XMLNode* parent : {static_cast<tinyxml2::XMLNode*>(document_.get()),
                                            static_cast<tinyxml2::XMLNode*>(document_->RootElement())}) {
        for (const auto* node = parent->FirstChild(); node != nullptr; node = node->NextSibling()) {
            if ((node->ToComment() != nullptr || node->ToDeclaration() != nullptr) &&
                std::string_view(node->Value()).find(words) != std::string_view::npos)
                return true;
        }
    }
    return false;
}

}  // namespace pnsim::formats
