// What stands behind a method when it is not the IL in its assembly: a body that the compiler writes, a constant that a
// feature switch dictates, or native code. Safe to use from any thread.
#pragma once

#include "frontend/errors.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace aotc {

class FieldDesc;
class MethodDesc;
class Runtime;
class TypeDesc;
struct Signature;

namespace il {

class Body;

// The body to compile: a supplied or substituted one, else the method's own. Throws InputError if there is none.
Body body_to_compile(Runtime& runtime, const MethodDesc* method);

// A body that throws the exception for `error`, with its message.
Body failing_body(const MethodDesc* method, const ResolveError& error);

// What a call of `method` really calls: the RuntimeExport behind a RuntimeImport, or else `method` itself.
const MethodDesc* call_target(Runtime& runtime, const MethodDesc* method);

// The static `String.Ctor` that `newobj` calls in place of a string constructor.
const MethodDesc* string_factory(const MethodDesc* constructor);

// A method that is just a call of a symbol of the link, with its arguments as they lie in memory: a RuntimeImport, or
// the inner call of a P/Invoke stub. It has no body.
struct NativeImport {
    std::string symbol;
    bool transition = false; // the collector may run meanwhile
};
std::optional<NativeImport> native_import(Runtime& runtime, const MethodDesc* method);

// If `method` is the parameterless stand-in by which a stub asks for its P/Invoke's MethodFixupCell, that P/Invoke.
const MethodDesc* pinvoke_of_cell_accessor(const MethodDesc* method);

// If a `calli` in the IL of `caller` must marshal, the static method to call instead, with the address as a last
// argument.
const MethodDesc* native_pointer_stub(Runtime& runtime, const MethodDesc* caller, const Signature& signature);

// Whether native code calls the method, which must then enter the runtime first.
bool is_called_from_native(const MethodDesc* method);

// The integer that a method, whatever its arguments, or a static field is known to give: a feature switch, a
// substitution, `IsSupported` or `IsHardwareAccelerated`. A call of such a method has no other effect.
std::optional<int64_t> known_result(Runtime& runtime, const MethodDesc* method);
std::optional<int64_t> known_value(Runtime& runtime, const FieldDesc* field);

// The text that a getter of an assembly's `SR` class would look up in its resources.
std::optional<std::u16string> resource_string(Runtime& runtime, const MethodDesc* method);

// The methods through which a program reads embedded resources. They are never inlined, so having code tells.
std::vector<const MethodDesc*> resource_readers(Runtime& runtime);

// The class of `EqualityComparer<T>.Default` or `Comparer<T>.Default`, given that abstract class.
const TypeDesc* default_comparer(Runtime& runtime, const TypeDesc* comparer);

// The instance methods of a delegate type through which it calls a static method.
enum class StaticThunk : uint8_t { Closed, Open };
const MethodDesc* delegate_thunk(const TypeDesc* delegate, StaticThunk kind);

} // namespace il
} // namespace aotc
