#include "opt/reflection/sites.h"

#include "frontend/types/casting.h"
#include "frontend/types/type_name.h"
#include "opt/reflection/descriptors.h"

#include <llvm/ADT/StringMap.h>

namespace aotc::reflection {
namespace {

using Kind = Origin::Kind;

// What a serializer, a binder or a container reads.
constexpr Members kDataMembers = kConstructors | kProperties | kFields;

// For one site and definition, where nothing says what the arguments are.
constexpr size_t kMostBlindGuesses = 48, kMostBlindGuessesInPackage = 16;

} // namespace

void Sites::add(std::unique_ptr<Site> site) { sites_.push_back(std::move(site)); }

void Sites::apply() {
    c_.values.forget();
    guessed_.clear();
    has_guessed_namesakes_ = false;
    for (const std::unique_ptr<Site>& site : sites_) {
        c_.keeper.reason = site->caller;
        if_loadable([&] { apply(*site); });
    }
}

void Sites::apply(const Site& site) {
    switch (site.action) {
    case Action::LookUp: return look_up(site);
    case Action::TypeByName: return find_types(site);
    case Action::Scan: return scan(site);
    case Action::MakeGeneric: return make_generic(site);
    case Action::MakeArray: return make_array(site);
    case Action::AssemblyByName:
        for (const Assembly* assembly : c_.values.result_of(site).assemblies()) c_.keeper.assembly(assembly);
        if (c_.values.result_of(site).is_open && doubt(site, Doubt::Types)) seeker_of_types_ = site.caller;
        return;
    case Action::EntryPoint:
        if (const MethodDesc* main = site.caller->system().entry_assembly()->entry_point()) c_.keeper.method(main);
        return;
    case Action::Unforeseeable:
        if (doubt(site, Doubt::Members)) c_.defaults.want(site.caller, kDataMembers | kPublicMethods);
        return;
    case Action::Emit: doubt(site, Doubt::Emit); return;
    case Action::LoadAssembly: doubt(site, Doubt::LoadAssembly); return;
    default: return; // it only gives a value
    }
}

// Says whether the doubt counts: an annotated library has vouched for its own. But no annotation can stand behind a
// look-up on the type of just any object, and only the class library is trusted to do that with care.
bool Sites::doubt(const Site& site, Doubt doubt, bool takes_any_object) {
    if (c_.provenances.of(site.caller->assembly()) >=
        (takes_any_object ? Provenance::ClassLibrary : Provenance::Annotated))
        return false;
    c_.doubts.add(doubt, site.caller, site.callee);
    is_any_open_ |= doubt < Doubt::Emit;
    return true;
}

void Sites::keep(const Origin& constant) {
    if (constant.kind == Kind::Type) c_.keeper.type(constant.as<TypeDesc>());
    if (constant.kind == Kind::Method) c_.keeper.method(constant.as<MethodDesc>());
}

// Members

void Sites::look_up(const Site& site) {
    const Values owners = c_.values.evaluate(site.subject, site.kinds);
    llvm::SmallVector<std::string, 2> names = {""};
    if (site.name)
        if (const Values given = c_.values.evaluate(*site.name); !given.is_open) names = given.texts();

    llvm::SmallVector<const TypeDesc*, 4> types = owners.types();
    for (const std::string& text : owners.texts())
        if_loadable([&] {
            types.push_back(parse_type_name(text, site.caller->assembly()));
            c_.keeper.type_by_name(types.back(), text);
        });
    for (const std::string& name : names) {
        for (const TypeDesc* type : types) c_.keeper.members(type, site.kinds, name);
        bool takes_any_object = false;
        for (const TypeDesc* bound : owners.bounds()) takes_any_object |= !look_up_in_subtypes(site, bound, name);
        if (!owners.is_open && !takes_any_object) continue;
        if (name == "Invoke")
            seeks_invoke_ = true;
        else if (doubt(site, Doubt::Members, takes_any_object))
            c_.defaults.want(site.caller, site.kinds, name);
    }
}

// False if the subtypes are too many and too unlike to keep the members of all.
bool Sites::look_up_in_subtypes(const Site& site, const TypeDesc* bound, const std::string& name) {
    if (bound->is("System", "Enum") && covers(kFields, site.kinds)) return true; // the metadata always has those
    const Members promised = inherited_annotation(bound);
    const bool is_promised = promised != 0 && covers(promised, site.kinds);
    if (!is_promised && !c_.provenances.is_own(bound->assembly())) return false;
    const auto is_same = [&](const SubtypeRule& rule) {
        return rule.bound == bound && rule.kinds == site.kinds && rule.name == name;
    };
    if (llvm::none_of(subtype_rules_, is_same)) subtype_rules_.push_back({site.caller, bound, site.kinds, name});
    return true;
}

void Sites::apply_to_subtypes(TypeList constructed) {
    for (SubtypeRule& rule : subtype_rules_) {
        c_.keeper.reason = rule.reason;
        for (const TypeDesc* type : constructed.drop_front(std::exchange(rule.served, constructed.size())))
            if (can_cast(type, rule.bound)) c_.keeper.members(type, rule.kinds, rule.name);
    }
}

// Types

void Sites::find_types(const Site& site) {
    if (!site.name) return;
    const Values found = c_.values.result_of(site);
    for (const TypeDesc* type : found.types()) {
        c_.keeper.type(type);
        c_.keeper.members(type, site.kinds);
    }
    for (const std::string& name : c_.values.evaluate(*site.name).texts())
        if_loadable([&] { c_.keeper.type_by_name(parse_type_name(name, site.caller->assembly()), name); });
    if (!found.is_open || !doubt(site, Doubt::Types)) return;
    seeker_of_types_ = site.caller;
    if (site.kinds != 0) c_.defaults.want(site.caller, site.kinds);
}

void Sites::scan(const Site& site) {
    const Values assemblies = c_.values.evaluate(site.subject);
    for (const Assembly* assembly : assemblies.assemblies()) keep_all_types(assembly);
    if (assemblies.is_open && doubt(site, Doubt::Types)) seeker_of_types_ = site.caller;
}

void Sites::keep_all_types(const Assembly* assembly) {
    if (!scanned_.insert(assembly).second) return;
    c_.keeper.assembly(assembly);
    for (const TypeDesc* type : loadable_types(assembly)) {
        c_.keeper.mention(type);
        if (!c_.provenances.is_own(assembly)) continue;
        c_.defaults.add(type, Defaults::Use::Named);
        if (type->is_generic_definition() && !is_compilers_own(type)) note_own_definition(type);
    }
}

// Instantiations

void Sites::make_generic(const Site& site) {
    const Values made = c_.values.result_of(site);
    for (const Origin& instantiation : made.known) keep(instantiation);
    // It is as good as a `typeof`.
    if (!c_.provenances.is_class_library(site.caller->assembly()))
        for (const TypeDesc* type : made.types()) c_.guesser.add_wanted(type);
    // CoreLib's own uses only pass on what their callers ask for.
    if (site.caller->assembly() == site.caller->system().core_library()) return;

    const Values subject = c_.values.evaluate(site.subject);
    bool is_open = subject.is_open || !subject.bounds().empty();
    if (is_open && site.callee->name() == "MakeGenericType") guess_any_definition(site);
    if (is_open && site.callee->name() == "MakeGenericMethod") guess_namesakes();
    for (const Origin& origin : subject.known)
        if (const std::optional<Generic> generic = Generic::of(origin)) is_open |= guess_arguments(site, *generic);
    // Such a method stands for those of the instantiations of its class.
    for (const MethodDesc* method : subject.methods()) {
        if (!method->is_generic_definition() || !method->owner()->is_generic_definition()) continue;
        for (const TypeDesc* owner : c_.keeper.instantiations_of(method->owner())) {
            const Generic generic = *Generic::of({Kind::Method, owner->member(method)});
            const Generic::Arguments unknown(generic.parameter_count());
            keep_template(generic, unknown);
            guess_blindly(generic, unknown, site.named_nearby, kMostBlindGuessesInPackage);
        }
        is_open = true;
    }
    if (!is_open) return;
    is_any_open_ = true;
    doubt(site, Doubt::Instantiation);
}

// A container is handed definitions whose constructors it then needs, or else that the application names.
void Sites::guess_any_definition(const Site& site) {
    std::vector<const TypeDesc*> definitions = c_.keeper.definitions_with_members();
    if (!c_.provenances.is_annotated(site.caller->assembly())) llvm::append_range(definitions, own_definitions_);
    for (const TypeDesc* definition : definitions)
        guess(*Generic::of({Kind::Type, definition}), Generic::Arguments(definition->generic_parameter_count()));
}

// Code that rewrites expression trees swaps a generic method for one of the same name in another class, and gives it
// the same arguments.
void Sites::guess_namesakes() {
    if (std::exchange(has_guessed_namesakes_, true)) return;
    llvm::StringMap<llvm::SmallVector<const MethodDesc*, 4>> listed;
    for (const MethodDesc* method : c_.keeper.reflected().methods)
        if (method->is_generic() && is_closed(method->owner()) && c_.keeper.keeps(method))
            listed[method->name()].push_back(method);
    // Keeping a method adds to that list.
    for (const MethodDesc* method : std::vector(c_.keeper.reflected().methods)) {
        if (!method->is_generic() || !c_.keeper.keeps(method)) continue;
        const TypeDesc* declarer = method->owner();
        for (const TypeDesc* owner :
             is_closed(declarer) ? std::vector{declarer} : c_.keeper.instantiations_of(declarer))
            if (owner == declarer || owner->is_canonical())
                keep_template(*Generic::of({Kind::Method, owner->member(method)}),
                              Generic::Arguments(method->generic_parameter_count()));
    }
    // Keeping a method does not add to this list at once.
    for (const Reflected::Invocation& invocation : c_.keeper.reflected().invocations) {
        const MethodDesc* model = invocation.method;
        if (!model->is_generic() || c_.keeper.keeps(model->uninstantiated())) continue;
        for (const MethodDesc* namesake : listed.lookup(model->name()))
            if (const auto made = Generic::of({Kind::Method, namesake})->instantiate(model->arguments())) keep(*made);
    }
}

// Says whether any is open. The application probably means types that it names close by, or else any of its own; a
// package, what the application's data has collections of.
bool Sites::guess_arguments(const Site& site, const Generic& generic) {
    const std::vector<Values> arguments = c_.values.type_arguments(site, generic.parameter_count());
    if (llvm::none_of(arguments, std::mem_fn(&Values::is_open))) return false;
    Generic::Arguments known;
    for (const Values& argument : arguments)
        known.push_back(!argument.is_open && argument.known.size() == 1 ? argument.types().front() : nullptr);
    guess(generic, known);

    const auto try_each = [&](TypeList choices, size_t most) { guess_blindly(generic, known, choices, most); };
    if (c_.provenances.is_own(site.caller->assembly())) {
        try_each(site.named_nearby, kMostBlindGuesses);
        try_each(c_.guesser.candidates(), kMostBlindGuesses);
    } else if (!c_.provenances.is_class_library(site.caller->assembly()) && generic.parameter_count() == 1) {
        try_each(c_.guesser.items(), kMostBlindGuessesInPackage);
    }
    return true;
}

void Sites::keep_template(const Generic& generic, const Generic::Arguments& known) {
    if (const std::optional<Origin> shape = generic.share(known)) keep(*shape);
}

// Few such guesses are right, so they get no code of their own for reference types.
void Sites::guess_blindly(const Generic& generic, const Generic::Arguments& known, TypeList choices, size_t most) {
    c_.guesser.try_each(generic, known, choices, most, [&](const Origin& guessed) {
        keep_template(generic, Generic::Arguments(guessed.kind == Kind::Type ? guessed.as<TypeDesc>()->arguments()
                                                                             : guessed.as<MethodDesc>()->arguments()));
    });
}

void Sites::guess(const Generic& generic, const Generic::Arguments& known) {
    const Origin& origin = generic.origin();
    if (llvm::all_of(known, std::logical_not()) && !guessed_.insert(origin.subject).second) return;
    if (origin.kind == Kind::Type) c_.learned.keep_instantiations_of(origin.as<TypeDesc>());
    keep_template(generic, known);
    c_.guesser.guess(generic, known, [&](const Origin& guessed) { keep(guessed); });
}

void Sites::make_array(const Site& site) {
    const Values made = c_.values.result_of(site);
    for (const TypeDesc* array : made.types()) c_.keeper.type(array);
    TypeSystem& types = site.caller->system();
    // CoreLib's own uses only pass on what their callers ask for.
    if (!made.is_open || site.caller->assembly() == types.core_library()) return;
    c_.keeper.type(types.placeholder(0)->vector_type());
    c_.keeper.type(types.md_array_of(types.placeholder(0), 2));
    if (c_.provenances.is_annotated(site.caller->assembly())) return;
    is_any_open_ = true;
    if (!c_.provenances.is_own(site.caller->assembly())) return;
    doubt(site, Doubt::Instantiation);
    size_t left = kMostBlindGuesses;
    for (const TypeDesc* element : c_.guesser.candidates())
        if (element->is_value_type() && left > 0) {
            --left;
            c_.keeper.type(site.rank == 0 ? element->vector_type() : element);
        }
}

} // namespace aotc::reflection
