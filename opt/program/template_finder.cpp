#include "opt/program/template_finder.h"

#include "frontend/errors.h"
#include "frontend/il/supplied/shared_code.h"
#include "frontend/runtime/dispatch.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/canonical.h"
#include "frontend/types/type_system.h"
#include "opt/program/dispatch_tables.h"
#include "opt/program/hierarchy.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

// So many instantiations of a shape answer shared code with their exact code, which the program mostly has anyway.
constexpr unsigned kMostExactReceivers = 2;

template <class T> llvm::ArrayRef<T> unseen(llvm::ArrayRef<T> list, size_t& seen) {
    return list.drop_front(std::exchange(seen, list.size()));
}

// What does not load is left out, and shared code that needs it throws when it runs.
bool attempt(llvm::function_ref<void()> step) {
    try {
        step();
        return true;
    } catch (const InputError&) {
        return false;
    }
}

// With the type itself.
llvm::SmallVector<const TypeDesc*, 16> supertypes_of(const TypeDesc* type) {
    llvm::SmallVector<const TypeDesc*, 16> supertypes(type->interfaces());
    for (; type; type = type->base()) supertypes.push_back(type);
    return supertypes;
}

} // namespace

std::vector<Root> TemplateFinder::find_roots(const Findings& found, bool reflects) {
    if (!reflects || !runtime_.types.find_assembly(kSupportAssembly)) return {};
    for (const Symbol* symbol : unseen(found.symbols, seen_.symbols))
        if (symbol->is_recipe()) attempt([&] { use(symbol); });

    if (!templates_.views.empty())
        for (const CalledSlot& called : unseen(found.slots, seen_.slots)) call(called.slot, false);
    if (has_shared_calls_)
        for (const TypeDesc* type : unseen(found.constructed, seen_.constructed))
            if (can_have_objects(type)) add_receiver(stand_in_for(type), true);
    if (has_static_calls_)
        for (const TypeDesc* type : unseen(found.named, seen_.named))
            if (type->is_reference_type() && !type->is_open() && !type->is_generic_definition())
                attempt([&] { add_receiver(stand_in_for(type), false); });
    // The builder fills a vtable when the RuntimeType is made, and these have theirs already.
    for (const Symbol* symbol : templates_.views.empty() ? llvm::ArrayRef<const Symbol*>() : found.symbols)
        if (symbol->kind == SymbolKind::RuntimeType && templates_.can_construct(symbol->type))
            need_address(SymbolKind::Constructible, symbol->type);
    for (const TypeDesc* type : found.with_statics)
        if (const Template* shape = type->is_instantiation() ? templates_.find(type) : nullptr)
            if (shape->has_statics) share_statics(type);

    llvm::copy_if(unseen(found.methods, seen_.methods), std::back_inserter(hooked_), il::find_hook);
    std::erase_if(hooked_, [&](const MethodDesc* method) {
        const il::Hook& hook = *il::find_hook(method);
        if (hook.hook.empty() || (hook.needs_templates && templates_.by_type.empty())) return false;
        code_of(il::support_method(runtime_.types, "ReflectionHooks", hook.hook), false);
        return has_builder_ = true;
    });
    return std::exchange(roots_, {});
}

std::shared_ptr<const Templates> TemplateFinder::result() const {
    return has_builder_ || !templates_.by_type.empty() ? std::make_shared<const Templates>(templates_) : nullptr;
}

void TemplateFinder::need(Need::Kind kind, const void* subject) {
    if (needs_.insert({unsigned(kind), subject}).second) roots_.push_back({nullptr, {kind, false, subject}});
}

void TemplateFinder::need_address(SymbolKind kind, const TypeDesc* type) {
    need(Need::Kind::Address, runtime_.symbols.get(kind, type));
}

const Symbol* TemplateFinder::code_of(const MethodDesc* method, bool takes_object) {
    const Symbol* code = code_for(runtime_.symbols, method, takes_object);
    need(Need::Kind::Address, code);
    return code;
}

void TemplateFinder::use(const Symbol* recipe) {
    switch (recipe->kind) {
    case SymbolKind::TypeRecipe: return mention(recipe->type);
    case SymbolKind::ConstructibleRecipe: return construct(recipe->type);
    case SymbolKind::StaticsRecipe: return use_statics(recipe->type);
    case SymbolKind::FieldHandleRecipe: return mention(recipe->field->owner());
    case SymbolKind::SlotRecipe: call(recipe->method, true); [[fallthrough]];
    case SymbolKind::MethodHandleRecipe: return use_owner_and_arguments(recipe->method);
    default:
        for (const TypeDesc* leaf : leaves_of(recipe->method)) mention(leaf);
    }
}

void TemplateFinder::use_owner_and_arguments(const MethodDesc* method) {
    mention(method->owner());
    for (const TypeDesc* argument : method->arguments()) mention(argument);
}

// Types

void TemplateFinder::mention(const TypeDesc* type) {
    if (type->is_placeholder() || !mentioned_.insert(type).second || !attempt([&] { load_type(type); })) return;
    if (!type->is_canonical()) return need_address(SymbolKind::MethodTable, type);
    if (type->element()) mention(type->element());
    for (const TypeDesc* argument : type->arguments()) mention(argument);
    if (!type->is_array() && !type->is_instantiation()) return;
    if (const TypeDesc* shape = shape_of(type); shape != type) return mention(shape);
    templates_.by_type[type];
    if (type->is_instantiation()) mention(type->definition());
    for (const TypeDesc* supertype : supertypes_of(type)) mention(supertype);
    if (type->is_reference_type()) add_receiver(type, false);
}

void TemplateFinder::construct(const TypeDesc* type) {
    mention(type);
    if (type->is_placeholder() || (!can_have_objects(type) && !type->is_nullable())) return;
    if (const TypeDesc* inner = constructed_along_with(type))
        inner->is_canonical() ? construct(inner) : need_address(SymbolKind::Constructible, inner);
    const TypeDesc* shape = shape_of(type);
    if (!templates_.by_type.contains(shape) || casts_dynamically(shape) ||
        std::exchange(templates_.by_type[shape].is_constructed, true) || shape->is_nullable())
        return;
    if (const MethodDesc* finalizer = shape->finalizer()) {
        templates_.by_type[shape].finalizer = code_of(finalizer, true);
        code_of(il::support_method(runtime_.types, "SharedCode", "RunFinalizer"), false);
    }
    add_receiver(shape, true);
    for (const TypeDesc* supertype : supertypes_of(shape)) {
        const Templates::View view = {shape, supertype};
        templates_.views[shape_of(supertype)].push_back(view);
        for (const MethodDesc* family : meetings_[shape_of(supertype)].families) answer(view, family);
    }
}

// Statics

void TemplateFinder::use_statics(const TypeDesc* type) {
    mention(type);
    const TypeDesc* shape = shape_of(type);
    std::ignore = shape->static_layout();
    if (!templates_.by_type.contains(shape) || std::exchange(templates_.by_type[shape].has_statics, true)) return;
    if (runtime_.has_lazy_class_constructor(shape))
        templates_.by_type[shape].static_constructor = code_of(shape->static_constructor(), false);
}

// Shared code must find the areas that exact code uses, and all of them.
void TemplateFinder::share_statics(const TypeDesc* exact) {
    if (!templates_.with_shared_statics.insert(exact)) return;
    need_address(SymbolKind::MethodTable, exact);
    need_address(SymbolKind::PlainStatics, exact);
    if (runtime_.has_lazy_class_constructor(exact)) need(Need::Kind::ClassInit, exact);
    if (exact->statics(StaticArea::Gc).size != 0) need(Need::Kind::GcStatics, exact);
    if (exact->statics(StaticArea::Thread).size != 0) need(Need::Kind::ThreadStatics, exact);
}

// Virtual calls

const TypeDesc* TemplateFinder::stand_in_for(const TypeDesc* exact) {
    const TypeDesc* shape = shape_of(exact);
    if (shape == exact || receivers_.contains(exact) || named_receivers_.contains(exact)) return exact;
    return templates_.can_construct(exact) || ++exact_counts_[shape] > kMostExactReceivers ? shape : exact;
}

// A static virtual call needs no object.
void TemplateFinder::add_receiver(const TypeDesc* type, bool has_objects) {
    if (!(has_objects ? receivers_ : named_receivers_).insert(type).second) return;
    for (const TypeDesc* supertype : supertypes_of(type)) {
        Meeting& meeting = meetings_[shape_of(supertype)];
        (has_objects ? meeting.objects : meeting.named).push_back({type, supertype});
        for (const MethodDesc* family : meeting.shared_families)
            if (family->is_static() != has_objects) answer({type, supertype}, family);
    }
}

void TemplateFinder::call(const MethodDesc* slot, bool is_shared) {
    const MethodDesc* family = shape_of(slot);
    Meeting& meeting = meetings_[family->owner()];
    if (!(is_shared ? meeting.shared_families : meeting.families).insert(family)) return;
    if (is_shared) {
        (family->is_static() ? has_static_calls_ : has_shared_calls_) = true;
        templates_.shared_families.insert(family);
    }
    // A copy, as an answer may add more.
    const std::vector<Templates::View> views = !is_shared            ? templates_.views.lookup(family->owner())
                                               : family->is_static() ? meeting.named
                                                                     : meeting.objects;
    for (const Templates::View& view : views) answer(view, family);
}

void TemplateFinder::answer(const Templates::View& view, const MethodDesc* family) {
    const auto [type, owner] = view;
    if (!asked_.insert({type, owner, family}).second) return;
    attempt([&] {
        const Leaves arguments = shapes_of(family->arguments(), type->is_canonical() ? leaves_of(type).size() : 0);
        const MethodDesc* slot =
            family->token() ? owner->member(family->uninstantiated())->instantiate(arguments) : family;
        const MethodDesc* target = dispatch_target(runtime_, type, slot);
        if (!target) return;
        mention(type);
        const Symbol* code = code_of(target, !target->is_static());
        templates_.by_type[type].answers.push_back({family, owner, code});
    });
}

} // namespace aotc
