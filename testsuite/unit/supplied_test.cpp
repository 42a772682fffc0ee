// What the front end supplies, checked against the real runtime pack.
#include "frontend/il/emitter.h"
#include "frontend/il/reader.h"
#include "frontend/il/supplied.h"
#include "frontend/runtime/dispatch.h"
#include "frontend/runtime/runtime.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

#include <map>

using namespace aotc;
using il::Opcode;
using testing::pack_types;
using testing::type_named;

namespace {

Runtime runtime_with(Knobs knobs) { return {pack_types(), TargetFacts(), std::move(knobs)}; }

const MethodDesc* method_named(std::string_view type, std::string_view name, std::optional<unsigned> parameters = {}) {
    return type_named(type)->get_method(name, parameters);
}

int stack_change(const il::Body& body, const il::Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Ret) return -!body.owner()->signature().result->is_void();
    if (instruction.info().flow != il::Flow::Call) return instruction.info().pushes - instruction.info().pops;
    const Signature callee =
        opcode == Opcode::Calli ? body.signature(instruction.token()) : body.method(instruction.token())->signature();
    const int parameters = int(callee.parameters.size());
    if (opcode == Opcode::Newobj) return 1 - parameters;
    return !callee.result->is_void() - parameters - callee.has_this - (opcode == Opcode::Calli);
}

// Whether the stack has one depth at each instruction, and is empty on the way out.
bool is_balanced(const il::Body& body) {
    std::map<uint32_t, int> depths;
    std::vector<std::pair<uint32_t, int>> work = {{0, 0}};
    for (const il::ExceptionClause& clause : body.clauses) work.emplace_back(clause.handler_begin, 0);
    while (!work.empty()) {
        auto [offset, depth] = work.back();
        work.pop_back();
        if (const auto [known, is_new] = depths.emplace(offset, depth); !is_new) {
            if (known->second != depth) return false;
            continue;
        }
        const il::Instruction instruction = il::decode(body, offset);
        const il::OpcodeInfo& info = instruction.info();
        depth += stack_change(body, instruction);
        if (depth < 0 || (info.flow >= il::Flow::Leave && depth != 0)) return false;
        if (info.falls_through()) work.emplace_back(instruction.next, depth);
        if (info.operand == il::Operand::Target32) work.emplace_back(instruction.target(), depth);
        for (uint32_t index = 0; info.flow == il::Flow::Switch && index < instruction.case_count(); ++index)
            work.emplace_back(instruction.case_target(index), depth);
    }
    return true;
}

// The methods that the generated body of `method` calls or takes the address of.
std::vector<const MethodDesc*> callees(Runtime& runtime, const MethodDesc* method) {
    const il::Body body = il::body_to_compile(runtime, method);
    INFO(method->full_name());
    REQUIRE(body.is_generated());
    CHECK(is_balanced(body));
    std::vector<const MethodDesc*> found;
    for (il::Reader reader(body); !reader.at_end();)
        if (const il::Instruction next = reader.next(); next.info().operand == il::Operand::Method)
            found.push_back(body.method(next.token()));
    return found;
}

std::string callee_names(Runtime& runtime, const MethodDesc* method) {
    std::string names;
    for (const MethodDesc* callee : callees(runtime, method))
        names.append(names.empty() ? "" : " ").append(callee->name());
    return names;
}

} // namespace

TEST_CASE("every helper names exactly one method") {
    Runtime runtime = runtime_with({});
    constexpr Helper kAll[] = {
#define HELPER(name, type, method, parameters) Helper::name,
#include "frontend/runtime/helpers.def"
    };
    for (Helper which : kAll) {
        const MethodDesc* helper = runtime.helper(which);
        const auto is_overload = [&](const MethodDesc* other) {
            return other->name() == helper->name() && !other->is_generic() &&
                   other->signature().parameters.size() == helper->signature().parameters.size();
        };
        CHECK_MESSAGE(llvm::count_if(helper->owner()->methods(), is_overload) == 1, helper->full_name());
    }
}

TEST_CASE("every method of the pack without IL is accounted for") {
    Runtime runtime = runtime_with({});
    unsigned supplied = 0, exported = 0;
    const auto check = [&](const MethodDesc* method) {
        INFO(method->full_name());
        if (method->owner()->is_string() && method->is_constructor()) {
            CHECK(il::string_factory(method)->has_il());
        } else if (const MethodDesc* target = il::call_target(runtime, method); target != method) {
            CHECK(target->signature().parameters.size() == method->signature().parameters.size());
            CHECK(target->signature().result->is_void() == method->signature().result->is_void());
            ++exported;
        } else if (!(method->owner()->name() == "MethodTable" && method->name() == "Of")) { // the importer's
            CHECK_NOTHROW(callees(runtime, method));
            ++supplied;
        }
    };
    for (const std::string& path : testing::pack_assemblies())
        for (const TypeDesc* type : pack_types().get_assembly(std::filesystem::path(path).stem().string())->types())
            for (const MethodDesc* method : type->methods())
                if (!method->has_il() && !method->is_abstract()) check(method);
    CHECK(supplied > 1000);
    CHECK(exported >= 18);
}

TEST_CASE("a P/Invoke is direct only into the pack's archives and the system's core") {
    Runtime runtime = runtime_with({});
    std::map<std::string_view, unsigned> direct, lazy;
    std::map<std::string, bool> transitions;
    for (const TypeDesc* type : pack_types().core_library()->types())
        for (const MethodDesc* method : type->methods()) {
            if (!method->is_pinvoke()) continue;
            for (const MethodDesc* callee : callees(runtime, method)) {
                if (il::pinvoke_of_cell_accessor(callee) == method) ++lazy[method->pinvoke()->library];
                const std::optional<il::NativeImport> import = il::native_import(runtime, callee);
                if (import && import->symbol == method->pinvoke()->name) ++direct[method->pinvoke()->library];
                if (import) transitions[import->symbol] = import->transition;
            }
        }
    CHECK((direct["*"] > 0 && direct["libSystem.Native"] > 0 && direct["Normaliz.dll"] == 0));
    CHECK((lazy["*"] == 0 && lazy["libSystem.Native"] == 0 && lazy["Normaliz.dll"] > 0));
    CHECK(!transitions.at("SystemNative_GetErrNo"));
    CHECK(transitions.at("SystemNative_Read"));
}

TEST_CASE("feature switches fold") {
    const MethodDesc* events = method_named("System.Diagnostics.Tracing.EventSource", "get_IsSupported");
    const MethodDesc* finalizer = method_named("System.Diagnostics.Tracing.EventSource", "Finalize");
    const MethodDesc* invariant = method_named("System.Globalization.GlobalizationMode", "get_Invariant");
    const MethodDesc* dynamic =
        method_named("System.Runtime.CompilerServices.RuntimeFeature", "get_IsDynamicCodeSupported");

    Runtime unset = runtime_with({});
    CHECK(!il::known_result(unset, events));
    CHECK(!il::known_result(unset, invariant));
    CHECK(!il::body_to_compile(unset, finalizer).is_generated());
    CHECK(il::known_result(unset, method_named("System.IntPtr", "get_Size")) == 8);
    CHECK(il::known_result(unset, method_named("System.OperatingSystem", "IsLinux")) == 1);
    CHECK(il::known_result(unset, method_named("System.Runtime.Intrinsics.X86.Sse2+X64", "get_IsSupported")) == 0);
    CHECK(!il::known_result(unset,
                            method_named("System.Runtime.Intrinsics.Vector128`1[System.Byte]", "get_IsSupported")));
    CHECK(il::known_value(unset, type_named("System.BitConverter")->get_field("IsLittleEndian")) == 1);

    Runtime set = runtime_with({{"System.Diagnostics.Tracing.EventSource.IsSupported", "false"},
                                {"System.Globalization.Invariant", "True"},
                                {"System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported", "true"}});
    CHECK(il::known_result(set, events) == 0);
    CHECK(il::known_result(set, invariant) == 1);
    CHECK(il::known_result(set, dynamic) == 0);
    CHECK(callees(set, finalizer).empty());
    CHECK(callees(set, method_named("System.Diagnostics.Tracing.EventSource", "IsEnabled", 2)).empty());
}

TEST_CASE("resource strings resolve") {
    Runtime runtime = runtime_with({});
    const MethodDesc* getter = method_named("System.SR", "get_Arg_DivideByZero");
    CHECK(il::resource_string(runtime, getter) == u"Attempted to divide by zero.");
    CHECK(il::resource_string(runtime, method_named("System.SR, System.Linq", "get_NoElements")) ==
          u"Sequence contains no elements");
    for (const MethodDesc* method : getter->owner()->methods())
        if (method->name().starts_with("get_") && method->signature().result->is_string())
            CHECK_MESSAGE(il::resource_string(runtime, method).has_value(), method->full_name());

    Runtime keys = runtime_with({{"System.Resources.UseSystemResourceKeys", "true"}});
    CHECK(il::resource_string(keys, getter) == u"Arg_DivideByZero");
}

TEST_CASE("a default comparer suits its type argument") {
    Runtime runtime = runtime_with({});
    const auto choose = [&](std::string comparer, std::string argument) {
        return il::default_comparer(runtime,
                                    type_named("System.Collections.Generic." + comparer + "`1[" + argument + "]"))
            ->name();
    };
    CHECK(choose("EqualityComparer", "System.String") == "StringEqualityComparer");
    CHECK(choose("Comparer", "System.String") == "GenericComparer`1");
    CHECK(choose("EqualityComparer", "System.DayOfWeek") == "EnumEqualityComparer`1");
    CHECK(choose("Comparer", "System.Nullable`1[System.Int32]") == "NullableComparer`1");
    CHECK(choose("EqualityComparer", "System.Int32[]") == "ObjectEqualityComparer`1");
}

TEST_CASE("a struct describes its fields unless its bytes decide equality") {
    Runtime runtime = runtime_with({});
    const MethodDesc* slot = method_named("System.ValueType", "__GetFieldHelper");
    const auto target = [&](std::string fields) {
        return dispatch_target(runtime, type_named("System.Collections.Generic.KeyValuePair`2[" + fields + "]"), slot);
    };
    CHECK(target("System.Int32,System.DayOfWeek") == slot);
    for (const char* fields : {"System.Byte,System.Int32", "System.Int32,System.Single", "System.Int64,System.String",
                               "System.Int64,System.DateTime"})
        CHECK(callee_names(runtime, target(fields)) == "Of Of");
    CHECK(dispatch_target(runtime, type_named("System.String"), slot) == nullptr);
}

TEST_CASE("delegate types of one shape share their thunks") {
    Runtime runtime = runtime_with({});
    const auto get_thunk = [&](std::string_view type) {
        return dispatch_target(runtime, type_named(type), method_named("System.Delegate", "GetThunk"));
    };
    CHECK(get_thunk("System.Func`2[System.String,System.Boolean]") == get_thunk("System.Predicate`1[System.Type]"));
    CHECK(get_thunk("System.Action`1[System.Int32]") != get_thunk("System.Action`1[System.Single]"));
    for (const char* type : {"System.Action", "System.Func`2[System.Int32,System.Guid]"}) {
        std::vector<const MethodDesc*> thunks = callees(runtime, get_thunk(type));
        std::erase_if(thunks, [](const MethodDesc* callee) { return callee->name() == "RecognizeThunk"; });
        REQUIRE(thunks.size() == 3);
        CHECK(thunks[1] == il::delegate_thunk(type_named(type), il::StaticThunk::Closed));
        CHECK(thunks[2] == il::delegate_thunk(type_named(type), il::StaticThunk::Open));
        for (const MethodDesc* thunk : thunks) CHECK(callees(runtime, thunk).empty());
    }
}

TEST_CASE("generated bodies call what they should") {
    Runtime runtime = runtime_with({});
    const auto calls = [&](std::string_view type, std::string_view name, const char* argument = nullptr) {
        const MethodDesc* method = method_named(type, name);
        return callee_names(runtime, argument ? method->instantiate(type_named(argument)) : method);
    };
    CHECK(calls("System.IO.TextWriter+SyncTextWriter", "Flush") == "MonitorEnter Flush MonitorExit");
    CHECK(calls("System.Activator", "AllocatorOf", "System.WeakReference") == "RhpNewFinalizable");
    CHECK(calls("System.Activator", "DefaultConstructorOf", "System.Guid") == ".ctor");
    CHECK(calls("System.Activator", "DefaultConstructorOf", "System.String") == "MissingConstructorMethod");
    CHECK(calls("System.Array`1[System.String]", "Contains") == "Of IsForeign Contains Contains");
    CHECK(calls("System.Array`1[System.String]", "set_Item") ==
          "Of IsForeign get_Count ThrowArrayTypeMismatchException set_Item");
    CHECK(calls("Internal.IntrinsicSupport.ComparerHelpers", "EnumOnlyCompare", "System.DayOfWeek") == "CompareTo");
    CHECK(calls("System.MathF", "ReciprocalSqrtEstimate") == "Sqrt");
    CHECK(calls("System.Double", "ConvertToIntegerNative", "System.UInt64") == "");
    CHECK(calls("System.Resources.ResourceReader", "CreateBinaryFormatter") == ".ctor");
    CHECK(calls("System.Resources.ResourceReader", "Deserialize") == "Deserialize");
}

TEST_CASE("an assembly without an entry point cannot be a program") {
    Runtime runtime = runtime_with({});
    CHECK_THROWS_WITH_AS(runtime.exports(), doctest::Contains("has no entry point"), InputError);
}
