// Methods and fields whose value is known before the program runs: what the target and the image settle, what the
// assembly's substitutions dictate, and resource strings. The importer folds them, so that code behind a switch that is
// off is never reached. It asks at every call site, so each answer starts with the cheapest way to say no.
#include "frontend/il/reader.h"
#include "frontend/il/supplied/generators.h"
#include "frontend/il/supplied/reflection.h"
#include "frontend/runtime/resources.h"
#include "frontend/runtime/substitutions.h"
#include "frontend/runtime/vectors.h"

namespace aotc::il {
namespace {

struct Fact {
    std::string_view name_space, type, method;
    bool value;
};

// What the pack asks about the code and data that aotc generates.
constexpr Fact kFacts[] = {
    {"Internal.Runtime", "MethodTable", "get_SupportsRelativePointers", true},
    {"Internal.StackTraceMetadata", "StackTraceMetadata", "StackTraceHiddenMetadataPresent", true},
};

std::optional<bool> fact_about(const MethodDesc* method) {
    if (!method->is_static()) return {};
    if (method->name() == "get_IsSupported" && is_instruction_set(method->owner())) return false;
    if (method->name() == "get_IsHardwareAccelerated") return is_accelerated(method->owner());
    for (const Fact& fact : kFacts)
        if (method->name() == fact.method && method->owner()->is(fact.name_space, fact.type) && is_in_runtime(method))
            return fact.value;
    return {};
}

// The value of a body that is only a short `ldc.i4` and a `ret`.
std::optional<int64_t> literal_result(const MethodDesc* method) {
    if (code_size(method) != 2) return {};
    const Body body = read_body(method);
    const Instruction first = decode(body, 0);
    if (first.opcode != Opcode::LdcI4 || decode(body, first.next).opcode != Opcode::Ret) return {};
    return first.operand;
}

std::optional<Stub> stub_of(Runtime& runtime, const MethodDesc* method) {
    if (const std::optional<bool> fact = fact_about(method)) return Stub{Stub::Kind::Integer, *fact};
    const auto& stubs = runtime.substitutions(method->assembly()).methods;
    const auto found = stubs.find(method->token().row());
    if (found == stubs.end()) return {};
    // No switch turns on what the runtime lacks, such as dynamic code.
    if (is_in_runtime(method) && literal_result(method) == 0) return Stub{Stub::Kind::Integer, 0};
    return found->second;
}

// Whether a call of a static method does no more than its IL says. An intrinsic's IL may be a placeholder.
bool is_only_its_il(const MethodDesc* method) {
    return !method->is_no_inlining() && !method->is_synchronized() &&
           (method->owner()->is_before_field_init() || !method->owner()->static_constructor()) &&
           !method->has_attribute(kCompilerServices, "IntrinsicAttribute");
}

void emit_stub(Emitter& il, const Stub& stub) {
    const TypeDesc* result = il.method()->signature().result;
    switch (stub.kind) {
    case Stub::Kind::Integer:
        (result->size() == sizeof(int64_t) ? il.int64(stub.value) : il.int32(int32_t(stub.value))).ret();
        break;
    case Stub::Kind::Default: (result->is_void() ? il : il.load(il.local(result))).ret(); break;
    case Stub::Kind::Removed:
        il.throw_new("System.NotSupportedException", il.method()->full_name() + " was removed by a feature switch.");
        break;
    }
}

// The key, if the body is `return GetResourceString("key")`.
std::optional<std::u16string> resource_key(const MethodDesc* getter) {
    const Body body = read_body(getter);
    Reader reader(body);
    const Instruction key = reader.next();
    if (key.opcode != Opcode::Ldstr) return {};
    const Instruction call = reader.next();
    if (call.opcode != Opcode::Call || reader.next().opcode != Opcode::Ret) return {};
    if (body.method(call.token())->name() != "GetResourceString") return {};
    return body.string(key.token());
}

} // namespace

std::optional<int64_t> known_result(Runtime& runtime, const MethodDesc* method) {
    if (!method->token() || method->is_virtual()) return {};
    if (const std::optional<Stub> stub = stub_of(runtime, method))
        return stub->kind == Stub::Kind::Integer ? std::optional(stub->value) : std::nullopt;
    // Libraries also guard code by methods such as OperatingSystem.IsWindows.
    const std::optional<int64_t> literal = method->is_static() ? literal_result(method) : std::nullopt;
    const bool is_guard = literal && method->signature().parameters.empty() &&
                          method->signature().result->kind() == TypeKind::Boolean && is_only_its_il(method);
    return is_guard ? literal : std::nullopt;
}

std::optional<int64_t> known_value(Runtime& runtime, const FieldDesc* field) {
    if (!field->is_static()) return {};
    const auto& values = runtime.substitutions(field->assembly()).fields;
    const auto found = values.find(field->token().row());
    return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::u16string> resource_string(Runtime& runtime, const MethodDesc* method) {
    if (method->owner()->name() != "SR" || !method->name().starts_with("get_") || !method->is_static() ||
        !method->has_il())
        return {};
    const Assembly* assembly = method->assembly();
    const std::optional<metadata::Bytes> table = find_resource(assembly, string_table_name(assembly));
    std::optional<std::u16string> key = table ? resource_key(method) : std::nullopt;
    if (!key || runtime.feature_switch("System.Resources.UseSystemResourceKeys") == true) return key;
    std::optional<std::string_view> text = reflection_advice(method);
    if (!text) text = find_resource_string(assembly, *table, *key);
    return text ? std::optional(to_utf16(*text)) : std::nullopt;
}

bool emit_substituted(Emitter& il, Runtime& runtime) {
    const MethodDesc* method = il.method();
    if (const std::optional<Stub> stub = stub_of(runtime, method))
        emit_stub(il, *stub);
    else if (std::optional<std::u16string> text = resource_string(runtime, method))
        il.op(Opcode::Ldstr, std::move(*text)).ret();
    else if (method->is_static() && is_instruction_set(method->owner()) &&
             !find_instruction_set(runtime.target, method->owner()))
        il.throw_new("System.PlatformNotSupportedException", "Operation is not supported on this platform.");
    else
        return false;
    return true;
}

} // namespace aotc::il
