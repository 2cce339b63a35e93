// Packs and unpacks results for MPI, field by field as their tables list them.
#include "results/serialize.hpp"

#include "results/fields.hpp"

namespace pnsim {

// This is outside an unnamed namespace so that Archive finds it, by argument-dependent lookup, for the items of a list.
template <fields::HasTable Result>
void serialize(Archive& archive, Result& result) {
    fields::for_each_row(result, [&]<class Row>(const Row& row) {
        if constexpr (!fields::IsDerived<Row>) {
            if constexpr (fields::HasTable<decltype(row.value)>) {
                serialize(archive, row.value);
            } else {
                archive(row.value);
            }
        }
    });
}

void serialize(Archive& archive, SweepPoint& point) { serialize<SweepPoint>(archive, point); }

void serialize(Archive& archive, Diagnostic& diagnostic) {
    auto& [position, cause, hint, code, subject, context] = diagnostic;
    std::optional<std::string> source;
    if (position.source) source = *position.source;
    archive(source, position.line, position.column, cause, hint, code, subject, context);
    position.source = source ? SourcePosition::in(*source).source : nullptr;
}

}  // namespace pnsim
