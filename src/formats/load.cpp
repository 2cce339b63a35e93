#include "pnsim/formats/load.hpp"

#include "formats/pnml/walker.hpp"
#include "formats/text.hpp"
#include "formats/xml.hpp"
#include "model/words.hpp"

namespace pnsim {

Net load_net(const std::filesystem::path& file, const LoadOptions& options) {
    return read_net(formats::read_file(file), file.string(), options);
}

Net read_net(std::string_view bytes, const std::string& name, const LoadOptions& options) {
    const SourcePosition source = SourcePosition::in(name);
    const std::string text = formats::decode(bytes, options.encoding, source);
    if (trimmed(text).empty()) throw Error(source, "the file is empty", "Save the model again");
    if (!trimmed(text).starts_with('<')) throw Error(source.at_line(1), "this is not XML", "Save the net as PNML");
    const formats::XmlDocument document(text, source);
    const formats::Element root = document.root();
    if (root.name() == "html")
        root.refuse("this is an HTML page, not a net", "If it came from the web, download the raw file");
    if (root.name() != "pnml" && root.name() != "net") {
        root.refuse("the root element is " + quote(root.name()) + ", not 'pnml'", "Export the net as PNML");
    }
    return formats::read_pnml(document, options);
}

}  // namespace pnsim
