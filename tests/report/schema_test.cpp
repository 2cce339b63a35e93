// The schema is held to the JSON that is really written.
#include "pnsim/report/schema.hpp"

#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "pnsim/analysis/solve.hpp"
#include "pnsim/experiment/run.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/report/report.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

class SchemaCheck {
public:
    std::set<std::string> types_met;

    // NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the records are nested.
    void expect(const nlohmann::json& value, std::span<const FieldSchema::Layer> layers, const std::string& type) {
        if (layers.empty()) return expect_bare(value, type);
        if (layers.front() == FieldSchema::Layer::optional) {
            if (!value.is_null()) expect(value, layers.subspan(1), type);
            return;
        }
        ASSERT_TRUE(layers.front() == FieldSchema::Layer::list ? value.is_array() : value.is_object()) << value;
        for (const nlohmann::json& item : value) expect(item, layers.subspan(1), type);
    }

private:
    // NOLINTNEXTLINE(misc-no-recursion): as above.
    void expect_bare(const nlohmann::json& value, const std::string& type) {
        types_met.insert(type);
        const std::map<std::string, bool> fits{{"boolean", value.is_boolean()},
                                               {"integer", value.is_number_integer()},
                                               {"number", value.is_number_float() || value.is_null()},
                                               {"string", value.is_string()},
                                               {"Estimate", value.is_null() || value.contains("half_width")},
                                               {"Durations", value.contains("mean")}};
        if (fits.contains(type)) {
            EXPECT_TRUE(fits.at(type)) << value << " is no " << type;
            return;
        }
        const auto record = std::ranges::find(records_, type, &RecordSchema::name);
        ASSERT_NE(record, records_.end()) << type;
        std::size_t keys_found = 0;
        for (const FieldSchema& field : record->fields) {
            EXPECT_TRUE(value.contains(field.key) || !field.layers.empty()) << type << " lacks " << field.key;
            if (!value.contains(field.key)) continue;
            ++keys_found;
            expect(value[field.key], field.layers, field.type);
        }
        EXPECT_EQ(keys_found, value.size()) << type << " has a key that the schema lacks";
    }

    std::vector<RecordSchema> records_ = results_schema();
};

TEST(Schema, DescribesEveryKeyThatIsWritten) {
    SchemaCheck check;
    const auto expect_fit = [&](const Results& results) {
        check.expect(nlohmann::json::parse(as_json(results)), {}, "Results");
    };
    expect_fit(solve(load_net(PNSIM_SOURCE_DIR "/pnml/service-cycle.pnml")));
    expect_fit(run(load_net(PNSIM_SOURCE_DIR "/pnml/urgent-care.pn"), {.until = 60, .replications = 3, .every = 30}));
    EXPECT_THAT(check.types_met, testing::IsSupersetOf({"FlowResults", "FlowClassResults", "GateResults",
                                                        "IntervalResults", "Provenance", "Durations"}));
}

}  // namespace
}  // namespace pnsim::test
