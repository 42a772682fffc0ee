// The class library's methods whose meaning the analysis of reflection knows. For any other, it goes by annotations.
#pragma once

#include "opt/reflection/members.h"

#include <string_view>

namespace aotc {
class MethodDesc;
}

namespace aotc::reflection {

// What a call does with its subject, which is the argument just before the name or else the first.
enum class Action : uint8_t {
    LookUp,       // finds members, by a name if it takes one
    LookUpByName, // likewise, but overloads without a name do nothing of interest
    Same,         // gives the subject back
    BaseType,
    Definition, // of a generic type or method
    NullableValue,
    TypeByName, // in the subject, an assembly, if there is one
    AssemblyOf,
    AssemblyByName,
    CallersAssembly,
    EntryAssembly,
    EntryPoint,
    Scan,        // lists the types of an assembly
    MakeGeneric, // a type or a method
    MakeArray,
    MethodOfHandle,
    Emit,          // cannot work
    LoadAssembly,  // cannot work
    Unforeseeable, // a library's method that says so itself, with [RequiresUnreferencedCode]
};

struct KnownCall {
    Action action;
    Members kinds = 0;       // of a look-up
    bool any_access = false; // even without BindingFlags that say so
};

const KnownCall* find_known_call(const MethodDesc* callee);

// What a program can do, as shown by the parts of the pack that it reaches.
enum Ability : uint8_t {
    kReflect = 1, // anything for which something may have to be kept
    kInvoke = 2,
    kReadAttributes = 4,
    kNameCode = 8, // find the method at an address: Delegate.Method, or an interface map
    kInvokeDelegates = 16,
    kMakeArrays = 32,
    kFindOperators = 64, // as expression trees do, by the types of their operands
};

unsigned abilities_shown_by(const MethodDesc* reached);

} // namespace aotc::reflection
