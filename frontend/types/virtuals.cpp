// Virtual resolution. Whether one method overrides another is decided on a type's definition, where its bases and
// interfaces are "open": written in terms of its generic parameters. Deciding it after substitution would confuse M(T)
// with M(int) in C<int>. Methods here have no method arguments until the last step.
#include "frontend/types/virtuals.h"

#include "frontend/types/casting.h"
#include "frontend/types/names.h"
#include "frontend/types/virtual_table.h"

namespace aotc {
namespace {

using Status = VirtualTarget::Status;
using metadata::Table;

// Lengths tell most names apart.
std::pair<size_t, std::string_view> sort_key(std::string_view name) { return {name.size(), name}; }

template <class Entry, class Name>
llvm::ArrayRef<Entry> entries_named(const std::vector<Entry>& sorted, std::string_view name, Name name_of) {
    const auto found =
        std::ranges::equal_range(sorted, name, [](auto a, auto b) { return sort_key(a) < sort_key(b); }, name_of);
    return {std::to_address(found.begin()), found.size()};
}

VirtualTable build_virtual_table(const TypeDesc* definition) {
    if (!definition->token()) return {};
    const Assembly* assembly = definition->assembly();
    const metadata::Module& module = assembly->module();
    llvm::SmallVector<const MethodDesc*, 16> virtuals;
    for (uint32_t row : module.methods_of(definition->token().row())) {
        using namespace metadata::method_flags;
        if ((module.method_def(row).flags & (kVirtual | kStatic)) == kVirtual)
            virtuals.push_back(assembly->resolve_method({Table::MethodDef, row}));
    }
    VirtualTable table{.methods = std::vector<VirtualTable::Method>(virtuals.size())};
    for (auto [entry, method] : llvm::zip(table.methods, virtuals)) {
        entry.name = method->name();
        entry.method = method;
        table.sorted_methods.push_back(&entry);
    }
    for (uint32_t row : module.method_impls_of(definition->token().row())) {
        auto [type, body, declaration] = module.method_impl(row);
        bool is_local = declaration.table() == Table::MethodDef;
        std::string_view name =
            is_local ? module.method_def(declaration.row()).name : module.member_ref(declaration.row()).name;
        table.sorted_overrides.push_back({name, row, declaration, body});
    }
    std::ranges::sort(table.sorted_methods, {},
                      [](const auto* entry) { return std::pair(sort_key(entry->name), entry); });
    std::ranges::sort(table.sorted_overrides, {},
                      [](const auto& entry) { return std::pair(sort_key(entry.name), entry.row); });
    return table;
}

// A method that is open in terms of `type`'s definition, as `type` has it.
const MethodDesc* close(const MethodDesc* open, const TypeDesc* type) {
    return open->owner() == type->definition() ? type->member(open) : open->substitute(type->context());
}

// The body that a MethodImpl row of `type` names.
const MethodDesc* override_body(const TypeDesc* type, const VirtualTable::ExplicitOverride& row,
                                const MethodDesc* declaration) {
    const MethodDesc* body = close(type->assembly()->resolve_method(row.body), type);
    if (body->generic_parameter_count() != declaration->generic_parameter_count() || !derives_from(type, body->owner()))
        type->assembly()->module().fail(body->full_name() + " cannot override " + declaration->full_name());
    return body;
}

// The nearest virtual method with the name and signature of `wanted`, in `type` or its bases.
const MethodDesc* find_by_signature(const TypeDesc* type, const MethodDesc* wanted, bool must_be_public) {
    for (; type; type = type->base())
        for (const VirtualTable::Method* entry : virtual_table(type).methods_named(wanted->name())) {
            if (must_be_public && !entry->method->is_public()) continue;
            const MethodDesc* candidate = type->member(entry->method);
            if (candidate->has_signature(wanted->signature())) return candidate;
        }
    return nullptr;
}

const MethodDesc* open_slot(const VirtualTable::Method& entry) {
    return entry.slot.get([&] {
        const MethodDesc* method = entry.method;
        if (method->is_new_slot()) return method;
        try {
            const MethodDesc* overridden = find_by_signature(method->owner()->base(), method, false);
            return overridden ? slot_of(overridden) : method;
        } catch (const ResolveError&) {
            return method; // no call can name a signature that does not resolve
        }
    });
}

const MethodDesc* resolve_class_slot(const TypeDesc* receiver, const MethodDesc* slot);

// A method with a covariant return type has a slot of its own, which follows later overrides of the slot it took over.
bool follows_overrides_of(const MethodDesc* slot, const MethodDesc* other_slot, const TypeDesc* base) {
    return slot->has_attribute(kCompilerServices, "PreserveBaseOverridesAttribute") &&
           derives_from(slot->owner()->base(), other_slot->owner()) && derives_from(base, slot->owner()) &&
           resolve_class_slot(base, other_slot) == resolve_class_slot(base, slot);
}

// What `type` itself puts in a class slot, if anything.
const MethodDesc* own_override(const TypeDesc* type, const MethodDesc* slot) {
    const VirtualTable& table = virtual_table(type);
    for (const VirtualTable::ExplicitOverride& row : table.overrides_named(slot->name())) {
        const MethodDesc* declaration = type->assembly()->resolve_method(row.declaration);
        if (declaration->owner()->is_interface()) continue;
        const MethodDesc* declared_slot = slot_of(close(declaration, type));
        if (declared_slot == slot || follows_overrides_of(slot, declared_slot, type->base()))
            return override_body(type, row, slot);
    }
    for (const VirtualTable::Method* entry : table.methods_named(slot->name()))
        if (open_slot(*entry)->definition() == slot->definition()) return type->member(entry->method);
    return nullptr;
}

// `receiver` derives from the slot's owner. A MethodImpl can fill a slot with a method that has another slot of its
// own, and then a class further down that overrides that method overrides both.
const MethodDesc* resolve_class_slot(const TypeDesc* receiver, const MethodDesc* slot) {
    const MethodDesc* target = slot;
    const TypeDesc* decided_by = nullptr;
    for (;;) {
        const MethodDesc* found = nullptr;
        const TypeDesc* type = receiver;
        while (type != decided_by && !(found = own_override(type, slot))) type = type->base();
        if (!found) return target;
        target = found;
        decided_by = type;
        if (slot_of(target) == slot) return target;
        slot = slot_of(target);
    }
}

// The body of a MethodImpl of `type` for an interface method that is open in terms of `type`'s definition.
const MethodDesc* explicit_implementation(const TypeDesc* type, const MethodDesc* open) {
    for (const VirtualTable::ExplicitOverride& row : virtual_table(type).overrides_named(open->name()))
        if (type->assembly()->resolve_method(row.declaration) == open) return override_body(type, row, open);
    return nullptr;
}

bool is_mapped_by_class(const TypeDesc* type, const MethodDesc* interface_method) {
    for (; type; type = type->base())
        if (declared_implementation(type, interface_method)) return true;
    return false;
}

// Matching by name and signature happens where a class first has the interface, or declares it again (II.12.2).
const MethodDesc* implicit_implementation(const TypeDesc* definition, const MethodDesc* open) {
    const TypeDesc* base = definition->base();
    bool is_inherited = base && llvm::is_contained(base->interfaces(), open->owner());
    if (is_inherited && !llvm::is_contained(definition->declared_interfaces(), open->owner())) return nullptr;
    const MethodDesc* found = find_by_signature(definition, open, true);
    if (found && found->owner() != definition && is_inherited && is_mapped_by_class(base, open)) return nullptr;
    return found;
}

// The body that `interface` has for a method of itself or of an interface that it extends.
const MethodDesc* default_in(const TypeDesc* interface, const MethodDesc* method) {
    if (interface == method->owner()) return method->is_abstract() ? nullptr : method;
    for (const VirtualTable::ExplicitOverride& row : virtual_table(interface).overrides_named(method->name()))
        if (interface->assembly()->resolve_method(row.declaration, interface->context()) == method)
            return override_body(interface, row, method);
    return nullptr;
}

// The runtime lets these two classes stand for arrays of any compatible element type.
bool has_array_variance(const TypeDesc* type) {
    return type->assembly() == type->system().core_library() &&
           (type->is("System", "Array`1") || type->is("System", "SZGenericArrayEnumerator`1"));
}

// The called method, then its copies on those of the receiver's other interfaces that convert to the called one.
llvm::SmallVector<const MethodDesc*, 2> matching_methods(const TypeDesc* receiver, const MethodDesc* called) {
    const TypeDesc* wanted = called->owner();
    llvm::SmallVector<const MethodDesc*, 2> matches;
    if (receiver == wanted || llvm::is_contained(receiver->interfaces(), wanted)) matches.push_back(called);
    bool of_array = has_array_variance(receiver);
    if (!of_array && !wanted->has_variance()) return matches;
    auto consider = [&](const TypeDesc* interface) {
        if (interface != wanted && is_variant_match(interface, wanted, of_array))
            matches.push_back(interface->member(called));
    };
    if (receiver->is_interface()) consider(receiver);
    llvm::for_each(receiver->interfaces(), consider);
    return matches;
}

VirtualTarget found_unless_abstract(const MethodDesc* method) {
    return method->is_abstract() ? VirtualTarget{} : VirtualTarget{Status::Found, method};
}

// A variant match in a derived class beats an exact one in its base, and any class's method beats a default.
VirtualTarget resolve_interface_call(const TypeDesc* receiver, const MethodDesc* called) {
    auto matches = matching_methods(receiver, called);
    for (const TypeDesc* type = receiver; type && !type->is_interface(); type = type->base())
        for (const MethodDesc* match : matches)
            if (const MethodDesc* method = declared_implementation(type, match)) {
                bool is_overridable = method->is_virtual() && !method->is_static();
                return found_unless_abstract(is_overridable ? resolve_class_slot(receiver, slot_of(method)) : method);
            }
    for (const MethodDesc* match : matches)
        if (VirtualTarget target = default_implementation(receiver, match); target.status != Status::NotImplemented)
            return target;
    return {};
}

// The owner may differ from the called one by variance, as when a Func<string> is invoked as a Func<object>.
VirtualTarget resolve_class_call(const TypeDesc* receiver, const MethodDesc* called) {
    const MethodDesc* slot = slot_of(called);
    for (const TypeDesc* type = receiver; type; type = type->base())
        if (is_variant_match(type, slot->owner()))
            return found_unless_abstract(resolve_class_slot(receiver, type->member(slot)));
    return {};
}

VirtualTarget with_arguments(VirtualTarget target, TypeList arguments) {
    if (target) target.method = target.method->instantiate(arguments);
    return target;
}

} // namespace

llvm::ArrayRef<const VirtualTable::Method*> VirtualTable::methods_named(std::string_view name) const {
    return entries_named(sorted_methods, name, &Method::name);
}

llvm::ArrayRef<VirtualTable::ExplicitOverride> VirtualTable::overrides_named(std::string_view name) const {
    return entries_named(sorted_overrides, name, &ExplicitOverride::name);
}

const VirtualTable& virtual_table(const TypeDesc* type) {
    const TypeDesc* definition = type->definition();
    return definition->virtual_table_.get([&] { return build_virtual_table(definition); });
}

const MethodDesc* slot_of(const MethodDesc* method) {
    if (!method->is_virtual() || method->is_new_slot() || method->owner()->is_interface()) return method;
    for (const VirtualTable::Method* entry : virtual_table(method->owner()).methods_named(method->name()))
        if (entry->method == method->definition())
            return close(open_slot(*entry), method->owner())->instantiate(method->arguments());
    return method;
}

llvm::SmallVector<const MethodDesc*, 8> introduced_slots(const TypeDesc* type) {
    llvm::SmallVector<const MethodDesc*, 8> slots;
    if (type->is_interface()) { // which may have static slots, and whose final methods override those of others
        for (const MethodDesc* method : type->definition()->methods())
            if (method->is_virtual() && !method->is_final()) slots.push_back(type->member(method));
        return slots;
    }
    for (const VirtualTable::Method& entry : virtual_table(type).methods)
        if (open_slot(entry) == entry.method) slots.push_back(type->member(entry.method));
    return slots;
}

const MethodDesc* declared_implementation(const TypeDesc* type, const MethodDesc* interface_method) {
    if (type->is_array())
        return type->array_implementation() ? declared_implementation(type->array_implementation(), interface_method)
                                            : nullptr;
    const TypeDesc* definition = type->definition();
    const TypeDesc* wanted = interface_method->owner();
    // Several open interfaces can become the wanted one, as I<T> and I<int> do in C<int>.
    for (const TypeDesc* interface : definition->interfaces()) {
        if (interface->definition() != wanted->definition() || interface->substitute(type->context()) != wanted)
            continue;
        const MethodDesc* open = interface->member(interface_method->definition());
        const MethodDesc* method = explicit_implementation(type, open);
        if (!method && !open->is_static())
            if (const MethodDesc* implicit = implicit_implementation(definition, open)) method = close(implicit, type);
        if (method) return method->instantiate(interface_method->arguments());
    }
    return nullptr;
}

VirtualTarget default_implementation(const TypeDesc* type, const MethodDesc* interface_method) {
    llvm::SmallVector<const MethodDesc*, 4> candidates;
    auto consider = [&](const TypeDesc* interface) {
        if (const MethodDesc* body = default_in(interface, interface_method->uninstantiated()))
            candidates.push_back(body);
    };
    if (type->is_interface()) consider(type);
    llvm::for_each(type->interfaces(), consider);

    const MethodDesc* best = nullptr;
    for (const MethodDesc* candidate : candidates) {
        auto is_more_specific = [&](const MethodDesc* other) {
            return llvm::is_contained(other->owner()->interfaces(), candidate->owner());
        };
        if (llvm::any_of(candidates, is_more_specific)) continue;
        if (best) return {Status::Ambiguous};
        best = candidate;
    }
    if (!best) return {};
    if (best->is_abstract()) return {Status::Reabstracted};
    return with_arguments({Status::Found, best}, interface_method->arguments());
}

VirtualTarget resolve_virtual(const TypeDesc* receiver, const MethodDesc* called) {
    if (!called->is_virtual()) return {Status::Found, called};
    if (receiver->is_array())
        receiver = receiver->array_implementation() ? receiver->array_implementation() : receiver->base();
    auto resolve = called->owner()->is_interface() ? resolve_interface_call : resolve_class_call;
    return with_arguments(resolve(receiver, called->uninstantiated()), called->arguments());
}

} // namespace aotc
