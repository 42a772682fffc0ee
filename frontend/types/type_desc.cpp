// A type's relatives and members. A definition reads them from metadata, and an instantiation substitutes its arguments
// into its definition's. Members are made one at a time, as most methods of most types are never reached.
#include "frontend/types/type_desc.h"

#include "frontend/types/attributes.h"
#include "frontend/types/interning.h"
#include "frontend/types/names.h"
#include "frontend/types/recursion_guard.h"
#include "frontend/types/virtual_table.h"
#include "frontend/types/virtuals.h"

#include <llvm/Support/FormatVariadic.h>

namespace aotc {
namespace {

using metadata::Table;

// The number of parameters is at the head of a signature, so it can be had without resolving any type.
unsigned declared_parameter_count(const MethodDesc* method) {
    const metadata::Module& module = method->assembly()->module();
    metadata::BlobReader signature = module.reader(module.method_def(method->token().row()).signature, "a signature");
    signature.skip(1);
    if (method->is_generic()) signature.compressed();
    return signature.compressed();
}

const TypeDesc* argument_for(const TypeDesc* parameter, TypeList arguments) {
    if (arguments.empty()) return parameter;
    if (parameter->parameter_index() >= arguments.size())
        throw InputError("a signature uses the generic parameter " + parameter->full_name() +
                         ", which is not declared");
    return arguments[parameter->parameter_index()];
}

} // namespace

struct TypeDesc::Members {
    uint32_t first_method_row, first_field_row;
    InternArray<MethodDesc> methods;
    InternArray<FieldDesc> fields;
    Lazy<std::vector<std::string_view>> method_names; // used on definitions only
};

TypeDesc::TypeDesc(TypeSystem& system, TypeKind kind, uint64_t hash) : system_(&system), hash_(hash), kind_(kind) {}
TypeDesc::~TypeDesc() = default;

const TypeDesc* TypeDesc::enclosing_type() const {
    uint32_t row = token_ ? assembly_->module().enclosing_type_of(token_.row()) : 0;
    return row ? assembly_->resolve_type({Table::TypeDef, row}) : nullptr;
}

bool TypeDesc::has_attribute(std::string_view name_space, std::string_view name) const {
    return token_ && assembly_->module().find_attribute(token_, name_space, name);
}

Variance TypeDesc::variance(unsigned parameter) const {
    if (!has_variance()) return Variance::None;
    const metadata::Module& module = assembly_->module();
    uint32_t row = *module.generic_params_of(token_).begin() + parameter;
    return Variance(module.generic_param(row).flags & metadata::generic_flags::kVarianceMask);
}

const TypeDesc* TypeDesc::substitute(const GenericContext& context) const {
    if (!is_open()) return this;
    switch (kind_) {
    case TypeKind::TypeParameter: return argument_for(this, context.type_arguments);
    case TypeKind::MethodParameter: return argument_for(this, context.method_arguments);
    case TypeKind::Vector: return element_->substitute(context)->vector_type();
    case TypeKind::MdArray: return system_->md_array_of(element_->substitute(context), rank());
    case TypeKind::Pointer: return element_->substitute(context)->pointer_type();
    case TypeKind::ByRef: return element_->substitute(context)->byref_type();
    case TypeKind::FunctionPointer: return system_->function_pointer(signature_->substitute(context));
    default: break;
    }
    llvm::SmallVector<const TypeDesc*, 4> arguments;
    for (const TypeDesc* argument : arguments_) arguments.push_back(argument->substitute(context));
    return arguments == arguments_ ? this : system_->instantiate(definition_, arguments);
}

const TypeDesc* TypeDesc::underlying() const {
    if (!is_enum()) return this;
    return underlying_.get([&] {
        for (uint32_t i = 0; i < members().fields.size(); ++i)
            if (const FieldDesc* field = field_at(i); !field->is_static() && field->type()->is_primitive())
                return field->type();
        assembly_->module().fail("the enum " + full_name() + " has no underlying type");
    });
}

const TypeDesc* TypeDesc::vector_type() const {
    return vector_.get([&] { return system_->derived_type(TypeKind::Vector, this, 1); });
}

const TypeDesc* TypeDesc::pointer_type() const {
    return pointer_.get([&] { return system_->derived_type(TypeKind::Pointer, this, 0); });
}

const TypeDesc* TypeDesc::byref_type() const {
    return byref_.get([&] { return system_->derived_type(TypeKind::ByRef, this, 0); });
}

const TypeDesc* TypeDesc::base() const {
    return base_.get([&]() -> const TypeDesc* {
        if (is_array()) return system_->well_known(WellKnown::Array);
        if (!is_named() || is_interface() || is_object()) return nullptr;
        if (!token_) return system_->well_known(WellKnown::Object);
        if (!is_instantiation()) return declared_base();
        const TypeDesc* open = definition_->base();
        return open ? open->substitute(context()) : nullptr;
    });
}

// A base or an interface of this definition can name no generic parameters but its own.
void TypeDesc::check_supertype(const TypeDesc* supertype) const {
    const llvm::SmallVector<const TypeDesc*, 4> objects(generic_parameter_count_,
                                                        system_->well_known(WellKnown::Object));
    if (supertype->is_generic_definition() || supertype->substitute({objects})->is_open())
        assembly_->module().fail(full_name() + " derives from " + supertype->full_name() +
                                 ", which lacks type arguments");
}

// Following the whole chain here means that no loop over base() has to look out for a cycle.
const TypeDesc* TypeDesc::declared_base() const {
    const auto extended_by = [](const TypeDesc* type) -> const TypeDesc* {
        const metadata::Module& module = type->assembly_->module();
        const metadata::Token extends = module.type_def(type->token_.row()).extends;
        const TypeDesc* base = extends ? type->assembly_->resolve_type(extends) : nullptr;
        if (base && base->kind_ != TypeKind::Class)
            module.fail(type->full_name() + " extends " + base->full_name() + ", which is not a class");
        return base;
    };
    const TypeDesc* base = extended_by(this);
    if (base) check_supertype(base);
    unsigned count = 0;
    for (const TypeDesc* above = base; above && above->token_; above = extended_by(above->definition_))
        if (++count > kMaxNesting)
            assembly_->module().fail(full_name() + " extends itself, or has too many base types");
    return base;
}

llvm::SmallVector<const TypeDesc*, 4> TypeDesc::declared_interfaces() const {
    llvm::SmallVector<const TypeDesc*, 4> declared;
    if (!token_) return declared;
    const metadata::Module& module = assembly_->module();
    for (uint32_t row : module.interface_impls_of(token_.row())) {
        declared.push_back(assembly_->resolve_type(module.interface_impl(row).interface, context()));
        if (!declared.back()->is_interface())
            module.fail(full_name() + " implements " + declared.back()->full_name() + ", which is not an interface");
        if (!is_instantiation()) check_supertype(declared.back());
    }
    return declared;
}

// The order is the JIT's, which decides between variant matches and shows in Type.GetInterfaces.
TypeList TypeDesc::interfaces() const {
    if (is_array()) return (array_implementation() ? array_implementation() : base())->interfaces();
    if (!token_) return {};
    return interfaces_.get([&] {
        RecursionGuard guard(assembly_->module(), name_);
        std::vector<const TypeDesc*> all;
        auto add = [&](const TypeDesc* interface) {
            if (llvm::is_contained(all, interface)) return;
            if (all.size() == kMaxNesting) assembly_->module().fail(full_name() + " has too many interfaces");
            all.push_back(interface);
        };
        if (is_instantiation()) {
            for (const TypeDesc* open : definition_->interfaces()) add(open->substitute(context()));
            return all;
        }
        if (base()) all = base()->interfaces().vec();
        for (const TypeDesc* declared : declared_interfaces()) {
            add(declared);
            llvm::for_each(declared->interfaces(), add);
        }
        return all;
    });
}

const TypeDesc* TypeDesc::array_implementation() const {
    if (!is_vector() || element_->is_pointer() || element_->is_function_pointer()) return nullptr;
    return array_implementation_.get(
        [&] { return system_->instantiate(system_->well_known(WellKnown::ArrayOfT), element_); });
}

const TypeDesc::Members& TypeDesc::members() const {
    return members_.get([&] {
        metadata::RowRange none = llvm::seq(1u, 1u);
        metadata::RowRange methods = token_ ? assembly_->module().methods_of(token_.row()) : none;
        metadata::RowRange fields = token_ ? assembly_->module().fields_of(token_.row()) : none;
        return Members{*methods.begin(), *fields.begin(), InternArray<MethodDesc>(methods.size()),
                       InternArray<FieldDesc>(fields.size())};
    });
}

const MethodDesc* TypeDesc::method_at(uint32_t index) const {
    if (index >= members().methods.size()) assembly_->module().fail("a method lies outside " + full_name());
    return members().methods.get(index, [&] {
        uint64_t hash = combine_hashes(hash_name(hash_, "method"), index);
        if (is_instantiation())
            return std::unique_ptr<MethodDesc>(new MethodDesc(this, hash, *definition_->method_at(index)));
        std::unique_ptr<MethodDesc> method(new MethodDesc(this, hash));
        method->load({Table::MethodDef, members().first_method_row + index});
        return method;
    });
}

const FieldDesc* TypeDesc::field_at(uint32_t index) const {
    if (index >= members().fields.size()) assembly_->module().fail("a field lies outside " + full_name());
    return members().fields.get(index, [&] {
        const FieldDesc* definition = is_instantiation() ? definition_->field_at(index) : nullptr;
        return std::unique_ptr<FieldDesc>(new FieldDesc(this, index, definition));
    });
}

llvm::ArrayRef<const FieldDesc*> TypeDesc::fields() const {
    return fields_.get([&] {
        std::vector<const FieldDesc*> all(members().fields.size());
        for (uint32_t i = 0; i < all.size(); ++i) all[i] = field_at(i);
        return all;
    });
}

llvm::SmallVector<const FieldDesc*, 8> TypeDesc::instance_fields() const {
    return llvm::to_vector<8>(
        llvm::make_filter_range(fields(), [](const FieldDesc* field) { return !field->is_static(); }));
}

llvm::ArrayRef<const MethodDesc*> TypeDesc::methods() const {
    return methods_.get([&] {
        std::vector<const MethodDesc*> all(members().methods.size());
        for (uint32_t i = 0; i < all.size(); ++i) all[i] = method_at(i);
        return all;
    });
}

const MethodDesc* TypeDesc::member(const MethodDesc* method) const {
    require(method->owner()->definition_ == definition_, "the method belongs to another type");
    if (method->owner() == this) return method;
    require(bool(method->token()), "a synthetic method has no copy on another type");
    return method_at(method->token().row() - members().first_method_row)->instantiate(method->arguments());
}

const FieldDesc* TypeDesc::member(const FieldDesc* field) const {
    require(field->owner()->definition_ == definition_, "the field belongs to another type");
    return field_at(field->index());
}

const FieldDesc* TypeDesc::find_field(std::string_view name) const {
    for (const FieldDesc* field : definition_->fields())
        if (field->name() == name) return member(field);
    return nullptr;
}

const FieldDesc* TypeDesc::get_field(std::string_view name) const {
    if (const FieldDesc* field = find_field(name)) return field;
    throw ResolveError(ResolveError::Cause::MissingField, llvm::formatv("{0} has no field {1}", full_name(), name));
}

llvm::SmallVector<const MethodDesc*, 4> TypeDesc::overloads(std::string_view name) const {
    const Members& declared = definition_->members();
    const std::vector<std::string_view>& names = declared.method_names.get([&] {
        std::vector<std::string_view> all(declared.methods.size());
        for (uint32_t i = 0; i < all.size(); ++i)
            all[i] = assembly_->module().method_def(declared.first_method_row + i).name;
        return all;
    });
    llvm::SmallVector<const MethodDesc*, 4> found;
    for (uint32_t i = 0; i < names.size(); ++i)
        if (names[i] == name) found.push_back(method_at(i));
    return found;
}

const MethodDesc* TypeDesc::find_method(std::string_view name, std::optional<unsigned> parameter_count) const {
    for (const MethodDesc* method : definition_->overloads(name))
        if (!parameter_count || declared_parameter_count(method) == parameter_count) return member(method);
    return nullptr;
}

const MethodDesc* TypeDesc::get_method(std::string_view name, std::optional<unsigned> parameter_count) const {
    if (const MethodDesc* method = find_method(name, parameter_count)) return method;
    throw ResolveError(ResolveError::Cause::MissingMethod, llvm::formatv("{0} has no method {1}", full_name(), name));
}

const MethodDesc* TypeDesc::find_method(std::string_view name, const Signature& signature) const {
    for (const MethodDesc* method : definition_->overloads(name))
        if (declared_parameter_count(method) == signature.parameters.size() && method->has_signature(signature))
            return member(method);
    return nullptr;
}

const MethodDesc* TypeDesc::static_constructor() const {
    return static_constructor_.get([&] { return find_method(".cctor"); });
}

const MethodDesc* TypeDesc::default_constructor() const { return find_method(".ctor", 0); }

const MethodDesc* TypeDesc::finalizer() const {
    if (kind_ != TypeKind::Class) return nullptr;
    return finalizer_.get([&] {
        const MethodDesc* slot = system_->well_known(WellKnown::Object)->get_method("Finalize");
        const MethodDesc* target = resolve_virtual(this, slot).method;
        return target == slot ? nullptr : target;
    });
}

uint32_t TypeDesc::inline_array_length() const {
    if (kind_ != TypeKind::Struct) return 0;
    std::optional<Attribute> attribute = find_attribute(this, kCompilerServices, "InlineArrayAttribute");
    if (!attribute) return 0;
    if (attribute->fixed.size() != 1 || int32_t(attribute->fixed[0].bits) <= 0)
        assembly_->module().fail("the inline array " + full_name() + " has no elements");
    return uint32_t(attribute->fixed[0].bits);
}

} // namespace aotc
