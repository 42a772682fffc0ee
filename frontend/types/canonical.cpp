#include "frontend/types/canonical.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/Sequence.h>

namespace aotc {
namespace {

using Replace = llvm::function_ref<const TypeDesc*(const TypeDesc* leaf)>;

Leaves replace_leaves(TypeList arguments, Replace replace) {
    Leaves replaced;
    for (const TypeDesc* argument : arguments) {
        if (argument->is_reference_type())
            argument = replace(argument);
        else if (argument->is_instantiation())
            argument =
                argument->system().instantiate(argument->definition(), replace_leaves(argument->arguments(), replace));
        replaced.push_back(argument);
    }
    return replaced;
}

// How many types a context must have for these to mean something: 0 if they are not canonical.
unsigned context_size(TypeList types);

unsigned context_size(const Signature& signature) {
    return std::max(context_size(signature.result), context_size(signature.parameters));
}

unsigned context_size(TypeList types) {
    unsigned size = 0;
    for (const TypeDesc* type : types) {
        if (!type->is_canonical()) continue;
        while (type->element()) type = type->element();
        size = std::max(size, type->is_function_pointer() ? context_size(type->signature())
                              : type->is_instantiation()  ? context_size(type->arguments())
                                                          : type->parameter_index() + 1);
    }
    return size;
}

unsigned context_size(const MethodDesc* method) {
    const unsigned size = std::max(context_size(method->owner()), context_size(method->arguments()));
    if (!method->is_synthetic()) return size;
    const auto* subject = static_cast<const MethodDesc*>(method->synthetic().subject);
    return std::max({size, context_size(method->signature()), subject ? context_size(subject) : 0});
}

} // namespace

bool is_canonical(const MethodDesc* method) { return context_size(method) != 0; }

Leaves leaves_of(TypeList arguments) {
    Leaves leaves;
    for (const TypeDesc* argument : arguments)
        leaves.append(argument->is_reference_type() ? Leaves{argument} : leaves_of(argument->arguments()));
    return leaves;
}

Leaves leaves_of(const TypeDesc* type) {
    return type->is_vector() ? leaves_of(TypeList(type->element())) : leaves_of(type->arguments());
}

Leaves shapes_of(TypeList arguments, unsigned first) {
    return replace_leaves(arguments, [&](const TypeDesc* leaf) { return leaf->system().placeholder(first++); });
}

const TypeDesc* shape_of(const TypeDesc* type) {
    TypeSystem& types = type->system();
    if (type->is_instantiation()) return types.instantiate(type->definition(), shapes_of(type->arguments(), 0));
    if (type->is_vector()) return shapes_of(type->element(), 0)[0]->vector_type();
    return type->is_array() ? types.md_array_of(types.placeholder(0), 2) : type;
}

Leaves leaves_of(const MethodDesc* method) {
    Leaves leaves;
    if (method->token()) {
        leaves = leaves_of(method->owner());
        leaves.append(leaves_of(method->arguments()));
    } else {
        for (const unsigned index : llvm::seq(context_size(method)))
            leaves.push_back(method->system().placeholder(index));
    }
    return leaves;
}

const MethodDesc* shape_of(const MethodDesc* method) {
    if (!method->token()) return method;
    const TypeDesc* owner = method->owner();
    return shape_of(owner)
        ->member(method->uninstantiated())
        ->instantiate(shapes_of(method->arguments(), leaves_of(owner).size()));
}

const TypeDesc* without_leaves(const TypeDesc* type) {
    return replace_leaves(type, [](const TypeDesc* leaf) { return leaf->system().well_known(WellKnown::Object); })[0];
}

bool may_be_same(const TypeDesc* a, const TypeDesc* b) {
    if (a == b) return true;
    if (!a->is_canonical() && !b->is_canonical()) return false;
    if (a->is_placeholder() || b->is_placeholder()) return a->is_reference_type() && b->is_reference_type();
    if (a->kind() != b->kind()) return false;
    if (a->element()) return a->rank() == b->rank() && may_be_same(a->element(), b->element());
    return a->is_function_pointer() ||
           (a->definition() == b->definition() && llvm::all_of_zip(a->arguments(), b->arguments(), may_be_same));
}

} // namespace aotc
