#include "opt/reflection/generics.h"

#include "frontend/types/canonical.h"
#include "frontend/types/casting.h"
#include "opt/program/needs.h"
#include "opt/reflection/keeper.h"

namespace aotc::reflection {
namespace {

// For one site and definition.
constexpr size_t kMostConstrainedGuesses = 256, kMostSteps = 50'000;

// Binds the generic parameters in `pattern` so that it becomes `type`.
bool unify(const TypeDesc* pattern, const TypeDesc* type, Generic::Arguments& arguments) {
    if (!pattern->is_open()) return pattern == type;
    if (pattern->is_generic_parameter()) {
        if (pattern->parameter_index() >= arguments.size()) return false;
        const TypeDesc*& argument = arguments[pattern->parameter_index()];
        if (!argument) argument = type;
        return argument == type;
    }
    if (pattern->is_vector()) return type->is_vector() && unify(pattern->element(), type->element(), arguments);
    if (!pattern->is_instantiation() || pattern->definition() != type->definition()) return false;
    return llvm::all_of_zip(pattern->arguments(), type->arguments(),
                            [&](const TypeDesc* left, const TypeDesc* right) { return unify(left, right, arguments); });
}

std::vector<const TypeDesc*> supertypes_of(const TypeDesc* type) {
    std::vector<const TypeDesc*> supertypes(type->interfaces().begin(), type->interfaces().end());
    for (; type; type = type->base()) supertypes.push_back(type);
    return supertypes;
}

bool has_default_constructor(const TypeDesc* type) {
    if (type->is_value_type()) return true;
    const MethodDesc* constructor = type->is_named() ? type->default_constructor() : nullptr;
    return constructor && constructor->is_public() && !type->is_abstract();
}

} // namespace

bool can_be_element(const TypeDesc* type) {
    return is_closed(type) && !type->is_void() && !type->is_byref() && !type->is_byref_like();
}

bool can_be_argument(const TypeDesc* type) {
    return can_be_element(type) && !type->is_pointer() && !type->is_function_pointer();
}

// Generic

std::optional<Generic> Generic::of(const Origin& constant) {
    const Generic generic(constant);
    const bool is_generic = generic.type() ? generic.type()->is_generic_definition()
                                           : generic.method() && generic.method()->is_generic_definition() &&
                                                 is_closed(generic.method()->owner());
    return is_generic ? std::optional(generic) : std::nullopt;
}

const TypeDesc* Generic::type() const { return origin_.kind == Origin::Kind::Type ? origin_.as<TypeDesc>() : nullptr; }

const MethodDesc* Generic::method() const {
    return origin_.kind == Origin::Kind::Method ? origin_.as<MethodDesc>() : nullptr;
}

const Assembly* Generic::assembly() const { return type() ? type()->assembly() : method()->assembly(); }

unsigned Generic::parameter_count() const {
    return type() ? type()->generic_parameter_count() : method()->generic_parameter_count();
}

uint32_t Generic::parameter_row(unsigned parameter) const {
    return *assembly()->module().generic_params_of(type() ? type()->token() : method()->token()).begin() + parameter;
}

std::vector<const TypeDesc*> Generic::supertypes() const {
    if (!type()) return {};
    Arguments parameters;
    for (unsigned index = 0; index < parameter_count(); ++index)
        parameters.push_back(type()->system().type_parameter(index));
    return supertypes_of(type()->system().instantiate(type(), parameters));
}

llvm::SmallVector<const TypeDesc*, 2> Generic::constraints(unsigned parameter) const {
    const metadata::Module& module = assembly()->module();
    const GenericContext context = type() ? GenericContext() : method()->owner()->context();
    llvm::SmallVector<const TypeDesc*, 2> types;
    for (const uint32_t row : module.constraints_of(parameter_row(parameter))) {
        const TypeDesc* constraint = assembly()->resolve_type(module.generic_param_constraint(row).constraint, context);
        // `struct` brings this along, and says more.
        if (!constraint->is_object() && !constraint->is("System", "ValueType")) types.push_back(constraint);
    }
    return types;
}

// C# long had no constraint for delegates, so libraries say it by the parameter's name.
llvm::SmallVector<const TypeDesc*, 2> Generic::likely_supertypes(unsigned parameter) const {
    llvm::SmallVector<const TypeDesc*, 2> types = constraints(parameter);
    if (types.empty() && assembly()->module().generic_param(parameter_row(parameter)).name == "TDelegate")
        types.push_back(assembly()->system().well_known(WellKnown::MulticastDelegate));
    return types;
}

bool Generic::accepts(unsigned parameter, TypeList arguments) const {
    using namespace metadata::generic_flags;
    const TypeDesc* argument = arguments[parameter];
    const uint16_t flags = assembly()->module().generic_param(parameter_row(parameter)).flags;
    // The pack checks each type that a placeholder comes to stand for.
    if (argument->is_placeholder()) return !(flags & kValueType);
    if (!can_be_argument(argument) || ((flags & kReferenceType) && !argument->is_reference_type()) ||
        ((flags & kValueType) && (!argument->is_value_type() || argument->is_nullable())) ||
        ((flags & metadata::generic_flags::kDefaultConstructor) && !has_default_constructor(argument)))
        return false;
    const GenericContext context = type() ? GenericContext{arguments, {}} : GenericContext{{}, arguments};
    return llvm::all_of(constraints(parameter), [&](const TypeDesc* constraint) {
        constraint = constraint->substitute(context);
        return can_cast(argument, constraint) || constraint->is_canonical();
    });
}

std::optional<Origin> Generic::instantiate(TypeList arguments) const {
    std::optional<Origin> made;
    if_loadable([&] {
        if (arguments.size() != parameter_count()) return;
        for (unsigned parameter = 0; parameter < arguments.size(); ++parameter)
            if (!accepts(parameter, arguments)) return;
        if (method()) {
            made = Origin{Origin::Kind::Method, method()->instantiate(arguments)};
        } else {
            const TypeDesc* instantiation = type()->system().instantiate(type(), arguments);
            load_type(instantiation);
            made = Origin{Origin::Kind::Type, instantiation};
        }
    });
    return made;
}

std::optional<Origin> Generic::share(Arguments known) const {
    const TypeDesc* any = assembly()->system().placeholder(0);
    std::ranges::replace(known, nullptr, any);
    return instantiate(shapes_of(known, type() ? 0 : leaves_of(method()->owner()).size()));
}

// Guesser

void Guesser::add_wanted(const TypeDesc* type) {
    if (!is_closed(type) || type->depth() > kDeepestGuess) return;
    if (type->is_array() && arrays_.insert(type)) add_wanted(type->element());
    if (!type->is_instantiation() || !wanted_[type->definition()].insert(type)) return;
    // Whoever provides a collection of things, or a factory for one, must provide those.
    for (const TypeDesc* argument : type->arguments()) add_wanted(argument);
    const TypeDesc* first = type->arguments()[0];
    if (type->is_interface() && type->arguments().size() == 1 && can_be_argument(first))
        if_loadable([&] {
            const TypeDesc* like_it =
                type->system().instantiate(type->definition(), type->system().well_known(WellKnown::Object));
            if (llvm::is_contained(like_it->arguments()[0]->vector_type()->interfaces(), like_it))
                arrays_.insert(first->vector_type());
        });
}

void Guesser::add_candidate(const TypeDesc* type) {
    // A static class is abstract and sealed.
    if (can_be_argument(type) && !type->is_canonical() && type->depth() < kDeepestGuess &&
        !(type->is_abstract() && type->is_sealed()) && !candidates_.contains(type) &&
        if_loadable([&] { load_type(type); }))
        candidates_.insert(type);
}

class Guesser::Search {
public:
    Search(const Guesser& guesser, const Generic& generic, Take take)
        : guesser_(guesser), generic_(generic), take_(take) {
        for (unsigned parameter = 0; parameter < generic.parameter_count(); ++parameter)
            constraints_.push_back(generic.likely_supertypes(parameter));
    }

    // Takes at most `most` instantiations that agree with the arguments.
    void complete(const Generic::Arguments& arguments, TypeList blind_choices, size_t most) {
        left_ = most;
        blind_choices_ = blind_choices;
        search(arguments, {});
    }

private:
    // `followed` are the parameters whose constraints have had their say about the others.
    void search(const Generic::Arguments& arguments, llvm::SmallVector<size_t, 4> followed) {
        if (left_ == 0 || ++steps_ > kMostSteps) return;
        for (const auto [parameter, argument] : llvm::enumerate(arguments))
            if (argument && !llvm::is_contained(followed, parameter)) {
                followed.push_back(parameter);
                return follow(argument, constraints_[parameter], arguments, followed);
            }
        if (!llvm::is_contained(arguments, nullptr)) return finish(arguments);

        const auto is_constrained = [&](size_t parameter) {
            return !arguments[parameter] && !constraints_[parameter].empty();
        };
        const auto parameters = llvm::seq(arguments.size());
        auto chosen = llvm::find_if(parameters, is_constrained);
        Generic::Arguments next = arguments;
        const size_t parameter =
            chosen != parameters.end() ? *chosen : llvm::find(arguments, nullptr) - arguments.begin();
        for (const TypeDesc* candidate : chosen != parameters.end() ? guesser_.candidates() : blind_choices_) {
            if (!can_be_argument(candidate)) continue;
            next[parameter] = candidate;
            search(next, followed);
        }
    }

    void follow(const TypeDesc* argument, TypeList constraints, const Generic::Arguments& arguments,
                const llvm::SmallVector<size_t, 4>& followed) {
        if (constraints.empty()) return search(arguments, followed);
        for (const TypeDesc* supertype : supertypes_of(argument))
            if (Generic::Arguments next = arguments; unify(constraints.front(), supertype, next))
                follow(argument, constraints.drop_front(), next, followed);
    }

    void finish(TypeList arguments) {
        if (llvm::any_of(arguments, [](const TypeDesc* argument) { return argument->depth() >= kDeepestGuess; }))
            return;
        if (const std::optional<Origin> made = generic_.instantiate(arguments)) {
            --left_;
            take_(*made);
        }
    }

    const Guesser& guesser_;
    const Generic& generic_;
    Take take_;
    llvm::SmallVector<llvm::SmallVector<const TypeDesc*, 2>, 2> constraints_;
    TypeList blind_choices_;
    size_t left_ = 0, steps_ = 0;
};

void Guesser::guess(const Generic& generic, const Generic::Arguments& known, Take take) const {
    if_loadable([&] {
        Search search(*this, generic, take);
        for (const TypeDesc* pattern : generic.supertypes()) {
            const auto wanted = pattern->is_open() ? wanted_.find(pattern->definition()) : wanted_.end();
            if (wanted == wanted_.end()) continue;
            for (const TypeDesc* type : wanted->second)
                if (Generic::Arguments arguments = known; unify(pattern, type, arguments))
                    search.complete(arguments, {}, kMostConstrainedGuesses);
        }
        search.complete(known, {}, kMostConstrainedGuesses);
    });
}

void Guesser::try_each(const Generic& generic, const Generic::Arguments& known, TypeList choices, size_t most,
                       Take take) const {
    if_loadable([&] { Search(*this, generic, take).complete(known, choices, most); });
}

} // namespace aotc::reflection
