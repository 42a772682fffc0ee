// Decides whether a loop can run on vectors, and whether that pays. Each access must walk memory upwards, one element a
// trip, and each phi must count or reduce. Results stay exact: integers are reduced in any order, and floats one lane
// after another.
#pragma once

#include "opt/phases/vector_body.h"

#include <llvm/ADT/SetVector.h>

namespace aotc {

// A load or a store that moves on by its own size with each trip.
struct Stream {
    Value access;
    Element element;
    uint32_t stride;
    bool is_store;
    Value start = Value::None; // once the loop of vectors is built
};

// What becomes of a phi of the header.
struct Carried {
    enum class Kind : uint8_t { Counter, InOrder, Associative, Extreme };

    Value phi;
    Value next;
    Kind kind = Kind::Counter;
    int64_t step = 0;
    Op combine = Op::Add;
    VectorBody::Parts phis; // that stand for it in the loop of vectors
    Value outcome = Value::None;

    // What a reduction in order takes in on each trip.
    [[nodiscard]] Value term(const FlatBody& body) const {
        return body.operand(next, body.operand(next, 0) == phi ? 1 : 0);
    }
};

struct VectorPlan {
    Type type;
    uint32_t lanes = 0;
    llvm::SmallVector<Stream, 8> streams; // in the order of a trip
    llvm::SmallVector<Carried, 4> carried;
    llvm::SmallSetVector<Value, 32> data;                     // what must become vectors
    llvm::SmallVector<std::pair<size_t, size_t>, 8> overlaps; // earlier and later streams that may be too close
    llvm::SmallVector<std::tuple<Value, size_t, size_t>, 4> outside_uses; // a user, its operand, and which is carried
};

// A plan that has only its streams, if the loop has no guard left, no other effect and no exit but at its latch.
std::optional<VectorPlan> find_streams(LoopTrips& trips);

// Fills in the rest. False if the loop must stay as it is.
bool complete_plan(VectorPlan& plan, LoopTrips& trips, const FlatBody& body);

} // namespace aotc
