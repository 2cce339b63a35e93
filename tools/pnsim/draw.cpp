#include "pnsim/graphviz/draw.hpp"

#include "marking_commands.hpp"
#include "output_file.hpp"

namespace pnsim::cli {
namespace {

Exit draw_model(const Arguments& arguments) {
    const std::optional<std::string> path = arguments.text("-o");
    if (!path) throw Error({}, "no picture is named", "Add -o net.svg, or .png, .pdf or .dot");
    const PictureFormat format = picture_format(*path);
    Net net = load_model(arguments);
    if (arguments.has("--arrange")) {
        for (Place& place : net.places) place.layout.reset();
    }
    OutputFile file(*path, arguments.model());
    const Picture picture = draw(net, format);
    file.write(picture.bytes);
    file.commit();
    if (arguments.has("--json")) print(as_json(picture));
    print_notes(picture.notes);
    return Exit::answer;
}

}  // namespace

Command draw_command() {
    return {.name = "draw",
            .help = "Draw the net",
            .example = "pnsim draw net.pnml -o net.svg",
            .options = with_model_options({{"-o", "FILE", "The picture: .svg, .png, .pdf or .dot"},
                                           {"--arrange", "", "Ignore the positions in the file"}}),
            .execute = draw_model};
}

}  // namespace pnsim::cli
