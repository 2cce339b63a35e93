// Yasper. Its inhibitor arcs run from transition to place, which the walker allows of any.
#include <algorithm>
#include <array>

#include "formats/pnml/dialect.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

class Yasper final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return "Yasper"; }

    void read_net(const Element& element, Net& /*net*/) override {
        constexpr std::array harmless{
            "tokenCaseSensitive", "comment", "description", "pathGraphics", "roles", "name", "graphics"};
        element.for_each([&](const Element& block) {
            if (block.name() != "toolspecific" || block.attribute("tool") != "Yasper") return;
            block.mark_read();
            for (const Element& item : block.children()) {
                if (std::ranges::count(harmless, item.name()) > 0) continue;
                item.throw_error(
                    "Yasper's " + quote(item.name()) + " changes how the net behaves, and pnsim does not read it",
                    "Remove it, and give the transitions delays with `set()` or `apply_file()`");
            }
        });
    }
};

}  // namespace

std::unique_ptr<Dialect> yasper_dialect(const Evidence& evidence) {
    const bool is_yasper = evidence.tools.contains("Yasper") ||
                           evidence.net.attribute("type").value_or("").starts_with("http://www.yasper.org");
    return is_yasper ? std::make_unique<Yasper>() : nullptr;
}

}  // namespace pnsim::formats
