// Opens assemblies by name, and interns the types and methods that are built from others.
#include "frontend/types/type_system.h"

#include "frontend/types/interning.h"
#include "frontend/types/names.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace aotc {
namespace {

// In the namespace System, and in the order of WellKnown.
// clang-format off
constexpr std::string_view kWellKnownNames[] = {
    "Void", "Boolean", "Char", "SByte", "Byte", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "IntPtr",
    "UIntPtr", "Single", "Double", "Object", "String", "ValueType", "Enum", "Array", "Array`1", "Nullable`1",
    "Delegate", "MulticastDelegate", "Exception", "Type", "RuntimeType", "RuntimeTypeHandle", "RuntimeMethodHandle",
    "RuntimeFieldHandle", "TypedReference", "Span`1", "ReadOnlySpan`1", "IDynamicInterfaceCastable", "__Canon",
};
// clang-format on
static_assert(std::size(kWellKnownNames) == size_t(WellKnown::Canon) + 1);

constexpr std::string_view kArrayMethodNames[] = {"", ".ctor", "Get", "Set", "Address"};

// The first few generic parameters are in every generic signature, and are worth finding without a lock.
constexpr unsigned kCommonParameterCount = 8;

std::string assembly_key(llvm::StringRef simple_name) { return simple_name.lower(); }

Signature array_method_signature(const TypeDesc* array, ArrayMethod which, unsigned index_count) {
    TypeSystem& system = array->system();
    Signature signature{.result = system.primitive(TypeKind::Void), .has_this = true};
    signature.parameters.assign(index_count, system.primitive(TypeKind::I4));
    if (which == ArrayMethod::Get) signature.result = array->element();
    if (which == ArrayMethod::Address) signature.result = array->element()->byref_type();
    if (which == ArrayMethod::Set) signature.parameters.push_back(array->element());
    return signature;
}

} // namespace

struct TypeSystem::State {
    struct AssemblyFile {
        std::string path;
        Lazy<Assembly> assembly;
        std::atomic<const Assembly*> opened = nullptr;
    };

    const Assembly* open(TypeSystem& system, AssemblyFile& file) {
        const Assembly* assembly = &file.assembly.get([&] { return Assembly(system, file.path); });
        file.opened.store(assembly, std::memory_order_release);
        return assembly;
    }

    std::string_view save_name(std::string_view name) {
        std::lock_guard lock(names_mutex);
        return synthetic_names.insert(name).first->getKey();
    }

    AssemblyFile entry;
    std::string entry_key;
    llvm::StringMap<AssemblyFile> references; // the keys are fixed once the constructor ends

    InternTable<TypeDesc> types;
    InternTable<MethodDesc> methods;
    std::array<LazyPointer<TypeDesc>, std::size(kWellKnownNames)> well_known;
    std::array<LazyPointer<TypeDesc>, kCommonParameterCount> type_parameters, method_parameters;

    std::mutex names_mutex;
    llvm::StringSet<> synthetic_names;
};

TypeSystem::TypeSystem(const std::string& entry_path, llvm::ArrayRef<std::string> reference_paths)
    : state_(std::make_unique<State>()) {
    state_->entry.path = entry_path;
    entry_ = state_->open(*this, state_->entry);
    state_->entry_key = assembly_key(entry_->name());
    for (const std::string& path : reference_paths) {
        if (path == entry_path) continue;
        auto [file, is_first] = state_->references.try_emplace(assembly_key(llvm::sys::path::stem(path)));
        if (is_first) file->second.path = path;
    }
    core_library_ = get_assembly(kCoreLibraryName);
}

TypeSystem::~TypeSystem() = default;

const Assembly* TypeSystem::find_assembly(std::string_view simple_name) {
    std::string key = assembly_key(simple_name);
    if (key == state_->entry_key) return entry_;
    auto file = state_->references.find(key);
    if (file == state_->references.end()) return nullptr;
    const Assembly* assembly = state_->open(*this, file->second);
    if (!llvm::StringRef(assembly->name()).equals_insensitive(simple_name))
        assembly->module().fail(
            llvm::formatv("the file holds the assembly {0}, not {1}", assembly->name(), simple_name).str());
    return assembly;
}

const Assembly* TypeSystem::get_assembly(std::string_view simple_name) {
    if (const Assembly* assembly = find_assembly(simple_name)) return assembly;
    throw ResolveError(ResolveError::Cause::MissingAssembly,
                       llvm::formatv("the assembly {0} is not among the references", simple_name));
}

std::vector<const Assembly*> TypeSystem::open_assemblies() const {
    std::vector<const Assembly*> assemblies{entry_};
    for (const auto& file : state_->references)
        if (const Assembly* assembly = file.second.opened.load(std::memory_order_acquire))
            assemblies.push_back(assembly);
    llvm::sort(assemblies, [](const Assembly* a, const Assembly* b) { return a->name() < b->name(); });
    return assemblies;
}

const TypeDesc* TypeSystem::find_type(std::string_view assembly, std::string_view name_space, std::string_view name) {
    const Assembly* home = find_assembly(assembly);
    return home ? home->find_type(name_space, name) : nullptr;
}

const TypeDesc* TypeSystem::get_type(std::string_view assembly, std::string_view name_space, std::string_view name) {
    return get_assembly(assembly)->get_type(name_space, name);
}

const TypeDesc* TypeSystem::core_type(std::string_view name_space, std::string_view name) {
    return core_library_->get_type(name_space, name);
}

const TypeDesc* TypeSystem::well_known(WellKnown which) {
    return state_->well_known[size_t(which)].get([&] {
        if (which == WellKnown::Canon) return make_stand_in(kWellKnownNames[size_t(which)]);
        bool is_interop = which == WellKnown::IDynamicInterfaceCastable;
        return core_type(is_interop ? kInteropServices : "System", kWellKnownNames[size_t(which)]);
    });
}

const TypeDesc* TypeSystem::placeholder(unsigned index) { return make_stand_in("__T" + std::to_string(index), index); }

// A class without members, which CoreLib does not declare.
const TypeDesc* TypeSystem::make_stand_in(std::string_view name, std::optional<unsigned> placeholder) {
    uint64_t hash = hash_name(0, name);
    auto matches = [&](const TypeDesc& type) { return type.is("System", name); };
    return state_->types.get(hash, matches, [&] {
        std::unique_ptr<TypeDesc> type(new TypeDesc(*this, TypeKind::Class, hash));
        type->assembly_ = core_library_;
        type->name_space_ = "System";
        type->name_ = state_->save_name(name);
        type->flags_ = metadata::type_flags::kPublic;
        type->traits_ = placeholder ? TypeDesc::kCanonical : 0;
        type->number_ = placeholder.value_or(0);
        return type;
    });
}

// Recursive generics can make ever deeper types (T, then List<T>) or exponentially wider ones (T, then Pair<T, T>).
void TypeSystem::add_component(TypeDesc& type, const TypeDesc* component) {
    type.traits_ |= component->traits_ & (TypeDesc::kOpen | TypeDesc::kCanonical);
    type.depth_ = std::max<uint16_t>(type.depth_, component->depth_ + 1);
    type.node_count_ += component->node_count_;
    if (type.depth_ <= kMaxTypeDepth && type.node_count_ <= kMaxTypeNodes) return;
    std::string what = type.is_named() ? "an instantiation of " + type.definition_->full_name() : "a constructed type";
    throw ResolveError(ResolveError::Cause::TooDeep, what + " nests too deeply: generic recursion may be unbounded");
}

const TypeDesc* TypeSystem::instantiate(const TypeDesc* definition, TypeList arguments) {
    require(!definition->is_instantiation() && definition->generic_parameter_count() == arguments.size(),
            "a type is instantiated with the wrong number of arguments");
    if (arguments.empty()) return definition;
    uint64_t hash = hash_types(definition->hash_, arguments);
    auto matches = [&](const TypeDesc& type) {
        return type.definition_ == definition && type.arguments() == arguments;
    };
    return state_->types.get(hash, matches, [&] {
        std::unique_ptr<TypeDesc> type(new TypeDesc(*this, definition->kind_, hash));
        type->definition_ = definition;
        type->traits_ = definition->traits_;
        type->generic_parameter_count_ = definition->generic_parameter_count_;
        type->flags_ = definition->flags_;
        type->token_ = definition->token_;
        type->assembly_ = definition->assembly_;
        type->name_ = definition->name_;
        type->name_space_ = definition->name_space_;
        type->arguments_.assign(arguments.begin(), arguments.end());
        for (const TypeDesc* argument : arguments) add_component(*type, argument);
        return type;
    });
}

// An array, pointer or byref, or, without an element, a generic parameter.
const TypeDesc* TypeSystem::derived_type(TypeKind kind, const TypeDesc* element, unsigned number) {
    uint64_t hash = combine_hashes(element ? element->hash_ : 0, number << 8 | unsigned(kind));
    auto matches = [&](const TypeDesc& type) {
        return type.kind_ == kind && type.element_ == element && type.number_ == number;
    };
    return state_->types.get(hash, matches, [&] {
        std::unique_ptr<TypeDesc> type(new TypeDesc(*this, kind, hash));
        type->element_ = element;
        type->number_ = uint16_t(number);
        if (type->is_array()) type->flags_ = metadata::type_flags::kPublic | metadata::type_flags::kSealed;
        if (type->is_generic_parameter()) type->traits_ = TypeDesc::kOpen;
        if (element) add_component(*type, element);
        return type;
    });
}

const TypeDesc* TypeSystem::md_array_of(const TypeDesc* element, unsigned rank) {
    return derived_type(TypeKind::MdArray, element, rank);
}

const TypeDesc* TypeSystem::type_parameter(unsigned index) {
    auto intern = [&] { return derived_type(TypeKind::TypeParameter, nullptr, index); };
    return index < kCommonParameterCount ? state_->type_parameters[index].get(intern) : intern();
}

const TypeDesc* TypeSystem::method_parameter(unsigned index) {
    auto intern = [&] { return derived_type(TypeKind::MethodParameter, nullptr, index); };
    return index < kCommonParameterCount ? state_->method_parameters[index].get(intern) : intern();
}

const TypeDesc* TypeSystem::function_pointer(const Signature& declared) {
    Signature signature{.result = declared.result,
                        .parameters = declared.parameters,
                        .convention =
                            declared.is_unmanaged() ? CallingConvention::Unmanaged : CallingConvention::Managed};
    uint64_t hash = signature.stable_hash();
    auto matches = [&](const TypeDesc& type) { return type.signature_ && *type.signature_ == signature; };
    return state_->types.get(hash, matches, [&] {
        std::unique_ptr<TypeDesc> type(new TypeDesc(*this, TypeKind::FunctionPointer, hash));
        type->signature_ = std::make_unique<Signature>(signature);
        add_component(*type, signature.result);
        for (const TypeDesc* parameter : signature.parameters) add_component(*type, parameter);
        return type;
    });
}

const MethodDesc* TypeSystem::instantiate(const MethodDesc* method, TypeList arguments) {
    method = method->uninstantiated();
    if (arguments.empty()) return method;
    require(method->generic_parameter_count() == arguments.size(),
            "a method is instantiated with the wrong number of arguments");
    uint64_t hash = hash_types(method->hash_, arguments);
    auto matches = [&](const MethodDesc& other) {
        return other.uninstantiated_ == method && other.arguments() == arguments;
    };
    return state_->methods.get(hash, matches, [&] {
        std::unique_ptr<MethodDesc> instance(new MethodDesc(method->owner_, hash, *method));
        instance->uninstantiated_ = method;
        instance->arguments_.assign(arguments.begin(), arguments.end());
        return instance;
    });
}

const MethodDesc* TypeSystem::synthetic_method(const TypeDesc* owner, std::string_view name, const Signature& signature,
                                               uint16_t flags, uint8_t kind, const void* subject, uint64_t subject_hash,
                                               uint16_t impl_flags) {
    require(kind != 0, "a synthetic method needs a kind");
    uint64_t hash = combine_hashes(hash_name(owner->hash_, name), signature.stable_hash());
    hash = combine_hashes(combine_hashes(hash, kind), subject_hash);
    auto matches = [&](const MethodDesc& method) {
        return method.owner_ == owner && method.tag_.kind == kind && method.tag_.subject == subject &&
               method.tag_.subject_hash == subject_hash && method.name_ == name && method.signature() == signature;
    };
    return state_->methods.get(hash, matches, [&] {
        using metadata::method_flags::kStatic;
        std::unique_ptr<MethodDesc> method(new MethodDesc(owner, hash));
        method->name_ = state_->save_name(name);
        method->flags_ = signature.has_this ? flags & ~kStatic : flags | kStatic;
        method->impl_flags_ = impl_flags;
        method->tag_ = {kind, subject, subject_hash};
        method->signature_.get([&] { return signature; });
        return method;
    });
}

const MethodDesc* TypeSystem::array_method(const TypeDesc* array, ArrayMethod which, unsigned constructor_arity) {
    require(array->is_array() && which != ArrayMethod::None, "not a method of an array");
    unsigned index_count = which == ArrayMethod::Constructor && constructor_arity ? constructor_arity : array->rank();
    Signature signature = array_method_signature(array, which, index_count);
    uint64_t hash = combine_hashes(array->hash_, index_count << 8 | unsigned(which));
    auto matches = [&](const MethodDesc& method) {
        return method.owner_ == array && method.array_method_ == which && method.signature() == signature;
    };
    return state_->methods.get(hash, matches, [&] {
        std::unique_ptr<MethodDesc> method(new MethodDesc(array, hash));
        method->name_ = kArrayMethodNames[size_t(which)];
        method->flags_ = metadata::method_flags::kPublic;
        method->array_method_ = which;
        method->signature_.get([&] { return signature; });
        return method;
    });
}

} // namespace aotc
