// Loads type definitions and resolves tokens. Loading a definition reads only this assembly: what kind of type it is
// follows from the name of its base, so naming a type never opens another file, and never recurses through its base.
#include "frontend/types/assembly.h"

#include "frontend/types/interning.h"
#include "frontend/types/names.h"
#include "frontend/types/recursion_guard.h"
#include "frontend/types/signature_reader.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/FormatVariadic.h>

#include <filesystem>

namespace aotc {
namespace {

using metadata::Table;
using metadata::Token;
using Cause = ResolveError::Cause;

// In the order of TypeKind.
constexpr std::string_view kPrimitiveNames[] = {"Void",   "Boolean", "Char",    "SByte",  "Byte",
                                                "Int16",  "UInt16",  "Int32",   "UInt32", "Int64",
                                                "UInt64", "IntPtr",  "UIntPtr", "Single", "Double"};
static_assert(std::size(kPrimitiveNames) == size_t(TypeKind::Struct));

[[noreturn]] void bad_token(const metadata::Module& module, Token token, std::string_view expected) {
    module.fail(llvm::formatv("the token {0:x8} is not {1}", token.value, expected).str());
}

// What has been resolved from each row of one table.
template <class T> class RowCache {
public:
    RowCache(const metadata::Module& module, Table table) : module_(module), slots_(module.row_count(table)) {}

    template <class Resolve> const T* get(Token token, Resolve&& resolve) const {
        if (token.row() - 1 >= slots_.size()) bad_token(module_, token, "in its table");
        return slots_[token.row() - 1].get(resolve);
    }

private:
    const metadata::Module& module_;
    std::vector<LazyPointer<T>> slots_;
};

const MethodDesc* find_array_method(const TypeDesc* array, std::string_view name, const Signature& signature) {
    for (ArrayMethod which : {ArrayMethod::Constructor, ArrayMethod::Get, ArrayMethod::Set, ArrayMethod::Address}) {
        unsigned count = unsigned(signature.parameters.size());
        const MethodDesc* method = array->system().array_method(array, which, count);
        if (method->name() == name && method->signature().parameters.size() == count) return method;
    }
    return nullptr;
}

// A reference spells its signature in terms of the generic parameters of `parent`'s definition, so the bases are
// searched in those terms too, and the arguments go in last.
const MethodDesc* find_method_or_inherited(const TypeDesc* parent, std::string_view name, const Signature& signature) {
    if (const MethodDesc* method = parent->find_method(name, signature)) return method;
    if (name == ".ctor") return nullptr;
    for (const TypeDesc* base = parent->definition()->base(); base; base = base->base())
        for (const MethodDesc* method : base->overloads(name))
            if (method->has_signature(signature)) return method->substitute(parent->context());
    return nullptr;
}

const FieldDesc* find_field_or_inherited(const TypeDesc* parent, std::string_view name, const TypeDesc* type) {
    for (const TypeDesc* owner = parent->definition(); owner; owner = owner->base())
        for (const FieldDesc* field : owner->fields())
            if (field->name() == name && field->type() == type)
                return (owner == parent->definition() ? parent : owner->substitute(parent->context()))->member(field);
    return nullptr;
}

} // namespace

struct Assembly::Caches {
    explicit Caches(const metadata::Module& module)
        : types(module.row_count(Table::TypeDef)), type_refs(module, Table::TypeRef),
          type_specs(module, Table::TypeSpec), method_defs(module, Table::MethodDef),
          method_refs(module, Table::MemberRef), method_specs(module, Table::MethodSpec),
          field_defs(module, Table::Field), field_refs(module, Table::MemberRef),
          assembly_refs(module, Table::AssemblyRef) {}

    InternArray<TypeDesc> types;
    RowCache<TypeDesc> type_refs, type_specs;
    RowCache<MethodDesc> method_defs, method_refs, method_specs;
    RowCache<FieldDesc> field_defs, field_refs;
    RowCache<Assembly> assembly_refs;
    Lazy<llvm::DenseMap<uint32_t, Token>> associations; // by the accessor's row
};

struct Assembly::NameIndex {
    llvm::DenseMap<std::pair<llvm::StringRef, llvm::StringRef>, Token> top_level; // to a TypeDef or an ExportedType
    llvm::DenseMap<std::pair<uint32_t, llvm::StringRef>, uint32_t> nested;        // by the enclosing type's row
};

Assembly::Assembly(TypeSystem& system, const std::string& path)
    : system_(&system), module_(path), hash_(hash_name(0, name())), caches_(std::make_unique<Caches>(module_)) {}

Assembly::~Assembly() = default;

// CoreLib lies in a folder of its own, beside that of the rest of the class library.
bool Assembly::is_in_pack() const {
    const std::filesystem::path pack =
        std::filesystem::path(system_->core_library()->path()).parent_path().parent_path();
    return this != system_->entry_assembly() && path().starts_with((pack / "").native());
}

Token Assembly::association_of(Token accessor) const {
    const auto& by_accessor = caches_->associations.get([&] {
        llvm::DenseMap<uint32_t, Token> found;
        for (const uint32_t row : module_.rows(Table::MethodSemantics)) {
            const metadata::MethodSemanticsRow semantics = module_.method_semantics(row);
            found.try_emplace(semantics.method.row(), semantics.association);
        }
        return found;
    });
    return by_accessor.lookup(accessor.row());
}

bool Assembly::has_attribute(std::string_view name_space, std::string_view name) const {
    return module_.find_attribute(token(), name_space, name) != 0;
}

const MethodDesc* Assembly::entry_point() const {
    return module_.entry_point() ? resolve_method(module_.entry_point()) : nullptr;
}

const TypeDesc* Assembly::global_type() const { return type_definition(1); }

std::vector<const TypeDesc*> Assembly::types() const {
    std::vector<const TypeDesc*> all;
    for (uint32_t row : module_.rows(Table::TypeDef)) all.push_back(type_definition(row));
    return all;
}

const Assembly::NameIndex& Assembly::names() const {
    return names_.get([&] {
        NameIndex index;
        index.top_level.reserve(module_.row_count(Table::TypeDef) + module_.row_count(Table::ExportedType));
        for (uint32_t row : module_.rows(Table::TypeDef)) {
            metadata::TypeDefRow type = module_.type_def(row);
            if ((type.flags & metadata::type_flags::kVisibilityMask) >= metadata::type_flags::kNestedPublic)
                index.nested.try_emplace({module_.enclosing_type_of(row), type.name}, row);
            else
                index.top_level.try_emplace({type.name_space, type.name}, Table::TypeDef, row);
        }
        // A nested type is forwarded with the type that encloses it.
        for (uint32_t row : module_.rows(Table::ExportedType))
            if (metadata::ExportedTypeRow type = module_.exported_type(row);
                type.implementation.table() == Table::AssemblyRef)
                index.top_level.try_emplace({type.name_space, type.name}, Table::ExportedType, row);
        return index;
    });
}

const TypeDesc* Assembly::find_type(std::string_view name_space, std::string_view name) const {
    Token found = names().top_level.lookup({name_space, name});
    if (!found) return nullptr;
    if (found.table() == Table::TypeDef) return type_definition(found.row());
    RecursionGuard guard(module_, name);
    Token target = module_.exported_type(found.row()).implementation;
    return system_->find_type(module_.assembly_ref(target.row()).name, name_space, name);
}

const TypeDesc* Assembly::get_type(std::string_view name_space, std::string_view name) const {
    if (const TypeDesc* type = find_type(name_space, name)) return type;
    // The error should name what is missing at the end of the forwarders.
    if (Token forwarder = names().top_level.lookup({name_space, name}))
        return resolve_assembly(module_.exported_type(forwarder.row()).implementation)->get_type(name_space, name);
    throw ResolveError(Cause::MissingType, path() + " has no type " + qualified_name(name_space, name));
}

const TypeDesc* Assembly::find_nested_type(const TypeDesc* enclosing, std::string_view name) const {
    uint32_t row = names().nested.lookup({enclosing->token().row(), name});
    return row ? type_definition(row) : nullptr;
}

const TypeDesc* Assembly::type_definition(uint32_t row) const {
    if (row - 1 >= caches_->types.size()) bad_token(module_, {Table::TypeDef, row}, "in its table");
    return caches_->types.get(row - 1, [&] { return load_type(row); });
}

std::unique_ptr<TypeDesc> Assembly::load_type(uint32_t row) const {
    metadata::TypeDefRow declared = module_.type_def(row);
    RecursionGuard guard(module_, declared.name);
    uint32_t enclosing = module_.enclosing_type_of(row);
    uint64_t scope = enclosing ? type_definition(enclosing)->stable_hash() : hash_;
    uint64_t hash = hash_name(hash_name(scope, declared.name_space), declared.name);

    std::unique_ptr<TypeDesc> type(new TypeDesc(*system_, TypeKind::Class, hash));
    type->assembly_ = this;
    type->token_ = {Table::TypeDef, row};
    type->name_ = declared.name;
    type->name_space_ = declared.name_space;
    type->flags_ = declared.flags;
    // CoreLib expects the compiler to derive a class for each delegate type. One class serves them all.
    if (declared.name == "NativeFunctionPointerWrapper" && name() == kCoreLibraryName)
        type->flags_ &= ~metadata::type_flags::kAbstract;
    for (uint32_t parameter : module_.generic_params_of(type->token_)) {
        ++type->generic_parameter_count_;
        if (module_.generic_param(parameter).flags & metadata::generic_flags::kVarianceMask)
            type->traits_ |= TypeDesc::kVariant;
    }
    classify(*type, declared.extends);
    return type;
}

void Assembly::classify(TypeDesc& type, Token extends) const {
    if (type.flags_ & metadata::type_flags::kInterface) {
        type.kind_ = TypeKind::Interface;
        return;
    }
    bool in_core = name() == kCoreLibraryName;
    metadata::QualifiedName base;
    if (extends && extends.table() == Table::TypeRef) {
        metadata::TypeRefRow row = module_.type_ref(extends.row());
        base = {row.name_space, row.name};
    } else if (extends && extends.table() == Table::TypeDef && in_core) {
        metadata::TypeDefRow row = module_.type_def(extends.row());
        base = {row.name_space, row.name};
    }
    std::string_view system_base = base.name_space == "System" ? base.name : "";
    std::string_view core_name = in_core && type.name_space_ == "System" ? type.name_ : "";

    if (core_name == "Object") type.traits_ |= TypeDesc::kObject;
    if (core_name == "String") type.traits_ |= TypeDesc::kString;
    if (core_name == "Nullable`1") type.traits_ |= TypeDesc::kNullable;
    if (system_base == "MulticastDelegate") type.traits_ |= TypeDesc::kDelegate;
    if (system_base == "Enum") type.traits_ |= TypeDesc::kEnum;
    if (type.is_enum() || (system_base == "ValueType" && core_name != "Enum")) {
        // A name that is not a primitive's gives the kind after them, Struct.
        type.kind_ = TypeKind(llvm::find(kPrimitiveNames, core_name) - kPrimitiveNames);
        if (type.has_attribute(kCompilerServices, "IsByRefLikeAttribute")) type.traits_ |= TypeDesc::kByRefLike;
    }
}

const Assembly* Assembly::resolve_assembly(Token token) const {
    return caches_->assembly_refs.get(token, [&] {
        std::string_view wanted = module_.assembly_ref(token.row()).name;
        if (const Assembly* assembly = system_->find_assembly(wanted)) return assembly;
        throw ResolveError(Cause::MissingAssembly,
                           llvm::formatv("{0} needs the assembly {1}, which is not among the references; "
                                         "put {1}.dll beside the entry assembly, or name it with -r",
                                         path(), wanted));
    });
}

const TypeDesc* Assembly::resolve_type(Token token, const GenericContext& context) const {
    switch (token.table()) {
    case Table::TypeDef: return type_definition(token.row());
    case Table::TypeRef: return caches_->type_refs.get(token, [&] { return resolve_type_ref(token.row()); });
    case Table::TypeSpec: {
        auto read = [&] { return SignatureReader(*this, module_.type_spec(token.row())).type_spec(); };
        return caches_->type_specs.get(token, read)->substitute(context);
    }
    default: bad_token(module_, token, "a type");
    }
}

const TypeDesc* Assembly::resolve_type_ref(uint32_t row) const {
    auto [scope, name, name_space] = module_.type_ref(row);
    if (scope.table() == Table::AssemblyRef) return resolve_assembly(scope)->get_type(name_space, name);
    if (scope.table() != Table::TypeRef) return get_type(name_space, name);
    RecursionGuard guard(module_, name);
    const TypeDesc* enclosing = resolve_type(scope);
    const Assembly* home = enclosing->assembly();
    if (const TypeDesc* type = home->find_nested_type(enclosing, name)) return type;
    throw ResolveError(Cause::MissingType,
                       llvm::formatv("{0} has no type {1}+{2}", home->path(), enclosing->full_name(), name));
}

const MethodDesc* Assembly::resolve_method(Token token, const GenericContext& context) const {
    uint32_t row = token.row();
    switch (token.table()) {
    case Table::MethodDef:
        return caches_->method_defs.get(token, [&] {
            uint32_t owner = module_.owner_of_method(row);
            return type_definition(owner)->method_at(row - *module_.methods_of(owner).begin());
        });
    case Table::MemberRef:
        return caches_->method_refs.get(token, [&] { return resolve_method_ref(row); })->substitute(context);
    case Table::MethodSpec:
        return caches_->method_specs.get(token, [&] { return resolve_method_spec(row); })->substitute(context);
    default: bad_token(module_, token, "a method");
    }
}

const MethodDesc* Assembly::resolve_method_ref(uint32_t row) const {
    auto [parent_token, name, blob] = module_.member_ref(row);
    if (parent_token.table() == Table::MethodDef) return resolve_method(parent_token); // a vararg call site
    const TypeDesc* parent = resolve_type(parent_token);
    Signature signature = SignatureReader(*this, blob).method();
    const MethodDesc* method = parent->is_array() ? find_array_method(parent, name, signature) : nullptr;
    if (!method) method = find_method_or_inherited(parent, name, signature);
    if (method) return method;
    throw ResolveError(Cause::MissingMethod,
                       llvm::formatv("{0} needs the method {1}::{2}({3}), which does not exist", path(),
                                     parent->full_name(), name, join_names(signature.parameters)));
}

const MethodDesc* Assembly::resolve_method_spec(uint32_t row) const {
    metadata::MethodSpecRow spec = module_.method_spec(row);
    const MethodDesc* method = resolve_method(spec.method);
    auto arguments = SignatureReader(*this, spec.instantiation).method_arguments();
    if (arguments.size() != method->generic_parameter_count())
        module_.fail(method->full_name() + " is given the wrong number of generic arguments");
    return method->instantiate(arguments);
}

const FieldDesc* Assembly::resolve_field(Token token, const GenericContext& context) const {
    uint32_t row = token.row();
    if (token.table() == Table::Field)
        return caches_->field_defs.get(token, [&] {
            uint32_t owner = module_.owner_of_field(row);
            return type_definition(owner)->field_at(row - *module_.fields_of(owner).begin());
        });
    if (token.table() != Table::MemberRef) bad_token(module_, token, "a field");
    const FieldDesc* field = caches_->field_refs.get(token, [&] { return resolve_field_ref(row); });
    return field->owner()->is_open() ? field->owner()->substitute(context)->member(field) : field;
}

const FieldDesc* Assembly::resolve_field_ref(uint32_t row) const {
    auto [parent_token, name, blob] = module_.member_ref(row);
    const TypeDesc* parent = resolve_type(parent_token);
    if (const FieldDesc* field = find_field_or_inherited(parent, name, SignatureReader(*this, blob).field()))
        return field;
    throw ResolveError(Cause::MissingField, llvm::formatv("{0} needs the field {1}::{2}, which does not exist", path(),
                                                          parent->full_name(), name));
}

Signature Assembly::resolve_signature(Token token, const GenericContext& context) const {
    if (token.table() != Table::StandAloneSig) bad_token(module_, token, "a signature");
    return SignatureReader(*this, module_.stand_alone_sig(token.row())).method().substitute(context);
}

std::vector<LocalVariable> Assembly::resolve_locals(Token token, const GenericContext& context) const {
    if (token.table() != Table::StandAloneSig) bad_token(module_, token, "a list of locals");
    std::vector<LocalVariable> locals = SignatureReader(*this, module_.stand_alone_sig(token.row())).locals();
    for (LocalVariable& local : locals) local.type = local.type->substitute(context);
    return locals;
}

TokenKind Assembly::token_kind(Token token) const {
    switch (token.table()) {
    case Table::TypeDef:
    case Table::TypeRef:
    case Table::TypeSpec: return TokenKind::Type;
    case Table::MethodDef:
    case Table::MethodSpec: return TokenKind::Method;
    case Table::Field: return TokenKind::Field;
    case Table::MemberRef:
        return SignatureReader::is_field(module_.member_ref(token.row()).signature) ? TokenKind::Field
                                                                                    : TokenKind::Method;
    default: bad_token(module_, token, "a type, a method or a field");
    }
}

} // namespace aotc
