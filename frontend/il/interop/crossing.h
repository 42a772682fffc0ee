// A call between managed and native code, as a P/Invoke, a delegate type or a function pointer declares it, and the
// stubs that make it in each direction. What cannot be marshalled throws ResolveError with Cause::Unmarshallable.
#pragma once

#include "frontend/il/interop/converter.h"

namespace aotc::il {

struct Crossing {
    struct Value {
        Form form;         // of what it refers to, if it is by reference
        std::string label; // "the parameter 'x'"
        bool is_by_reference = false;
        bool goes_in = true, comes_out = false;
    };

    std::vector<Value> parameters;
    std::optional<Value> result;
    bool is_member_function = false;
    bool sets_last_error = false;
    // PreserveSig is off: native code returns an HRESULT, and gives the result through a last parameter.
    bool returns_status = false;

    [[nodiscard]] Signature native_signature(TypeSystem& types) const;
    // Sets the length of an array that comes from native code. `push` pushes the value of the parameter with an index.
    void set_length(Emitter& il, const Value& array, const Converter& converter,
                    llvm::function_ref<void(unsigned)> push) const;
};

Crossing pinvoke_crossing(const MethodDesc* pinvoke, const TargetFacts& target);
Crossing delegate_crossing(const TypeDesc* delegate, const TargetFacts& target);
Crossing pointer_crossing(const Signature& signature, const Assembly* caller, const TargetFacts& target);

// Runs `action`, and adds the value's label to the reason if it turns out unmarshallable.
void blame(const std::string& label, llvm::function_ref<void()> action);

// Writes a stub whose first parameters are the crossing's. `call` finds the native arguments on the stack.
void emit_outgoing(Emitter& il, const Crossing& crossing, llvm::function_ref<void(const Signature& native)> call);

} // namespace aotc::il
