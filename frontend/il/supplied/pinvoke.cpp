// Calls between managed and native code. A RuntimeImport is a plain call of the runtime. A P/Invoke is a stub that
// marshals around a native call: a direct one into the pack's archives, and otherwise one through an address that
// CoreLib looks up at the first call, so that a library that is never called need not exist.
#include "frontend/il/interop/conventions.h"
#include "frontend/il/interop/crossing.h"
#include "frontend/il/supplied/generators.h"
#include "frontend/types/attributes.h"

namespace aotc::il {
namespace {

constexpr std::string_view kLinkedLibraries[] = {
    "*",
    "QCall",
    "libSystem.Native",
    "libSystem.Globalization.Native",
    "libSystem.IO.Compression.Native",
    "libSystem.Net.Security.Native",
    "libSystem.Security.Cryptography.Native.OpenSsl",
    "System.Globalization.Native",
    "System.IO.Compression.Native",
};

// CoreLib starts up and looks up addresses through these, so its own calls of them are bound by the link too. Every
// function that it names is in Windows 10.
constexpr std::string_view kCoreSystemLibraries[] = {"kernel32.dll", "ntdll.dll",  "ucrtbase.dll",
                                                     "advapi32.dll", "BCrypt.dll", "ole32.dll"};

// A library goes by its name with or without the affixes that the run-time search would add.
llvm::StringRef bare_name(llvm::StringRef library) {
    for (const char* suffix : {".so", ".dll"}) library.consume_back_insensitive(suffix);
    library.consume_front("lib");
    return library;
}

bool is_bound_by_link(const MethodDesc* pinvoke, const TargetFacts& target) {
    const metadata::ImplMapRow import = *pinvoke->pinvoke();
    if (pinvoke->assembly() == pinvoke->system().core_library() &&
        llvm::is_contained(kCoreSystemLibraries, import.library))
        return true;
    return llvm::is_contained(kLinkedLibraries, import.library) ||
           llvm::any_of(target.direct_pinvokes, [&](llvm::StringRef name) {
               const auto [library, function] = name.split('!');
               return bare_name(library).equals_insensitive(bare_name(import.library)) &&
                      (function.empty() || function == llvm::StringRef(import.name));
           });
}

std::optional<std::string_view> runtime_import_name(const MethodDesc* method) {
    if (!method->is_internal_call() || !method->token()) return {};
    const std::optional<Attribute> import = find_attribute(method, "System.Runtime", "RuntimeImportAttribute");
    if (!import || import->fixed.empty()) return {};
    return import->fixed.back().text;
}

bool suppresses_transition(const MethodDesc* pinvoke) {
    return pinvoke->has_attribute(kInteropServices, "SuppressGCTransitionAttribute") ||
           declares_convention(pinvoke, "SuppressGCTransition");
}

void check_supported(const MethodDesc* method) {
    if (!method->is_static() || !method->pinvoke())
        method->assembly()->module().fail("the P/Invoke " + method->full_name() +
                                          " is not static, or names no library");
    if (method->signature().convention == CallingConvention::VarArg) unmarshallable("a P/Invoke cannot take __arglist");
}

Variable look_up_target(Emitter& il) {
    const TypeDesc* helpers = core_type(il.types(), "Internal.Runtime.CompilerHelpers.InteropHelpers");
    const MethodDesc* resolve = helpers->get_method("ResolvePInvoke", 1);
    const Variable target = il.local(il.type(WellKnown::IntPtr));
    il.call(synthesize(Synthetic::CellAccessor, il.method()->owner(), il.method()->name(),
                       {.result = resolve->signature().parameters[0]}, il.method()));
    il.call(resolve).store(target);
    return target;
}

Signature as_unmanaged(Signature signature, const MethodDesc* pinvoke) {
    signature.convention = CallingConvention::Unmanaged;
    return suppresses_transition(pinvoke) ? with_convention(std::move(signature), "SuppressGCTransition") : signature;
}

} // namespace

void emit_pinvoke(Emitter& il, const TargetFacts& facts) {
    const MethodDesc* method = il.method();
    check_supported(method);
    const metadata::ImplMapRow import = *method->pinvoke();
    const auto target = is_bound_by_link(method, facts) ? std::nullopt : std::optional(look_up_target(il));
    emit_outgoing(il, pinvoke_crossing(method, facts), [&](const Signature& native) {
        if (target)
            il.load(*target).op(Opcode::Calli, as_unmanaged(native, method));
        else
            il.call(synthesize(Synthetic::NativeCall, method->owner(), import.name, native, method));
    });
}

const MethodDesc* call_target(Runtime& runtime, const MethodDesc* method) {
    const std::optional<std::string_view> name = runtime_import_name(method);
    const MethodDesc* exported = name ? runtime.find_export(*name) : nullptr;
    return exported ? exported : method;
}

std::optional<NativeImport> native_import(Runtime& runtime, const MethodDesc* method) {
    if (kind_of(method) == Synthetic::NativeCall)
        return NativeImport{std::string(method->name()), !suppresses_transition(subject_of(method))};
    const std::optional<std::string_view> name = runtime_import_name(method);
    if (!name || runtime.find_export(*name)) return {};
    return NativeImport{std::string(*name)};
}

const MethodDesc* pinvoke_of_cell_accessor(const MethodDesc* method) {
    return kind_of(method) == Synthetic::CellAccessor ? subject_of(method) : nullptr;
}

bool is_called_from_native(const MethodDesc* method) {
    if (!method->token()) return kind_of(method) == Synthetic::Main || kind_of(method) == Synthetic::Callback;
    return method->is_static() && method->has_attribute(kInteropServices, "UnmanagedCallersOnlyAttribute");
}

} // namespace aotc::il
