// GreatSPN's PNML is standard, but it is not the whole model.
#include "formats/pnml/dialect.hpp"

namespace pnsim::formats {
namespace {

class GreatSpnExport final : public Dialect {
public:
    [[nodiscard]] std::string name() const override { return "GreatSPN export"; }

    void finish(Net& net) override {
        net.notes.emplace_back(
            "GreatSPN's PNML export drops all rates, weights and priorities, and writes 1 for a marking or "
            "multiplicity that is a parameter. If you have the .PNPRO file, open that instead.");
    }
};

}  // namespace

std::unique_ptr<Dialect> greatspn_export_dialect(const Evidence& evidence) {
    return evidence.document.has_comment_with("Written by GreatSPN") ? std::make_unique<GreatSpnExport>() : nullptr;
}

}  // namespace pnsim::formats
