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
    if (!path) throw Error({}, "no picture is named", "Add -o net.svg, or .png, .pdf or .dot");
    const PictureFormat format = picture_format(*path);
    const auto save_picture = [&](const auto& model) {
        OutputFile file(*path);
        Picture picture = draw(model, format);
        picture.notes = with_flags(std::move(picture.notes));
        file.write(picture.bytes);
        file.commit();
        if (arguments.has("--json")) print(as_json(picture));
        print_notes(picture.notes);
        return Exit::answer;
    };
    const auto draw_net = [&](Net net) {
        if (arguments.has("--arrange")) {
            for (Place& place : net.places) place.layout.reset();
        }
        return save_picture(net);
    };
    return with_model(arguments, draw_net, save_picture);
}

}  // namespace

Command draw_command() {
    return {.name = "draw",
            .help = "Draw the net or the machine",
            .example = "pnsim draw pnml/service-cycle.pnml -o net.svg",
            .options = with_model_options({{"-o", "FILE", "The picture: .svg, .png, .pdf or .dot"},
                                           {"--arrange", "", "Ignore the positions in the file"},
                                           start_option()}),
            .execute = draw_model};
}

}  // namespace pnsim::cli
