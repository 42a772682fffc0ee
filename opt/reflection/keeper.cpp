#include "opt/reflection/keeper.h"

#include "frontend/il/supplied.h"
#include "frontend/il/supplied/reflection.h"
#include "frontend/runtime/call_shape.h"
#include "frontend/types/canonical.h"
#include "frontend/types/virtuals.h"
#include "opt/program/dispatch_tables.h"

namespace aotc::reflection {
namespace {

using metadata::Table;

bool is_dispatched(const MethodDesc* method) {
    return method->is_virtual() && !method->is_static() && !method->is_final() && !method->owner()->is_sealed();
}

// The pack has its own ways with the constructors of strings and delegates, and with static constructors.
bool can_be_invoked(const MethodDesc* method) {
    if (method->is_static_constructor() || method->is_internal_call()) return false;
    if (method->is_runtime_implemented()) return method->name() == "Invoke";
    return method->signature().convention == CallingConvention::Managed && !il::is_called_from_native(method) &&
           !(method->is_static() && method->is_abstract()) &&
           !(method->is_constructor() && method->owner()->is_string());
}

bool is_public(const TypeDesc* type) {
    using namespace metadata::type_flags;
    const uint32_t visibility = type->flags() & kVisibilityMask;
    const TypeDesc* enclosing = visibility == kNestedPublic ? type->enclosing_type() : nullptr;
    return enclosing ? is_public(enclosing) : visibility == kPublic;
}

// What stands between the commas in a type name's first brackets, each without its own brackets.
llvm::SmallVector<std::string_view, 2> argument_names(llvm::StringRef name) {
    llvm::SmallVector<std::string_view, 2> names;
    size_t start = name.find('[');
    for (size_t at = start, depth = 0; at < name.size(); ++at) {
        if (depth == 1 && (name[at] == ',' || name[at] == ']')) {
            const llvm::StringRef argument = name.slice(std::exchange(start, at) + 1, at).trim();
            names.push_back(argument.starts_with("[") ? argument.drop_front().drop_back() : argument);
        }
        if (name[at] == '[') ++depth;
        if (name[at] == ']' && --depth == 0) break;
    }
    return names;
}

} // namespace

size_t Keeper::progress() const {
    return needs_.size() + assemblies_.size() + types_.size() + noted_types_.size() + methods_.size() + fields_.size() +
           reflected_.attributes.size();
}

std::vector<const TypeDesc*> Keeper::definitions_with_members() const {
    std::vector<const TypeDesc*> found;
    for (const auto& [type, definition] : definitions_)
        if (!definition.methods.empty() || !definition.fields.empty()) found.push_back(type);
    return found;
}

std::vector<const TypeDesc*> Keeper::instantiations_of(const TypeDesc* definition) const {
    const auto* const found = definitions_.find(definition);
    if (found == definitions_.end()) return {};
    return found->second.instantiations.getArrayRef();
}

void Keeper::need(Need::Kind kind, const void* subject) {
    if (needs_.insert({unsigned(kind), subject}).second) roots_.push_back({reason, {kind, false, subject}});
}

// A canonical type stands for those that are made at run time from its template.
void Keeper::need_table(const TypeDesc* type, bool has_objects) {
    using enum SymbolKind;
    const SymbolKind kind = type->is_canonical() ? (has_objects ? ConstructibleRecipe : TypeRecipe)
                                                 : (has_objects ? Constructible : MethodTable);
    need(Need::Kind::Address, runtime_.symbols.get(kind, type));
}

// Assemblies and types

void Keeper::assembly(const Assembly* assembly) {
    if (!assemblies_.insert(assembly).second) return;
    reflected_.assemblies.push_back(assembly);
    name(assembly->global_type());
}

// Gives it a MethodTable, and says whether it can have one.
bool Keeper::name(const TypeDesc* type) {
    if (const auto known = named_.find(type); known != named_.end()) return known->second;
    const bool loads = (type->is_generic_definition() || is_closed(type)) && if_loadable([&] { load_type(type); });
    named_[type] = loads;
    if (!loads) return false;
    if (!type->is_canonical()) reflected_.types.push_back(type);
    need_table(type, false);
    note_type(type);
    return true;
}

void Keeper::type(const TypeDesc* type) {
    if (!types_.insert(type).second || !name(type) || type->is_generic_definition()) return;
    need_table(type, true);
    for (const TypeDesc* base = type; base; base = base->base()) add_instantiation(base);
}

void Keeper::type_by_name(const TypeDesc* type, std::string_view name) {
    this->type(type);
    forwarders(type, name);
}

// The assemblies in the name may only forward the type and its arguments.
void Keeper::forwarders(const TypeDesc* type, std::string_view name) {
    while (type->element()) type = type->element();
    for (const auto [argument, text] : llvm::zip(type->arguments(), argument_names(name))) forwarders(argument, text);
    const size_t comma = name.find(',', name.rfind(']') + 1);
    if (comma == std::string_view::npos) return;
    const Assembly* facade =
        runtime_.types.find_assembly(llvm::StringRef(name).substr(comma + 1).split(',').first.trim());
    for (type = type->definition(); type->enclosing_type();) type = type->enclosing_type();
    const auto is_same = [&](const Reflected::Forwarder& other) {
        return other.facade == facade && other.type == type;
    };
    if (facade && facade != type->assembly() && llvm::none_of(reflected_.forwarders, is_same))
        reflected_.forwarders.push_back({facade, type});
}

// Reflection boxes values, and makes the arrays and delegates that a member takes. Classes are made by constructors.
void Keeper::signature_type(const TypeDesc* type) {
    if (type->is_byref()) type = type->element();
    if (!is_closed(type) || !name(type)) return;
    if (type->is_value_type() || type->is_array() || type->is_delegate()) need_table(type, true);
}

void Keeper::note_type(const TypeDesc* type) {
    if (!type->token() || !noted_types_.insert(type->definition()).second) return;
    type = type->definition();
    const Assembly* assembly = type->assembly();
    if (noted_assemblies_.insert(assembly).second) {
        attributes(assembly, Assembly::token());
        attributes(assembly, {Table::Module, 1});
    }
    attributes(assembly, type->token());
    for (const uint32_t row : assembly->module().generic_params_of(type->token()))
        attributes(assembly, {Table::GenericParam, row});
    if (type->is_enum()) // whose fields the metadata always has
        for (const FieldDesc* value : type->fields()) attributes(assembly, value->token());
    if (type->enclosing_type()) note_type(type->enclosing_type());
    if_loadable([&] {
        if (type->base()) note_type(type->base());
        for (const TypeDesc* interface : type->declared_interfaces()) note_type(interface);
    });
}

// Generics

// Whether code outside the annotated libraries could name it.
bool Keeper::is_familiar(const TypeDesc* type) const {
    if (type->element()) return is_familiar(type->element());
    return (!provenances_.is_annotated(type->assembly()) || is_public(type)) &&
           llvm::all_of(type->arguments(), [&](const TypeDesc* argument) { return is_familiar(argument); });
}

void Keeper::note_instantiation(const TypeDesc* type) {
    for (; type; type = type->base())
        if (llvm::all_of(type->arguments(), [&](const TypeDesc* argument) { return is_familiar(argument); }))
            add_instantiation(type);
}

void Keeper::add_instantiation(const TypeDesc* type) {
    if (!type->is_instantiation() || !is_closed(type) || type->depth() > kDeepestGuess) return;
    if (type->is_canonical()) type = shape_of(type);
    if (!definitions_[type->definition()].instantiations.insert(type)) return;
    // Copies, as keeping a member may add definitions.
    for (const MethodDesc* open : std::vector(definitions_[type->definition()].methods)) method(type->member(open));
    for (const FieldDesc* open : std::vector(definitions_[type->definition()].fields)) field(type->member(open));
}

void Keeper::note_instantiation(const MethodDesc* method) {
    if (method->arguments().empty()) return;
    if (methods_.contains(method->uninstantiated())) return this->method(method);
    compiled_instantiations_[method->uninstantiated()].push_back(method);
}

// Members

void Keeper::describe(const MethodDesc* definition) {
    if (!described_.insert(definition).second || !if_loadable([&] { std::ignore = definition->signature(); })) return;
    reflected_.methods.push_back(definition);
    name(definition->owner());
    const Assembly* assembly = definition->assembly();
    attributes(assembly, definition->token());
    for (const uint32_t row : assembly->module().params_of(definition->token().row()))
        attributes(assembly, {Table::Param, row});
    for (const uint32_t row : assembly->module().generic_params_of(definition->token()))
        attributes(assembly, {Table::GenericParam, row});
    // GetBaseDefinition and inherited attributes go by the method that it overrides.
    if_loadable([&] { describe(slot_of(definition)->definition()); });
    if (const Association* association = association_of(definition)) {
        attributes(assembly, association->token);
        for (const Accessor& accessor : association->accessors) describe(accessor.method);
    }
}

void Keeper::method(const MethodDesc* method) {
    if (is_canonical(method)) method = shape_of(method);
    if (!method->token() || !methods_.insert(method).second) return;
    if (!if_loadable([&] { std::ignore = method->signature(); })) return;
    const TypeDesc* owner = method->owner();
    if (owner->is_open()) return this->method(method->definition());
    describe(method->definition());
    if (const Association* association = association_of(method->definition()))
        for (const Accessor& accessor : association->accessors) this->method(owner->member(accessor.method));

    if (owner->is_generic_definition()) {
        definitions_[owner].methods.push_back(method);
        for (const TypeDesc* closed : llvm::to_vector(definitions_[owner].instantiations))
            this->method(closed->member(method));
    } else if (!name(owner)) {
        return;
    } else if (method->is_generic_definition()) {
        for (const MethodDesc* compiled : compiled_instantiations_.lookup(method)) this->method(compiled);
    } else {
        waiting_for_code_.push_back({method, reason});
    }
}

void Keeper::supply_code() {
    for (const auto [method, its_reason] : std::exchange(waiting_for_code_, {})) {
        reason = its_reason;
        if_loadable([&] { make_invocable(method); });
    }
}

void Keeper::make_invocable(const MethodDesc* method) {
    const TypeDesc* owner = method->owner();
    if (method->is_static_constructor() && runtime_.has_lazy_class_constructor(owner))
        owner->is_canonical() ? need(Need::Kind::Address, runtime_.symbols.get(SymbolKind::StaticsRecipe, owner))
                              : need(Need::Kind::ClassInit, owner);
    if (!can_be_invoked(method) || !llvm::all_of(method->arguments(), [&](auto* type) { return name(type); })) return;
    const MethodDesc* thunk = il::invoke_thunk(method);
    std::ignore = managed_shape(method, runtime_.target); // throws if a struct does not load

    if (method->is_constructor()) type(owner);
    if (owner->is_value_type()) signature_type(owner);
    signature_type(method->signature().result);
    for (const TypeDesc* parameter : method->signature().parameters) signature_type(parameter);

    const auto list = [&](const MethodDesc* target, bool through_slot) {
        const Symbol* code = target->is_abstract() ? nullptr : code_for(runtime_.symbols, target, !target->is_static());
        if (code) need(Need::Kind::Address, code);
        reflected_.invocations.push_back({method, code, thunk, through_slot});
    };
    need(Need::Kind::Address, runtime_.symbols.get(SymbolKind::Method, thunk));
    if (is_dispatched(method) && (method->is_generic() || is_canonical(method))) {
        list(il::virtual_caller(method), false);
        if (!method->is_abstract()) list(method, false); // only for Delegate.Method, which searches by the code
        return;
    }
    if (is_dispatched(method)) need(Need::Kind::Slot, slot_of(method));
    list(method, is_dispatched(method));
}

void Keeper::field(const FieldDesc* field) {
    if (field->owner()->is_canonical()) field = shape_of(field->owner())->member(field);
    if (!fields_.insert(field).second || !if_loadable([&] { std::ignore = field->type(); })) return;
    const TypeDesc* owner = field->owner();
    if (owner->is_open()) return this->field(field->definition());
    if (!name(owner)) return;
    reflected_.fields.push_back(field);
    attributes(field->assembly(), field->token());
    if (owner->is_generic_definition()) {
        definitions_[owner].fields.push_back(field);
        for (const TypeDesc* closed : llvm::to_vector(definitions_[owner].instantiations))
            this->field(closed->member(field));
    } else {
        if_loadable([&] { make_accessible(field); });
    }
}

void Keeper::make_accessible(const FieldDesc* field) {
    const TypeDesc* owner = field->owner();
    signature_type(field->type());
    if (field->is_literal() || (field->has_rva() && owner->is_instantiation())) return;
    if (field->is_in_static_area() && owner->is_canonical()) {
        if (field->is_thread_static()) return;
        need(Need::Kind::Address, runtime_.symbols.get(SymbolKind::StaticsRecipe, owner));
    } else if (field->is_in_static_area()) {
        std::ignore = owner->static_layout();
        if (runtime_.has_lazy_class_constructor(owner)) need(Need::Kind::ClassInit, owner);
        if (field->static_area() == StaticArea::Plain)
            need(Need::Kind::Address, runtime_.symbols.get(SymbolKind::PlainStatics, owner));
        else
            need(field->static_area() == StaticArea::Gc ? Need::Kind::GcStatics : Need::Kind::ThreadStatics, owner);
    }
    reflected_.accessible_fields.push_back(field);
}

} // namespace aotc::reflection
