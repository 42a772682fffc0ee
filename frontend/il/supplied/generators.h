// The generators among which body_to_compile chooses. Each writes the whole body of the emitter's method. One that
// returns a Boolean may decline, with false, before it has written anything.
#pragma once

#include "frontend/il/emitter.h"
#include "frontend/il/supplied.h"
#include "frontend/il/supplied/synthetic.h"
#include "frontend/runtime/runtime.h"

namespace aotc::il {

// Whether the method belongs to CoreLib or one of the pack's other assemblies that are written for this runtime.
inline bool is_in_runtime(const MethodDesc* method) {
    return method->assembly()->name().starts_with("System.Private.");
}

// entry_point.cpp
void emit_main(Emitter& il, const TargetFacts& target);

// constants.cpp
bool emit_substituted(Emitter& il, Runtime& runtime);

// delegates.cpp
void emit_delegate_member(Emitter& il);
void emit_get_thunk(Emitter& il);
void emit_multicast_thunk(Emitter& il);
void emit_static_thunk(Emitter& il, StaticThunk kind);

// value_types.cpp
void emit_field_helper(Emitter& il);

// wrappers.cpp
Emitter& call_as_written(Emitter& il); // passes the arguments to the method's own IL
void emit_synchronized(Emitter& il);
bool emit_guarded_array_search(Emitter& il);
bool emit_guarded_array_store(Emitter& il);
void emit_is_foreign(Emitter& il);
bool emit_resource_reader(Emitter& il);

// dynamic_casts.cpp
void emit_dynamic_dispatch(Emitter& il, Runtime& runtime);
void emit_no_implementation(Emitter& il);

// intrinsics.cpp
bool emit_intrinsic(Emitter& il);

// pinvoke.cpp
void emit_pinvoke(Emitter& il, const TargetFacts& facts);

// ../interop/
void emit_record_stub(Emitter& il, const TargetFacts& target);
void emit_callback(Emitter& il, const TargetFacts& target);
void emit_native_delegate_call(Emitter& il, const TargetFacts& target);
void emit_native_delegate_creator(Emitter& il);
void emit_native_pointer_call(Emitter& il, const TargetFacts& target);
bool emit_marshal_member(Emitter& il, const TargetFacts& target);
void emit_marshal_question(Emitter& il);
void emit_marshal_answer(Emitter& il, const TargetFacts& target);

// accessors.cpp
bool emit_unsafe_accessor(Emitter& il);

// ../supplied.cpp
void emit_failure(Emitter& il, const ResolveError& error);

} // namespace aotc::il
