#include "frontend/il/supplied/shared_code.h"

#include "frontend/il/supplied/generators.h"
#include "frontend/runtime/scalar.h"
#include "frontend/types/canonical.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::il {
namespace {

using enum Hook::Order;

constexpr std::string_view kBuilder = "TypeBuilder", kLoader = "TypeLoaderEnvironment";

// clang-format off
constexpr Hook kHooks[] = {
    {kBuilder, "TryBuildPointerType",         "MakePointer",         Instead, false},
    {kBuilder, "TryBuildByRefType",           "MakeByRef",           Instead, false},
    {kBuilder, "TryBuildFunctionPointerType", "MakeFunctionPointer", Instead, false},
    {kBuilder, "TryBuildGenericType",         "MakeInstantiation",   Instead},
    {kBuilder, "TryBuildArrayType",           "MakeArray",           Instead},
    {kBuilder, "TryBuildGenericMethod",       "",                    Instead}, // these two make ilc's dictionaries
    {kBuilder, "BuildGenericLookupTarget",    "",                    Instead},
    {"Type",   "GetTypeFromMethodTableSlow",  "FillVtable",          First},
    {"ExecutionEnvironmentImplementation", "TryGetMethodInvokeInfo", "FindMethod",         Last},
    {"DelegateMethodInfoRetriever",        "GetDelegateMethodInfo",  "FindDelegateTarget", First},
    {kLoader, "TryGetFieldAccessMetadataFromFieldAccessMap", "FindField",             Last},
    {kLoader, "TryGetNonGcStaticFieldData",                  "FindPlainStatics",      First},
    {kLoader, "TryGetGcStaticFieldData",                     "FindGcStatics",         First},
    {kLoader, "GetStaticClassConstructionContext",           "FindStaticConstructor", First},
};
// clang-format on

// Leaves the result on the stack.
Emitter& call_hook(Emitter& il, const Hook& hook) {
    TypeSystem& types = il.types();
    Signature signature = il.method()->signature();
    const unsigned first = std::exchange(signature.has_this, false) ? 1 : 0;
    const Variable code = il.local(il.type(WellKnown::IntPtr)), result = il.local(signature.result);
    const Label done = il.label();
    il.call(synthesize(Synthetic::TemplateTable, types.well_known(WellKnown::Object), "TemplateTable",
                       {.result = il.type(WellKnown::IntPtr)}));
    il.int32(int32_t(&hook - std::begin(kHooks)) * int32_t(kPointerSize)).op(Opcode::Add).op(Opcode::LdindI);
    il.store(code).load(code).branch(Opcode::Brfalse, done);
    il.arguments_from(first).load(code).op(Opcode::Calli, signature).store(result);
    return il.place(done).load(result);
}

} // namespace

const MethodDesc* support_method(TypeSystem& types, std::string_view type, std::string_view name) {
    return types.get_type(kSupportAssembly, "Aotc", type)->get_method(name);
}

const MethodDesc* shared_entry(const MethodDesc* shape, bool is_boxed) {
    if (!is_boxed) return stand_in(shape, Synthetic::SharedEntry);
    Signature signature = shape->signature();
    signature.generic_parameter_count = 0;
    return synthesize(Synthetic::BoxedSharedEntry, shape->system().well_known(WellKnown::Object), shape->name(),
                      signature, shape);
}

bool is_shared_entry(const MethodDesc* method) {
    return kind_of(method) == Synthetic::SharedEntry || kind_of(method) == Synthetic::BoxedSharedEntry;
}

void emit_shared_entry(Emitter& il) {
    const bool is_boxed = kind_of(il.method()) == Synthetic::BoxedSharedEntry;
    const TypeDesc* any_object = core_type(il.types(), "System.Runtime.CompilerServices.RawData");
    if (is_boxed) il.argument(0).op(Opcode::Ldflda, any_object->get_field("Data"));
    il.arguments_from(is_boxed ? 1 : 0).call(subject_of(il.method())).ret();
}

bool gives_template_table(const MethodDesc* method) {
    return kind_of(method) == Synthetic::TemplateTable ||
           (method->owner()->is("Aotc", "TemplateTable") && method->name() == "Address" &&
            method->assembly()->name() == kSupportAssembly);
}

llvm::ArrayRef<Hook> hooks() { return kHooks; }

const Hook* find_hook(const MethodDesc* method) {
    const auto* found = llvm::find_if(kHooks, [&](const Hook& hook) {
        return method->name() == hook.method && method->owner()->name() == hook.type;
    });
    return found != std::end(kHooks) && method->token() && is_in_runtime(method) ? found : nullptr;
}

bool emit_hooked(Emitter& il) {
    const Hook* hook = find_hook(il.method());
    if (!hook) return false;
    const Label done = il.label();
    const auto ask = [&](bool is_hooks_turn) { is_hooks_turn ? call_hook(il, *hook) : call_as_written(il); };
    ask(hook->order != Last);
    if (hook->order != Instead) {
        il.op(Opcode::Dup).branch(Opcode::Brtrue, done).op(Opcode::Pop);
        ask(hook->order == Last);
    }
    il.place(done).ret();
    return true;
}

// `new T()`, where only reflection can find the constructor.
bool emit_shared_activator(Emitter& il) {
    const TypeList arguments = il.method()->arguments();
    if (arguments.empty() || !arguments[0]->is_placeholder()) return false;
    const TypeDesc* type = il.type(WellKnown::Type);
    il.op(Opcode::Ldtoken, arguments[0]).call(type->get_method("GetTypeFromHandle", 1));
    il.call(method_taking(il.method()->owner(), "CreateInstance", type)).ret();
    return true;
}

} // namespace aotc::il
