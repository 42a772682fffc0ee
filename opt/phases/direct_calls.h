// What the phases that make calls direct have in common.
#pragma once

#include "opt/phases/devirtualize_types.h"
#include "opt/phases/expand.h"
#include "opt/program/reachable.h"

namespace aotc {

struct Surroundings;

// The constructed types within the bound. Empty if nothing is known: a bound without instances is taken for a pun
// rather than for dead code. The result may refer to `bound`.
llvm::ArrayRef<const TypeDesc*> possible_types(const Surroundings& surroundings, const TypeBound& bound);

// Those that a call of `slot` on an object within the bound can have. The result may refer to `storage`.
llvm::ArrayRef<Receiver> possible_receivers(const Surroundings& surroundings, const MethodDesc* slot,
                                            const TypeBound& bound, llvm::SmallVectorImpl<Receiver>& storage);

// Whether those are all. Otherwise the object may be of a type that is made at run time, and the call must stay virtual
// for the objects that no test picks out.
bool knows_all_receivers(const Surroundings& surroundings, const MethodDesc* slot, const TypeBound& bound);

// Replaces a CallVirtual or a CallIndirect, within expand_block, with a chain of tests and direct calls.
class CallChain {
public:
    CallChain(Builder& builder, InstGroup call) : builder_(builder), call_(call), done_(builder) {}

    // Whether the receiver has exactly this type.
    Value has_type(const TypeDesc* type);
    // Whether the call would run the method, which does not belong to a value type if the call is virtual.
    Value has_target(const MethodDesc* target);
    // The probability is among the calls that the earlier cases leave.
    void add_case(Value test, float probability, const MethodDesc* target);
    // What is left calls `target`; or, if that is null, makes the original call, marked kGuarded.
    void finish(const MethodDesc* target);

private:
    llvm::SmallVector<Value, 2> emit_call(const MethodDesc* target);

    Builder& builder_;
    InstGroup call_;
    Join done_;
    Value table_ = Value::None;
    Value code_ = Value::None;
};

} // namespace aotc
