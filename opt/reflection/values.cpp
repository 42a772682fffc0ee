#include "opt/reflection/values.h"

#include "frontend/runtime/symbol.h"
#include "frontend/types/type_name.h"
#include "opt/reflection/generics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace aotc::reflection {
namespace {

using Kind = Origin::Kind;

// Where so much flows together, the answer would be of no use.
constexpr size_t kMostCarriers = 200;
constexpr size_t kMostCombinations = 64;

Origin type_origin(const TypeDesc* type) { return {Kind::Type, type}; }

// Each known type through `map`, which may give null.
Values map_types(const Values& values, llvm::function_ref<const TypeDesc*(const TypeDesc*)> map) {
    Values mapped{.is_open = values.is_open || !values.bounds().empty()};
    for (const TypeDesc* type : values.types())
        if_loadable([&] {
            if (const TypeDesc* result = map(type)) mapped.add(type_origin(result));
        });
    return mapped;
}

void for_each_combination(llvm::ArrayRef<Values> choices, llvm::SmallVector<const TypeDesc*, 4> chosen,
                          llvm::function_ref<void(TypeList)> take) {
    if (choices.empty()) return take(chosen);
    chosen.emplace_back();
    for (const TypeDesc* type : choices.front().types()) {
        chosen.back() = type;
        for_each_combination(choices.drop_front(), chosen, take);
    }
}

} // namespace

void Values::add(const Origin& origin) {
    if (!llvm::is_contained(known, origin)) known.push_back(origin);
}

llvm::SmallVector<std::string, 2> Values::texts() const {
    llvm::SmallVector<std::string, 2> texts;
    for (const Symbol* literal : of_kind<Symbol>(Kind::Text)) {
        const llvm::SmallVector<llvm::UTF16, 32> units(literal->text.begin(), literal->text.end());
        if (std::string text; llvm::convertUTF16ToUTF8String(units, text)) texts.push_back(std::move(text));
    }
    return texts;
}

void ValueGraph::add(const Transfer& transfer) {
    Origins& inflow = inflows_[transfer.carrier.key()];
    for (const Origin& origin : transfer.values)
        if (inflow.size() <= kMostCarriers && !llvm::is_contained(inflow, origin)) inflow.push_back(origin);
}

// Whether the IR shows every value that enters it.
bool ValueGraph::is_complete(const Origin& carrier) const {
    if (!can_follow(carrier, provenances_)) return false;
    const bool has_inflow = inflows_.contains(carrier.key());
    if (carrier.kind == Kind::Field) {
        const auto* field = carrier.as<FieldDesc>();
        // A small struct is built as scalars, with no store to its fields.
        if (!has_inflow && !field->is_static() && field->owner()->is_value_type()) return false;
        return field->is_init_only() || field->name().starts_with('<') || field->owner()->name().starts_with('<');
    }
    const auto* method = carrier.as<MethodDesc>();
    return has_inflow && !method->is_virtual() && (carrier.kind == Kind::Result || !escaped_.contains(method));
}

Values ValueGraph::evaluate(const Origins& origins, Members wanted) {
    Values values;
    Origins work(origins.rbegin(), origins.rend());
    llvm::SmallDenseSet<decltype(Origin().key()), 8> seen;
    while (!work.empty()) {
        const Origin origin = work.pop_back_val();
        if (!seen.insert(origin.key()).second) continue;
        if (origin.kind == Kind::Unknown || seen.size() > kMostCarriers) {
            values.is_open = true;
        } else if (origin.kind == Kind::TypeOfObject) {
            const auto* bound = origin.as<TypeDesc>();
            values.add(bound->is_sealed() && !bound->is_array() ? type_origin(bound) : origin);
        } else if (origin.kind < Kind::TypeOfObject) {
            values.add(origin);
        } else if (origin.kind == Kind::Call) {
            // These keep what an annotation has promised.
            const Site& site = *origin.as<Site>();
            const bool is_same = site.action == Action::Same;
            if (wanted != 0 && (site.action == Action::BaseType || site.action == Action::NullableValue) &&
                !(wanted & (kConstructors | kNestedTypes)) && site.subject.size() == 1 &&
                site.subject[0].kind >= Kind::Parameter && site.subject[0].kind < Kind::Call &&
                covers(annotation_of(site.subject[0]), wanted))
                continue;
            const Values result = is_same ? Values{site.subject} : result_of(site);
            llvm::append_range(work, llvm::reverse(result.known));
            values.is_open |= result.is_open;
        } else if (wanted == 0 || !covers(annotation_of(origin), wanted)) {
            const auto inflow = inflows_.find(origin.key());
            if (inflow != inflows_.end()) llvm::append_range(work, llvm::reverse(inflow->second));
            values.is_open |= !is_complete(origin);
        }
    }
    return values;
}

// While a result is being worked out it is open, for a site that feeds itself.
Values ValueGraph::result_of(const Site& site) {
    const auto [entry, is_new] = results_.try_emplace(&site, Values{.is_open = true});
    Values& result = entry->second;
    if (is_new) result = compute(site);
    return result;
}

Values ValueGraph::compute(const Site& site) {
    TypeSystem& types = site.caller->system();
    Values subject = evaluate(site.subject);
    switch (site.action) {
    case Action::LookUp: return look_up(site);
    case Action::TypeByName: return types_by_name(site);
    case Action::MakeGeneric: return instantiations(site);
    case Action::Same:
    case Action::MethodOfHandle: return subject;
    case Action::BaseType: return map_types(subject, std::mem_fn(&TypeDesc::base));
    case Action::NullableValue:
        return map_types(subject, [](const TypeDesc* type) {
            return type->is_nullable() && type->is_instantiation() ? type->arguments()[0] : nullptr;
        });
    case Action::Definition: {
        Values definitions = map_types(subject, std::mem_fn(&TypeDesc::definition));
        for (const MethodDesc* method : subject.methods()) definitions.add({Kind::Method, method->uninstantiated()});
        return definitions;
    }
    case Action::MakeArray:
        return map_types(subject, [&](const TypeDesc* element) -> const TypeDesc* {
            if (!can_be_element(element)) return nullptr;
            return site.rank == 0 ? element->vector_type() : types.md_array_of(element, site.rank);
        });
    case Action::AssemblyOf: {
        Values assemblies{.is_open = subject.is_open || !subject.bounds().empty()};
        for (const TypeDesc* type : subject.types())
            if (type->assembly()) assemblies.add({Kind::Assembly, type->assembly()});
        return assemblies;
    }
    case Action::AssemblyByName: {
        const Values names = evaluate(site.name.value_or(Origins{Origin()}));
        Values assemblies{.is_open = names.is_open};
        for (const std::string& name : names.texts())
            if (const Assembly* assembly = types.find_assembly(llvm::StringRef(name).split(',').first.trim()))
                assemblies.add({Kind::Assembly, assembly});
        return assemblies;
    }
    case Action::CallersAssembly: return {{{Kind::Assembly, site.caller->assembly()}}};
    case Action::EntryAssembly: return {{{Kind::Assembly, types.entry_assembly()}}};
    default: return {.is_open = true};
    }
}

// Only methods and nested types that are found by name are of further interest.
Values ValueGraph::look_up(const Site& site) {
    if (!site.name || !(covers(kMethods, site.kinds) || covers(kNestedTypes, site.kinds))) return {.is_open = true};
    const Values owners = map_types(evaluate(site.subject), std::identity());
    const Values names = evaluate(*site.name);
    Values found{.is_open = owners.is_open || names.is_open};
    for (const std::string& name : names.texts())
        for (const TypeDesc* owner : owners.types())
            if_loadable([&] {
                if (!owner->token()) return;
                if (site.kinds & kNestedTypes) {
                    if (const TypeDesc* nested = owner->assembly()->find_nested_type(owner->definition(), name))
                        found.add(type_origin(nested));
                    return;
                }
                for (const TypeDesc* type = owner; type; type = type->base())
                    for (const MethodDesc* method : type->overloads(name)) found.add({Kind::Method, method});
            });
    return found;
}

Values ValueGraph::types_by_name(const Site& site) {
    if (!site.name) return {.is_open = true};
    const Values names = evaluate(*site.name);
    Values homes =
        site.callee->is_static() ? Values{{{Kind::Assembly, site.caller->assembly()}}} : evaluate(site.subject);
    Values found{.is_open = names.is_open || homes.is_open};
    for (const std::string& name : names.texts())
        for (const Assembly* home : homes.assemblies())
            if_loadable([&] { found.add(type_origin(parse_type_name(name, home))); });
    return found;
}

std::vector<Values> ValueGraph::type_arguments(const Site& site, unsigned count) {
    if (!site.type_arguments) return std::vector<Values>(count, {.is_open = true});
    if (site.type_arguments->size() != count) return std::vector<Values>(count);
    std::vector<Values> arguments;
    size_t combinations = 1;
    for (const Origins& origins : *site.type_arguments) {
        const Values values = evaluate(origins);
        Values& argument = arguments.emplace_back(
            map_types(values, [](const TypeDesc* type) { return can_be_argument(type) ? type : nullptr; }));
        argument.is_open |=
            origins.empty() || llvm::any_of(values.types(), std::mem_fn(&TypeDesc::is_generic_definition));
        if (combinations * argument.known.size() > kMostCombinations) argument = {.is_open = true};
        combinations *= std::max<size_t>(argument.known.size(), 1);
    }
    return arguments;
}

Values ValueGraph::instantiations(const Site& site) {
    const Values subject = evaluate(site.subject);
    Values made{.is_open = subject.is_open || !subject.bounds().empty()};
    for (const Origin& origin : subject.known) {
        const std::optional<Generic> generic = Generic::of(origin);
        if (!generic) continue;
        const std::vector<Values> arguments = type_arguments(site, generic->parameter_count());
        for_each_combination(arguments, {}, [&](TypeList chosen) {
            if (const std::optional<Origin> instantiation = generic->instantiate(chosen)) made.add(*instantiation);
        });
        if (llvm::any_of(arguments, std::mem_fn(&Values::is_open))) made.add(origin);
    }
    return made;
}

} // namespace aotc::reflection
