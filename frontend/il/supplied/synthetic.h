// The methods that no assembly declares, and that the compiler invents.
#pragma once

#include "frontend/runtime/target_facts.h"
#include "frontend/types/type_system.h"

namespace aotc {
class Runtime;
}

namespace aotc::il {

// A synthetic method's tag. Some have another method as their subject.
enum class Synthetic : uint8_t {
    None,
    Main,         // starts a program or a library
    AsWritten,    // the IL of the subject, whose own body is a wrapper
    Reabstracted, // throws in place of the subject, an interface method
    Ambiguous,    // likewise
    FieldHelper,
    IsForeign,
    GetThunk,
    MulticastThunk,
    ClosedStaticThunk,
    OpenStaticThunk,
    OpenInstanceThunk,
    ObjectArrayThunk,
    RecognizeThunk, // what GetThunk answers for those two
    ThunkSlot,      // has no body: a slot that holds one of them, or only a signature
    InvokeThunk,    // reflection calls methods of the subject's signature through it
    VirtualCaller,  // makes a virtual call of the subject
    NativeCall,     // the native function behind the subject, a P/Invoke
    CellAccessor,   // gives the MethodFixupCell of the subject, a P/Invoke
    RecordToNative,
    RecordFromNative,
    RecordRelease,
    Callback,              // native code calls a delegate of the owner's type through it
    NativeDelegateCall,    // the target of a delegate for a native function; the subject is the delegate's Invoke
    NativeDelegateCreator, // makes such a delegate
    NativePointerCall,     // marshals around an unmanaged `calli`
    MarshalQuestion,
    MarshalAnswer,
    DynamicDispatch,  // calls the subject, an interface method, on an IDynamicInterfaceCastable
    NoImplementation, // throws in place of that
    SharedEntry,      // takes a thunk's context and calls the subject
    BoxedSharedEntry, // likewise, for a box
    TemplateTable,    // gives its address
    CommonBody,       // has no IL: the machine code that the subject shares with other instantiations
    RelayStart,
    RelayRun,
    RelayStash,  // the subject is the RelayStart
    RelayResume, // likewise
};

inline Synthetic kind_of(const MethodDesc* method) { return Synthetic(method->synthetic().kind); }

inline const MethodDesc* subject_of(const MethodDesc* method) {
    return static_cast<const MethodDesc*>(method->synthetic().subject);
}

inline const MethodDesc* synthesize(Synthetic kind, const TypeDesc* owner, std::string_view name,
                                    const Signature& signature, const MethodDesc* subject = nullptr,
                                    uint16_t impl_flags = 0) {
    return owner->system().synthetic_method(owner, name, signature, metadata::method_flags::kPrivate, uint8_t(kind),
                                            subject, subject ? subject->stable_hash() : 0, impl_flags);
}

// A method with the owner, name and signature of its subject, `method`.
inline const MethodDesc* stand_in(const MethodDesc* method, Synthetic kind) {
    Signature signature = method->signature();
    signature.generic_parameter_count = 0;
    return synthesize(kind, method->owner(), method->name(), signature, method,
                      method->impl_flags() & ~metadata::impl_flags::kSynchronized);
}

// `__managed__Main`. Throws InputError if the entry assembly has no entry point.
const MethodDesc* managed_main(TypeSystem& types);
const MethodDesc* library_startup(TypeSystem& types);

// What overrides `inherited`, CoreLib's own method, for the type. That may be `inherited` itself.
const MethodDesc* field_helper_override(const TypeDesc* type, const MethodDesc* inherited);
const MethodDesc* get_thunk_override(const TypeDesc* delegate, const MethodDesc* inherited);
const MethodDesc* marshal_answer(const TypeDesc* type, const MethodDesc* question, const TargetFacts& target);

// What an IDynamicInterfaceCastable has in a slot that its class lacks.
const MethodDesc* dynamic_dispatcher(Runtime& runtime, const MethodDesc* slot);
// Searches all that the entry assembly leads to. Use Runtime::dynamic_implementations, which keeps the answer.
std::vector<const TypeDesc*> find_dynamic_implementations(TypeSystem& types);

} // namespace aotc::il
