// The tables that are built from the result of reachability, and the threads that build them.
#include "frontend/runtime/dispatch.h"
#include "frontend/types/casting.h"
#include "frontend/types/virtuals.h"
#include "opt/program/program.h"
#include "opt/program/workers.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

#include <stdexcept>

using namespace aotc;
using testing::pack_types;
using testing::type_named;

namespace {

std::vector<const TypeDesc*> assorted_types() {
    std::vector<const TypeDesc*> types;
    for (const char* name :
         {"System.String", "System.String[]", "System.Object[]", "System.Int32", "System.Int32[]", "System.UInt32[]",
          "System.Int64[]", "System.DayOfWeek", "System.DayOfWeek[]", "System.Int32[,]", "System.ArgumentException",
          "System.Collections.Generic.List`1[System.String]", "System.Collections.Generic.List`1[System.Int32]",
          "System.Func`1[System.String]", "System.Func`1[System.Object]", "System.Action`1[System.Object]",
          "System.Action`1[System.String]", "System.IO.MemoryStream"})
        types.push_back(type_named(name));
    std::ranges::sort(types, ByStableHash());
    return types;
}

std::vector<const TypeDesc*> with_supertypes(const std::vector<const TypeDesc*>& types) {
    std::vector<const TypeDesc*> all;
    for (const TypeDesc* type : types) {
        for (const TypeDesc* base = type; base; base = base->base()) all.push_back(base);
        llvm::append_range(all, type->interfaces());
    }
    std::ranges::sort(all, ByStableHash());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

} // namespace

TEST_CASE("the hierarchy's index finds exactly the types that can be cast") {
    const std::vector<const TypeDesc*> constructed = assorted_types();
    const Hierarchy hierarchy(constructed);
    for (const TypeDesc* target : with_supertypes(constructed)) {
        std::vector<const TypeDesc*> expected;
        for (const TypeDesc* type : constructed)
            if (can_cast(type, target)) expected.push_back(type);
        CHECK_MESSAGE(hierarchy.instances_of(target).vec() == expected, target->full_name());
    }
}

TEST_CASE("every called slot has its own place in the vtable of each receiver") {
    Runtime runtime(pack_types(), TargetFacts(), {});
    Reachable reachable{.constructed = assorted_types()};
    for (const TypeDesc* owner : with_supertypes(reachable.constructed)) {
        if (owner->is_array()) continue;
        for (const MethodDesc* slot : introduced_slots(owner)) {
            if (slot->is_generic() || slot->is_static()) continue;
            CalledSlot& called = reachable.slots.emplace_back(CalledSlot{slot, {}});
            for (const TypeDesc* type : reachable.constructed)
                if (const MethodDesc* target = dispatch_target(runtime, type, slot))
                    called.receivers.push_back({type, target});
        }
    }
    REQUIRE(reachable.slots.size() > 100);
    REQUIRE(llvm::any_of(reachable.slots, [](const CalledSlot& called) { return called.receivers.size() > 1; }));

    const DispatchTables tables(reachable, runtime.symbols);
    for (const CalledSlot& called : reachable.slots)
        for (const Receiver& receiver : called.receivers)
            CHECK(tables.vtable(receiver.type)[tables.slot_index(called.slot)] ==
                  entry_for_object(runtime.symbols, receiver.target));
    CHECK(tables.vtable(type_named("System.Version")).empty());
}

TEST_CASE("workers report the failure with the lowest index") {
    Workers workers(4);
    const auto fail_from_ten = [](size_t index) {
        if (index >= 10) throw std::runtime_error(std::to_string(index));
    };
    for (int attempt = 0; attempt < 20; ++attempt) CHECK_THROWS_WITH(workers.for_each(1000, fail_from_ten), "10");
}
