// [UnsafeAccessor]: an extern method that reaches a member whatever its visibility. The first parameter, or the result
// for a constructor, gives the type that declares the member. [UnsafeAccessorType] names a type that the signature can
// only call `object`. An accessor that matches nothing throws when it is called, as the attribute's contract says.
#include "frontend/il/supplied/generators.h"
#include "frontend/types/attributes.h"
#include "frontend/types/type_name.h"

namespace aotc::il {
namespace {

enum class Kind : uint8_t { Constructor, Method, StaticMethod, Field, StaticField }; // UnsafeAccessorKind

// The accessor's signature with the types that its attributes name.
Signature intended_signature(const MethodDesc* accessor) {
    const Assembly* assembly = accessor->assembly();
    Signature signature = accessor->signature();
    for (uint32_t row : assembly->module().params_of(accessor->token().row())) {
        const auto named =
            find_attribute(assembly, {metadata::Table::Param, row}, kCompilerServices, "UnsafeAccessorTypeAttribute");
        const unsigned position = assembly->module().param(row).sequence;
        if (!named || named->fixed.empty() || position > signature.parameters.size()) continue;
        const TypeDesc*& type = position ? signature.parameters[position - 1] : signature.result;
        const TypeDesc* intended = parse_type_name(named->fixed[0].text, assembly, accessor->context());
        type = type->is_byref() && !intended->is_byref() ? intended->byref_type() : intended;
    }
    return signature;
}

class Accessor {
public:
    Accessor(Emitter& il, Kind kind, std::string_view name)
        : il_(il), declared_(il.method()->signature()), intended_(intended_signature(il.method())), kind_(kind),
          name_(kind == Kind::Constructor ? ".ctor" : name) {}

    void emit() {
        if (!is_well_formed()) {
            il_.throw_new("System.BadImageFormatException", "Invalid usage of UnsafeAccessorAttribute.");
        } else if (is_for_field()) {
            const FieldDesc* field = find_field();
            if (kind_ == Kind::Field) push_argument(0);
            il_.op(kind_ == Kind::Field ? Opcode::Ldflda : Opcode::Ldsflda, field).ret();
        } else {
            emit_call();
        }
    }

private:
    bool is_for_field() const { return kind_ >= Kind::Field; }
    bool is_for_instance() const { return kind_ == Kind::Method || kind_ == Kind::Field; }
    unsigned first_passed() const { return kind_ == Kind::Constructor ? 0 : 1; } // to the target's parameters

    const TypeDesc* owner() const {
        const TypeDesc* type = kind_ == Kind::Constructor ? intended_.result : intended_.parameters[0];
        return type->is_byref() ? type->element() : type;
    }

    // A named type must be one that the declared type can hold.
    static bool can_stand_for(const TypeDesc* declared, const TypeDesc* intended) {
        if (declared == intended) return true;
        if (declared->is_byref()) return declared->element()->is_object() && intended->element()->is_reference_type();
        return declared->is_object() ? intended->is_reference_type() : declared->is_pointer() && intended->is_pointer();
    }

    bool is_well_formed() const {
        if (!il_.method()->is_static() || kind_ > Kind::StaticField) return false;
        if (!can_stand_for(declared_.result, intended_.result)) return false;
        if (declared_.result->is_byref() && declared_.result != intended_.result) return false;
        for (unsigned index = is_for_instance() ? 0 : first_passed(); index < declared_.parameters.size(); ++index)
            if (!can_stand_for(declared_.parameters[index], intended_.parameters[index])) return false;
        if (kind_ == Kind::Constructor) return intended_.result->is_named() && !intended_.result->is_void();
        if (intended_.parameters.empty() || !owner()->is_named()) return false;
        if (is_for_instance() && owner()->is_value_type() != intended_.parameters[0]->is_byref()) return false;
        return !is_for_field() || (intended_.parameters.size() == 1 && intended_.result->is_byref());
    }

    [[noreturn]] void missing(ResolveError::Cause cause, const char* what) const {
        throw ResolveError(cause, std::string(what) + " not found: '" + owner()->full_name() + "." +
                                      std::string(name_) + "'.");
    }

    const FieldDesc* find_field() const {
        for (const FieldDesc* field : owner()->fields())
            if (field->name() == name_ && field->is_static() != is_for_instance() && !field->is_literal() &&
                field->type() == intended_.result->element())
                return field;
        missing(ResolveError::Cause::MissingField, "Field");
    }

    bool matches(const Signature& target, const Signature& accessor) const {
        return (kind_ == Kind::Constructor || target.result == accessor.result) &&
               TypeList(target.parameters) == TypeList(accessor.parameters).drop_front(first_passed());
    }

    llvm::SmallVector<const MethodDesc*, 2> find_methods() const {
        llvm::SmallVector<const MethodDesc*, 2> found;
        for (const MethodDesc* method : owner()->methods()) {
            if (method->name() != name_ || method->is_static() != (kind_ == Kind::StaticMethod) ||
                method->generic_parameter_count() != il_.method()->generic_parameter_count())
                continue;
            method = method->instantiate(il_.method()->arguments());
            if (matches(method->signature(), intended_)) found.push_back(method);
        }
        if (found.empty()) missing(ResolveError::Cause::MissingMethod, "Method");
        // M(T) and M(int) look alike once T is int.
        if (found.size() > 1)
            llvm::erase_if(found, [&](const MethodDesc* method) {
                return !matches(method->definition()->signature(), il_.method()->definition()->signature());
            });
        return found;
    }

    // An object is checked against its named type. One passed by reference goes through a local of that type.
    void push_argument(unsigned index) {
        const TypeDesc* type = intended_.parameters[index];
        il_.argument(index);
        if (type == declared_.parameters[index] || type->is_pointer()) return;
        if (!type->is_byref()) {
            il_.op(Opcode::Castclass, type);
            return;
        }
        const Variable copy = il_.local(type->element());
        il_.op(Opcode::LdindRef).op(Opcode::Castclass, type->element()).store(copy).address(copy);
        copies_.emplace_back(index, copy);
    }

    void emit_call() {
        const auto targets = find_methods();
        if (targets.size() != 1) {
            il_.throw_new("System.Reflection.AmbiguousMatchException",
                          "Ambiguity in binding of UnsafeAccessorAttribute.");
            return;
        }
        for (unsigned index = kind_ == Kind::StaticMethod ? 1 : 0; index < declared_.parameters.size(); ++index)
            push_argument(index);
        const bool dispatches = kind_ == Kind::Method && !owner()->is_value_type();
        il_.op(kind_ == Kind::Constructor ? Opcode::Newobj : dispatches ? Opcode::Callvirt : Opcode::Call, targets[0]);
        for (auto [index, copy] : copies_) il_.argument(index).load(copy).op(Opcode::StindRef);
        il_.ret();
    }

    Emitter& il_;
    const Signature& declared_;
    const Signature intended_;
    const Kind kind_;
    const std::string_view name_;
    llvm::SmallVector<std::pair<unsigned, Variable>, 2> copies_;
};

} // namespace

bool emit_unsafe_accessor(Emitter& il) {
    const std::optional<Attribute> attribute =
        find_attribute(il.method(), kCompilerServices, "UnsafeAccessorAttribute");
    if (!attribute || attribute->fixed.empty()) return false;
    const AttributeValue* name = attribute->find_named("Name");
    try {
        Accessor(il, Kind(attribute->fixed[0].bits), name && !name->is_null ? name->text : il.method()->name()).emit();
    } catch (const ResolveError& error) {
        emit_failure(il, error); // every look-up comes before the first instruction
    }
    return true;
}

} // namespace aotc::il
