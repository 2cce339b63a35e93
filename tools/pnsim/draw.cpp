// `pnsim draw`: makes a picture of a model.
#include "pnsim/graphviz/draw.hpp"

#include "machine_commands.hpp"
#include "marking_commands.hpp"
#include "output_file.hpp"
#include "pnsim/graphviz/machine.hpp"

namespace pnsim::cli {
namespace {

Exit draw_model(const Arguments& arguments) {
    const std::optional<std::string> path = arguments.text("-o");
    if (!path) throw Error({}, "no picture is named", "Add -o net.svg, or .png, .pdf, .dot, .tikz or .tex");
    const PictureFormat format = picture_format(*path);
    const auto save_picture = [&](const auto& model) {
        OutputFile file(*path);
        Picture picture = draw(model, format, draw_options(arguments));
        picture.notes = with_flags(std::move(picture.notes));
        file.write(picture.bytes);
        file.commit();
        if (arguments.has("--json")) print(as_json(picture));
        print_notes(picture.notes);
        return Exit::answer;
    };
    return with_model(arguments, save_picture, save_picture);
}

}  // namespace

std::vector<Option> with_picture_options(std::vector<Option> own) {
    own.insert(own.end(), {{"--whole-labels", "", "Shorten nothing in the picture"},
                           {"--black-and-white", "", "Use no colours in the picture"},
                           {"--no-caption", "", "Leave out the picture's title"}});
    return own;
}

DrawOptions draw_options(const Arguments& arguments) {
    for (const char* option : {"--whole-labels", "--black-and-white", "--no-caption", "--tree"}) {
        if (arguments.has(option) && !arguments.has("-o"))
            throw Error(SourcePosition::in(option), "it is about a picture, and none is named", "Add -o graph.svg");
    }
    return {.arrange = arguments.has("--arrange"),
            .whole_labels = arguments.has("--whole-labels"),
            .black_and_white = arguments.has("--black-and-white"),
            .caption = !arguments.has("--no-caption"),
            .tree = arguments.has("--tree")};
}

Command draw_command() {
    return {.name = "draw",
            .help = "Draw the net or the machine",
            .example = "pnsim draw pnml/service-cycle.pnml -o net.svg",
            .options = with_model_options(
                with_picture_options({{"-o", "FILE", "The picture: .svg, .png, .pdf, .dot, .tikz or .tex"},
                                      {"--arrange", "", "Ignore the positions in the file"},
                                      start_option()})),
            .execute = draw_model};
}

}  // namespace pnsim::cli
