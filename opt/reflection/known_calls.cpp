#include "opt/reflection/known_calls.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace aotc::reflection {
namespace {

template <class Meaning> struct Row {
    std::string_view name_space, type;
    std::string_view methods; // separated by spaces
    Meaning meaning;
};

template <class Meaning> class Index {
public:
    explicit Index(llvm::ArrayRef<Row<Meaning>> rows) {
        for (const Row<Meaning>& row : rows)
            for (const llvm::StringRef method : llvm::split(row.methods, ' ')) by_method_[method].push_back(&row);
    }

    const Meaning* find(const MethodDesc* method) const {
        const auto named = by_method_.find(method->name());
        if (named == by_method_.end()) return nullptr;
        for (const Row<Meaning>* row : named->second)
            if (method->owner()->is(row->name_space, row->type)) return &row->meaning;
        return nullptr;
    }

private:
    llvm::StringMap<llvm::SmallVector<const Row<Meaning>*, 1>> by_method_;
};

using enum Action;

constexpr std::string_view kSystem = "System", kReflection = "System.Reflection";
constexpr std::string_view kHelpers = "Internal.Runtime.CompilerHelpers", kExpressions = "System.Linq.Expressions";
constexpr std::string_view kExtensions = "RuntimeReflectionExtensions";

constexpr Row<KnownCall> kCalls[] = {
    {kSystem, "Type", "GetConstructor GetConstructors", {LookUp, kConstructors}},
    {kSystem, "Type", "GetMethod GetMethods", {LookUp, kMethods}},
    {kSystem, "Type", "GetField GetFields", {LookUp, kFields}},
    {kSystem, "Type", "GetProperty GetProperties", {LookUp, kProperties}},
    {kSystem, "Type", "GetEvent GetEvents", {LookUp, kEvents}},
    {kSystem, "Type", "GetNestedType GetNestedTypes", {LookUp, kNestedTypes}},
    {kSystem, "Type", "GetMember GetMembers", {LookUp, kAnyMember}},
    {kReflection, "TypeInfo", "GetDeclaredMethod GetDeclaredMethods", {LookUp, kMethods, true}},
    {kReflection, "TypeInfo", "GetDeclaredField", {LookUp, kFields, true}},
    {kReflection, "TypeInfo", "GetDeclaredProperty", {LookUp, kProperties, true}},
    {kReflection, "TypeInfo", "GetDeclaredEvent", {LookUp, kEvents, true}},
    {kReflection, kExtensions, "GetRuntimeMethod", {LookUp, kMethods}},
    {kReflection, kExtensions, "GetRuntimeField", {LookUp, kFields}},
    {kReflection, kExtensions, "GetRuntimeProperty", {LookUp, kProperties}},
    {kReflection, kExtensions, "GetRuntimeEvent", {LookUp, kEvents}},
    {kSystem, "Delegate", "CreateDelegate", {LookUpByName, kMethods, true}},
    {kExpressions, "Expression", "Call", {LookUpByName, kMethods, true}},
    {kExpressions, "Expression", "Field Property PropertyOrField", {LookUpByName, kFields | kProperties, true}},
    // C# writes these for expression trees, with the handles of all the members that they use.
    {kExpressions, "Expression", "Bind ListBind MemberBind ListInit", {LookUpByName}},

    {kReflection, "IntrospectionExtensions", "GetTypeInfo", {Same}},
    {kReflection, "TypeInfo", "AsType", {Same}},
    {kSystem, "Type", "get_UnderlyingSystemType", {Same}},
    {kSystem, "Type", "get_BaseType", {BaseType}},
    {kSystem, "Type", "GetGenericTypeDefinition", {Definition}},
    {kReflection, "MethodInfo", "GetGenericMethodDefinition", {Definition}},
    {kSystem, "Nullable", "GetUnderlyingType", {NullableValue}},
    {kReflection, "MethodBase", "GetMethodFromHandle", {MethodOfHandle}},

    {kHelpers, "ReflectionHelpers", "GetType ExtensibleGetType", {TypeByName}}, // the importer's Type.GetType
    {kReflection, "Assembly", "GetType", {TypeByName}},
    {kReflection, "Assembly", "CreateInstance", {TypeByName, kConstructors}},
    {kSystem, "Type", "get_Assembly get_Module", {AssemblyOf}},
    {kReflection, "Assembly", "GetAssembly", {AssemblyOf}},
    {kReflection, "Assembly", "Load", {AssemblyByName}},
    {kHelpers, "ReflectionHelpers", "GetExecutingAssembly", {CallersAssembly}},
    {kReflection, "Assembly", "GetEntryAssembly", {EntryAssembly}},
    {kReflection, "Assembly", "get_EntryPoint", {EntryPoint}},
    {kReflection, "Assembly", "GetTypes GetExportedTypes get_DefinedTypes get_ExportedTypes", {Scan}},
    {kReflection, "Module", "GetTypes FindTypes", {Scan}},

    {kSystem, "Type", "MakeGenericType", {MakeGeneric}},
    {kReflection, "MethodInfo", "MakeGenericMethod", {MakeGeneric}},
    {kSystem, "Type", "MakeArrayType", {MakeArray}},
    {kSystem, "Array", "CreateInstance", {MakeArray}},

    {"System.Reflection.Emit", "DynamicMethod", ".ctor", {Emit}},
    {"System.Reflection.Emit", "AssemblyBuilder", "DefineDynamicAssembly", {Emit}},
    {kReflection, "Assembly", "LoadFrom LoadFile UnsafeLoadFrom", {LoadAssembly}},
    {kSystem, "Activator", "CreateInstanceFrom", {LoadAssembly}},
    {"System.Runtime.Loader",
     "AssemblyLoadContext",
     "LoadFromAssemblyPath LoadFromNativeImagePath LoadFromStream",
     {LoadAssembly}},
};

constexpr std::string_view kTypeInfos = "System.Reflection.Runtime.TypeInfos";
constexpr std::string_view kAssemblies = "System.Reflection.Runtime.Assemblies";
constexpr std::string_view kExecution = "Internal.Reflection.Execution";

constexpr Row<unsigned> kAbilities[] = {
    {kTypeInfos, "RuntimeTypeInfo",
     "CoreGetDeclaredConstructors CoreGetDeclaredMethods CoreGetDeclaredEvents CoreGetDeclaredFields "
     "CoreGetDeclaredProperties CoreGetDeclaredNestedTypes MakeGenericType",
     0},
    {kTypeInfos, "RuntimeTypeInfo", "MakeArrayType", kMakeArrays},
    {kSystem, "Array", "CreateInstance", kMakeArrays},
    {kAssemblies, "RuntimeAssemblyInfo", "GetTypeCore", 0},
    {"System.Reflection.Runtime.Assemblies.NativeFormat", "NativeFormatRuntimeAssembly",
     "get_DefinedTypes get_ExportedTypes GetEntryPointInternal", 0},
    {kReflection, "Assembly", "Load", 0},
    {"System.Runtime.CompilerServices", "RuntimeHelpers", "GetUninitializedObject", 0},
    {kReflection, "MethodBase", "GetMethodFromHandle", 0},
    {kReflection, "FieldInfo", "GetFieldFromHandle", 0},
    {"System.Reflection.Runtime.CustomAttributes.NativeFormat", "NativeFormatCustomAttributeData", ".ctor",
     kReadAttributes},
    {kExecution, "ExecutionEnvironmentImplementation", "TryGetMethodInvokerNoConstraintCheck", kInvoke},
    {kExecution, "ExecutionEnvironmentImplementation", "TryGetMethodForOriginalLdFtnResult", kInvoke | kNameCode},
    {"Internal.Reflection.Augments", "ReflectionAugments", "GetDelegateDynamicInvokeInfo", kInvokeDelegates},
    {kExpressions, "Expression", "GetUserDefinedUnaryOperator GetUserDefinedBinaryOperator", kFindOperators},
    {"System.Dynamic.Utils", "TypeUtils", "GetUserDefinedCoercionMethod GetBooleanOperator", kFindOperators},
    {"System.Reflection.Emit", "ReflectionEmitThrower", "ThrowPlatformNotSupportedException", 0},
    {"System.Runtime.Loader", "AssemblyLoadContext", "InternalLoadFromPath InternalLoad", 0},
};

} // namespace

const KnownCall* find_known_call(const MethodDesc* callee) {
    static const Index<KnownCall> index(kCalls);
    static constexpr KnownCall kLoadBytes = {LoadAssembly};
    const KnownCall* known = index.find(callee);
    const bool takes_bytes = known && known->action == AssemblyByName &&
                             llvm::any_of(callee->signature().parameters, std::mem_fn(&TypeDesc::is_array));
    return takes_bytes ? &kLoadBytes : known;
}

unsigned abilities_shown_by(const MethodDesc* reached) {
    static const Index<unsigned> index(kAbilities);
    const unsigned* abilities = index.find(reached);
    return abilities ? *abilities | kReflect : 0;
}

} // namespace aotc::reflection
