// Attaches a machine or a net to another net, by adding a statement that makes an instance of it.

#include "pnsim/net/attach.hpp"

#include <utility>

#include "pnsim/model/settings.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

Statement& add_instance(Net& net, const Attachment& attachment) {
    if (attachment.name.empty()) throw Error({}, "an attachment has no name", "Give it one");
    const SourcePosition position = SourcePosition::in("the attachment " + quote(attachment.name));
    Statement statement{.kind = Statement::Kind::instance, .name = {attachment.name, true, position}};
    for (const auto& [port, place] : attachment.ports) statement.settings.push_back({port, in_quotes(place), position});
    return net.statements.emplace_back(std::move(statement));
}

}  // namespace

void attach(Net& net, Machine machine, const Attachment& attachment) {
    Statement& instance = add_instance(net, attachment);
    instance.machine = std::make_shared<const Machine>(std::move(machine));
    const SourcePosition position = instance.name.position;
    if (!attachment.delay.empty()) set(net, attachment.name + ".delay", attachment.delay, position);
}

void attach(Net& net, Net part, const Attachment& attachment) {
    if (!attachment.delay.empty()) throw Error({}, "a net is attached with a delay", "Only a machine has one");
    // With nothing to convert yet, the whole takes the unit of its first part.
    if (net.time_unit.empty() && net.transitions.empty() && net.statements.empty()) net.time_unit = part.time_unit;
    add_instance(net, attachment).module = std::make_shared<const Net>(std::move(part));
}

}  // namespace pnsim
