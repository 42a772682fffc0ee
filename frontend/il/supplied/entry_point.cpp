// `int __managed__Main(int argc, char** argv)`, which the pack's bootstrapper calls once the runtime is up. It finishes
// the start-up of the class library, runs the program's entry point, and returns the exit status. A library has
// `void __managed__Startup()` instead, which only finishes the start-up.
#include "frontend/il/supplied/generators.h"

namespace aotc::il {
namespace {

constexpr std::string_view kHelpers = "Internal.Runtime.CompilerHelpers";

// Each has a LibraryInitializer, and may need those before it.
constexpr std::string_view kInitializedAssemblies[] = {"System.Private.CoreLib", "System.Private.StackTraceMetadata",
                                                       "System.Private.TypeLoader",
                                                       "System.Private.Reflection.Execution"};

// ECMA-335 II.15.4.1.2.
bool is_valid_entry_point(const MethodDesc* method) {
    const Signature& signature = method->signature();
    const TypeKind result = signature.result->kind();
    const TypeDesc* strings = method->system().well_known(WellKnown::String)->vector_type();
    return method->is_static() && !method->is_generic() && !method->owner()->is_generic_definition() &&
           (result == TypeKind::Void || result == TypeKind::I4 || result == TypeKind::U4) &&
           (signature.parameters.empty() || TypeList(signature.parameters) == TypeList(strings));
}

// An ApartmentState.
int32_t apartment_of(const MethodDesc* entry_point) {
    constexpr int32_t kSingleThreaded = 0;
    constexpr int32_t kMultiThreaded = 1;
    return entry_point->has_attribute("System", "STAThreadAttribute") ? kSingleThreaded : kMultiThreaded;
}

} // namespace

const MethodDesc* managed_main(TypeSystem& types) {
    const Assembly* program = types.entry_assembly();
    const MethodDesc* entry_point = program->entry_point();
    if (!entry_point) program->module().fail("has no entry point; build the project with OutputType set to Exe");
    if (!is_valid_entry_point(entry_point))
        program->module().fail(
            "the entry point " + entry_point->full_name() +
            " must be static and not generic, take nothing or string[], and return void, int or uint");
    const TypeDesc* int32 = types.well_known(WellKnown::Int32);
    return synthesize(Synthetic::Main, program->global_type(), "__managed__Main",
                      {.result = int32, .parameters = {int32, types.well_known(WellKnown::IntPtr)}});
}

const MethodDesc* library_startup(TypeSystem& types) {
    return synthesize(Synthetic::Main, types.entry_assembly()->global_type(), "__managed__Startup",
                      {.result = types.well_known(WellKnown::Void)});
}

void emit_main(Emitter& il, const TargetFacts& target) {
    TypeSystem& types = il.types();
    const TypeDesc* startup = types.core_type(kHelpers, "StartupCodeHelpers");
    for (std::string_view assembly : kInitializedAssemblies)
        il.call(types.get_type(assembly, kHelpers, "LibraryInitializer")->get_method("InitializeLibrary"));
    if (il.method() == library_startup(types)) {
        il.call(startup->get_method("RunModuleInitializers")).ret();
        return;
    }

    const MethodDesc* entry_point = types.entry_assembly()->entry_point();
    il.arguments_from(0).call(
        startup->get_method(target.speaks_utf16 ? "InitializeCommandLineArgsW" : "InitializeCommandLineArgs"));
    il.op(Opcode::Ldtoken, il.method()->owner()).call(startup->get_method("InitializeEntryAssembly"));
    // Only a system with COM has this.
    if (const MethodDesc* enter_apartment = startup->find_method("InitializeApartmentState"))
        il.int32(apartment_of(entry_point)).call(enter_apartment);
    il.call(startup->get_method("RunModuleInitializers"));

    if (!entry_point->signature().parameters.empty()) il.call(startup->get_method("GetMainMethodArguments"));
    il.call(entry_point);
    // After a void entry point, Environment.ExitCode stands.
    if (!entry_point->signature().result->is_void()) il.call(startup->get_method("SetLatchedExitCode"));
    il.call(startup->get_method("Shutdown")).ret();
}

} // namespace aotc::il
