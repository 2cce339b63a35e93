#include "formats/xml.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

std::string_view local(std::string_view name) { return name.substr(name.find(':') + 1); }

int line_at(std::string_view text, std::size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

/// The length of the comment, CDATA section or processing instruction that the text begins with; 0 if there is none.
/// What stands inside these is no markup. One that is never closed runs to the end of the text.
std::size_t verbatim_length(std::string_view text) {
    using Brackets = std::pair<std::string_view, std::string_view>;
    for (const auto& [opening, closing] : {Brackets{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}}) {
        if (!text.starts_with(opening)) continue;
        const std::size_t end = text.find(closing, opening.size());
        return end == std::string_view::npos ? text.size() : end + closing.size();
    }
    return 0;
}

/// Whether the text begins with a reference such as &#0;, which tinyxml2 would turn into broken text.
bool begins_with_bad_reference(std::string_view text) {
    if (!text.starts_with("&#")) return false;
    const bool hex = text.substr(2).starts_with('x');
    const std::string_view digits = text.substr(hex ? 3 : 2);
    std::uint64_t code = ' ';
    const auto fault = std::from_chars(digits.data(), digits.data() + digits.size(), code, hex ? 16 : 10).ec;
    return fault == std::errc::result_out_of_range || code == 0 || (code >= 0xd800 && code <= 0xdfff) ||
           code > 0x10ffff;
}

/// Refuses what tinyxml2 would misread: declared entities, which it leaves unexpanded, and bad references. It also
/// rejects processing instructions inside the document. If there are any, the result is a copy of the text without
/// them.
std::optional<std::string> prepared_for_parser(std::string_view text, const SourcePosition& source) {
    std::optional<std::string> copy;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '<' && text[at] != '&') continue;
        const std::string_view rest = text.substr(at);
        if (rest.starts_with("<!ENTITY")) {
            throw Error(source.at_line(line_at(text, at)), "the file declares an XML entity",
                        "Write its text in its place");
        }
        if (begins_with_bad_reference(rest))
            throw Error(source.at_line(line_at(text, at)), "a character reference names no character", "Remove it");
        const std::string_view verbatim = rest.substr(0, verbatim_length(rest));
        if (verbatim.empty()) continue;
        const bool is_declaration = verbatim.substr(0, verbatim.find_first_of(" \t\r\n")) == "<?xml";
        if (verbatim.starts_with("<?") && verbatim.ends_with("?>") && !is_declaration) {
            // tinyxml2 skips <!...>. The instruction keeps its length and its line breaks, so lines keep their numbers.
            if (!copy) copy = text;
            for (std::size_t i = at + 2; i + 1 < at + verbatim.size(); ++i) (*copy)[i] = text[i] == '\n' ? '\n' : ' ';
            (*copy)[at + 1] = '!';
        }
        at += verbatim.size() - 1;
    }
    return copy;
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

bool is_html(std::string_view text) {
    for (text = trimmed(text); verbatim_length(text) > 0;) text = trimmed(text.substr(verbatim_length(text)));
    const std::string start = lower_case(text.substr(0, 20));
    const std::string_view tag = std::string_view(start).substr(0, start.find_first_of(" \t\r\n/>"));
    constexpr std::array first_tags{"<html", "<head", "<body", "<meta", "<style", "<table", "<div"};
    return start.starts_with("<!doctype html") || std::ranges::find(first_tags, tag) != first_tags.end();
}

std::string_view Element::name() const { return local(element_->Name()); }

SourcePosition Element::position() const { return source_->at_line(element_->GetLineNum()); }

std::optional<std::string_view> Element::attribute(const char* name) const {
    const char* value = element_->Attribute(name);
    return value == nullptr ? std::nullopt : std::optional<std::string_view>(value);
}

std::string_view Element::required(const char* name) const {
    if (const auto value = attribute(name)) return *value;
    throw_error("this <" + printable(this->name()) + "> has no " + name, "Add " + std::string(name) + "=\"...\"");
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
            Element(at, source_).throw_error("this is a second <" + std::string(name) + ">", "Remove one");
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

void Element::throw_error(const std::string& cause, const std::string& hint) const {
    throw Error(position(), cause, hint);
}

XmlDocument::XmlDocument(const std::string& text, SourcePosition source)
    : source_(std::move(source)), document_(std::make_unique<tinyxml2::XMLDocument>()) {
    const std::optional<std::string> prepared = prepared_for_parser(text, source_);
    if (document_->Parse(prepared ? prepared->data() : text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
        const auto [cause, hint] = explain(document_->ErrorID());
        throw Error(source_.at_line(document_->ErrorLineNum()), cause, hint);
    }
    auto* root = document_->RootElement();
    if (root == nullptr)
        throw Error(source_, "the file has no XML element", "A PNML file holds <pnml><net>...</net></pnml>");
    if (auto* second = root->NextSiblingElement()) {
        Element(second, &source_).throw_error("this is a second root element", "Put all nets inside one <pnml>");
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
