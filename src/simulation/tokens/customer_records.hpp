// Stores the attributes of customers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

using RecordId = std::uint32_t;

/// What one token knows of one of its customers, besides the attributes. The records of a batch are chained, and each
/// branch of a fork has a copy.
struct CustomerRecord {
    RecordId next = none;
    std::uint32_t customer = 0;  ///< Its CustomerId, in a flow with batches.
    // These say how it is counted in its place, which stays known when an assignment has changed its attributes.
    std::uint32_t selection = 0;
    std::uint32_t counted_class = 0;
    FlowId flow = none;
    std::uint64_t serial = 0;  ///< The customers of a run are numbered from 1 as they come.
    double born = 0;           ///< The stamp at which the customer entered its outermost flow.
};

/// A pool of records. The attributes of all lie in one array, so a customer costs no allocation.
class CustomerRecords {
public:
    explicit CustomerRecords(const std::vector<net::Attribute>& attributes) : width_(attributes.size()) {
        for (const net::Attribute& attribute : attributes) initial_.push_back(attribute.initial);
    }

    void reset() {
        records_.clear();
        values_.clear();
        free_ = none;
        serial_ = 0;
    }

    void rebase(double stamp) {
        for (CustomerRecord& record : records_) record.born -= stamp;
    }

    CustomerRecord& operator[](RecordId id) { return records_[id]; }
    /// The attributes of a record. The pointer is valid until the next record is made.
    [[nodiscard]] double* values(RecordId id) { return values_.data() + id * width_; }
    [[nodiscard]] const double* initial_values() const { return initial_.data(); }
    /// The index of the customer's class, from 0. The net must have classes.
    [[nodiscard]] std::uint32_t class_of(RecordId id) const {
        return static_cast<std::uint32_t>(static_cast<std::int32_t>(values_[id * width_]) - 1);
    }
    [[nodiscard]] double size_of_batch(RecordId first) const {
        double size = 0;
        for (RecordId id = first; id != none; id = records_[id].next) ++size;
        return size;
    }

    /// Makes the record of a new customer, whose attributes have their initial values.
    RecordId create(std::uint32_t customer, double stamp) {
        const RecordId id = acquire();
        records_[id] = {.customer = customer, .serial = ++serial_, .born = stamp};
        double* own = values(id);
        for (std::size_t i = 0; i < width_; ++i) own[i] = initial_[i];
        return id;
    }

    /// Appends a copy of one record to the chain from `first` to `last`, which are `none` while it is empty.
    void append_copy(RecordId original, RecordId& first, RecordId& last) {
        const RecordId id = acquire();
        records_[id] = records_[original];
        records_[id].next = none;
        std::copy_n(values(original), width_, values(id));
        (last == none ? first : records_[last].next) = id;
        last = id;
    }

    RecordId copy_batch(RecordId original) {
        RecordId first = none;
        RecordId last = none;
        for (RecordId id = original; id != none; id = records_[id].next) append_copy(id, first, last);
        return first;
    }

    void release_batch(RecordId first) {
        while (first != none) {
            const RecordId id = first;
            first = std::exchange(records_[id].next, free_);
            free_ = id;
        }
    }

private:
    RecordId acquire() {
        if (free_ != none) return std::exchange(free_, records_[free_].next);
        records_.emplace_back();
        values_.resize(values_.size() + width_);
        return static_cast<RecordId>(records_.size() - 1);
    }

    std::size_t width_;
    std::vector<double> initial_;
    std::vector<CustomerRecord> records_;
    std::vector<double> values_;
    RecordId free_ = none;
    std::uint64_t serial_ = 0;
};

}  // namespace pnsim::simulation
