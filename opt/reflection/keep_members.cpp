// The part of Keeper that picks members by their kind, access and name.
#include "opt/reflection/keeper.h"

namespace aotc::reflection {
namespace {

// What a request for `kinds` on a class asks of its base.
Members asked_of_base(Members kinds) {
    constexpr std::pair<Members, Members> kInheritable[] = {
        {kInheritedOtherConstructors, kOtherConstructors},
        {kInheritedOtherMethods, kOtherMethods},
        {kInheritedOtherFields, kOtherFields},
        {kInheritedOtherNestedTypes, kOtherNestedTypes},
        {kInheritedOtherProperties, kOtherProperties},
        {kInheritedOtherEvents, kOtherEvents},
        {kInheritedPublicConstructors, kPublicConstructors},
        {kInheritedPublicNestedTypes, kPublicNestedTypes},
    };
    if (kinds == kEverything) return kinds;
    Members asked = kinds & (kPublicMethods | kPublicFields | kPublicProperties | kPublicEvents | kInherited);
    for (const auto [inherited, declared] : kInheritable)
        if (kinds & inherited) asked |= declared;
    return asked;
}

bool has_name(llvm::StringRef name, llvm::StringRef pattern) {
    if (pattern.empty()) return true;
    return pattern.consume_back("*") ? name.starts_with_insensitive(pattern) : name.equals_insensitive(pattern);
}

Members kind_of(const MethodDesc* method) {
    if (!method->is_constructor() && !method->is_static_constructor())
        return method->is_public() ? kPublicMethods : kOtherMethods;
    if (!method->is_public()) return kOtherConstructors;
    return method == method->owner()->default_constructor() ? kDefaultConstructor
                                                            : kPublicConstructors & ~kDefaultConstructor;
}

Members kind_of(const FieldDesc* field) { return field->is_public() ? kPublicFields : kOtherFields; }

Members kind_of(const Association& association) {
    if (association.is_property()) return association.is_public() ? kPublicProperties : kOtherProperties;
    return association.is_public() ? kPublicEvents : kOtherEvents;
}

// The pack gives these two members that they have nowhere else, and that every other type would inherit.
template <class Desc> bool is_runtime_detail(const Desc* member) {
    return member->assembly() == member->system().core_library() &&
           (member->name() == "m_pEEType" || member->name() == "__GetFieldHelper");
}

} // namespace

const std::vector<Association>& Keeper::associations(const TypeDesc* type) {
    const auto [entry, is_new] = associations_.try_emplace(type->definition());
    if (!is_new) return entry->second;
    entry->second = associations_of(type->definition());
    for (const Association& association : entry->second)
        for (const Accessor& accessor : association.accessors) association_by_accessor_[accessor.method] = &association;
    return entry->second;
}

// No flag tells an accessor: F# does not mark them all as special.
const Association* Keeper::association_of(const MethodDesc* accessor) {
    associations(accessor->owner());
    return association_by_accessor_.lookup(accessor);
}

void Keeper::members(const TypeDesc* type, Members kinds, std::string_view name) {
    if (kinds == 0 || type->is_generic_parameter() || type->is_placeholder()) return;
    // An annotation on T? holds for T too.
    if (type->is_nullable() && type->is_instantiation()) members(type->arguments()[0], kinds, name);
    if (kinds & kConstructors) this->type(type); // it may be made without running one
    if_loadable([&] {
        if (kinds == kEverything)
            for (const TypeDesc* interface : type->interfaces()) declared_members(interface, kinds, name);
        for (; type && kinds != 0; type = type->base(), kinds = asked_of_base(kinds))
            declared_members(type, kinds, name);
    });
}

void Keeper::declared_members(const TypeDesc* type, Members kinds, std::string_view name) {
    if (!type->token() ||
        !selections_.insert({type, kinds, name.empty() ? "" : names_.save(llvm::StringRef(name))}).second)
        return;
    if (type->is_open()) return declared_members(type->definition(), kinds, name);
    if (!this->name(type)) return;
    for (const MethodDesc* member : type->methods())
        if (has_name(member->name(), name) && !is_runtime_detail(member))
            if_loadable([&] {
                if (kinds & kind_of(member)) method(member);
            });
    for (const FieldDesc* member : type->fields())
        if ((kinds & kind_of(member)) && has_name(member->name(), name) && !is_runtime_detail(member)) field(member);
    if (kinds & (kProperties | kEvents))
        for (const Association& association : associations(type))
            if ((kinds & kind_of(association)) && has_name(association.name, name))
                for (const Accessor& accessor : association.accessors) method(type->member(accessor.method));
    if (kinds & kNestedTypes) nested_types(type->definition(), kinds, name);
}

// Whoever gets a nested type may do anything with it, as the annotations define.
void Keeper::nested_types(const TypeDesc* type, Members kinds, std::string_view name) {
    using namespace metadata::type_flags;
    const metadata::Module& module = type->assembly()->module();
    for (const uint32_t row : module.rows(metadata::Table::NestedClass)) {
        if (module.token_cell(metadata::Table::NestedClass, row, 1) != type->token()) continue;
        if_loadable([&] {
            const TypeDesc* nested =
                type->assembly()->resolve_type(module.token_cell(metadata::Table::NestedClass, row, 0));
            const bool is_public = (nested->flags() & kVisibilityMask) == kNestedPublic;
            if (!(kinds & (is_public ? kPublicNestedTypes : kOtherNestedTypes)) || !has_name(nested->name(), name))
                return;
            this->type(nested);
            // The compiler's own classes, for lambdas and iterators, are there only to be listed.
            if (!nested->name().starts_with('<')) declared_members(nested, kEverything);
        });
    }
}

} // namespace aotc::reflection
