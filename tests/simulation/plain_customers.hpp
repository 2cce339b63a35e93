// The customers of the reference simulator's one flow, after "Flows" in docs/reference/model.md.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::test {

using PlainTime = std::int64_t;

/// The numbers of the customers that a token carries, which are given in the order of arrival. Outside the flow it is
/// empty.
using Batch = std::set<int>;

/// What one token knows of one of its customers.
struct PlainMember {
    int customer = 0;
    int of_class = 1;
    int work = 0;
};

/// A token's customers, in the order in which they were taken into its batch.
using Members = std::vector<PlainMember>;

struct PlainCustomer {
    PlainTime arrived = 0;
    PlainMember last_taken;
};

struct PlainDeparture {
    PlainCustomer customer;
    int exit = 0;
    PlainTime left = 0;
};

inline Batch all_of(const std::vector<Batch>& batches) {
    Batch all;
    for (const Batch& batch : batches) all.insert(batch.begin(), batch.end());
    return all;
}

class PlainCustomers {
public:
    Batch arrive(PlainTime now) {
        inside[arrivals_] = {now};
        return {arrivals_++};
    }

    /// The customers on each of the `count` tokens that a firing puts into the flow, from those on the tokens it took.
    std::vector<Batch> pass_on(Customers rule, std::vector<Batch> taken, int count, PlainTime now) {
        if (count == 0) return {};
        if (taken.empty()) {
            for (int i = 0; i < (rule == Customers::fork ? 1 : count); ++i) taken.push_back(arrive(now));
        }
        if (rule == Customers::one_for_one) return taken;
        std::vector<Batch> put;
        if (rule == Customers::split) {
            for (const int customer : all_of(taken)) put.push_back({customer});
        } else {
            put.assign(count, all_of(taken));
        }
        return put;
    }

    /// A customer who finds no room leaves no record.
    void lose(const Batch& batch) {
        for (const int customer : batch) inside.erase(customer);
    }

    /// A customer departs when its last token leaves.
    void depart_unless(const Batch& still_carried, int exit, PlainTime now) {
        std::erase_if(inside, [&](const auto& entry) {
            if (still_carried.contains(entry.first)) return false;
            departures.push_back({entry.second, exit, now});
            return true;
        });
    }

    std::map<int, PlainCustomer> inside;
    std::vector<PlainDeparture> departures;

private:
    int arrivals_ = 0;
};

}  // namespace pnsim::test
