// The keys that the JSON of a run, a solution, a sweep's point or a fit may have, for programs that generate code from
// them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pnsim {

/// One key of a JSON object, and the type of its value.
struct FieldSchema {
    enum class Layer : std::uint8_t {
        optional,  ///< The value may be null or left out.
        list,      ///< It is an array. An empty one may be left out.
        by_name,   ///< It is an object whose keys are names from the model. An empty one may be left out.
    };

    std::string key;
    std::vector<Layer> layers;  ///< what lies around `type`, from the outside in
    /// "boolean", "integer", "number", "string", "any", "Estimate", "Durations", or the name of a RecordSchema.
    std::string type;
};

/// One kind of JSON object. It has the name of the struct that it is written from, such as "FlowResults".
struct RecordSchema {
    std::string name;
    std::vector<FieldSchema> fields;
};

/// "Results", "SweepPoint", "Objective", "LogFit" and the records inside them. Each comes after those that its fields
/// name.
[[nodiscard]] std::vector<RecordSchema> results_schema();

}  // namespace pnsim
