// Generic types and methods that reflection instantiates. A template serves all reference types, but each
// instantiation over a value type must be compiled beforehand. So unknown arguments are guessed:
//
// - The instantiation is probably meant to be used as one of its bases or interfaces, and reflection learns which from
//   a signature, a cast or a `typeof`. So each such type that matches a supertype of the definition gives arguments.
// - A parameter with a constraint takes each of the program's types that satisfies it, which may settle others.
// - Any other parameter takes each type of a short list, which depends on who asks (see Sites::guess_arguments).
#pragma once

#include "opt/reflection/flows.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

namespace aotc::reflection {

bool can_be_argument(const TypeDesc* type);
bool can_be_element(const TypeDesc* type);

// A generic type definition, or a generic method of a closed type.
class Generic {
public:
    using Arguments = llvm::SmallVector<const TypeDesc*, 4>; // null where one is not known

    static std::optional<Generic> of(const Origin& constant);

    [[nodiscard]] const Origin& origin() const { return origin_; }
    [[nodiscard]] unsigned parameter_count() const;
    // The bases and interfaces of a type, and the type itself, in terms of its parameters.
    [[nodiscard]] std::vector<const TypeDesc*> supertypes() const;
    [[nodiscard]] llvm::SmallVector<const TypeDesc*, 2> likely_supertypes(unsigned parameter) const;
    // Absent unless the arguments satisfy the constraints, and the result loads.
    [[nodiscard]] std::optional<Origin> instantiate(TypeList arguments) const;
    // The shape of the instantiations that have a reference type wherever these have one, or none.
    [[nodiscard]] std::optional<Origin> share(Arguments known) const;

private:
    explicit Generic(const Origin& origin) : origin_(origin) {}
    [[nodiscard]] const TypeDesc* type() const;
    [[nodiscard]] const MethodDesc* method() const;
    [[nodiscard]] const Assembly* assembly() const;
    [[nodiscard]] uint32_t parameter_row(unsigned parameter) const;
    [[nodiscard]] llvm::SmallVector<const TypeDesc*, 2> constraints(unsigned parameter) const;
    [[nodiscard]] bool accepts(unsigned parameter, TypeList arguments) const;

    Origin origin_;
};

class Guesser {
public:
    using Take = llvm::function_ref<void(const Origin&)>;

    void add_wanted(const TypeDesc* type); // one that reflection may be asked to provide an object of
    void add_candidate(const TypeDesc* type);
    void add_item(const TypeDesc* type) { items_.insert(type); }

    [[nodiscard]] TypeList candidates() const { return candidates_.getArrayRef(); }
    [[nodiscard]] TypeList items() const { return items_.getArrayRef(); }
    // The arrays that could be one of the wanted types.
    [[nodiscard]] TypeList wanted_arrays() const { return arrays_.getArrayRef(); }

    // By the wanted types and the constraints.
    void guess(const Generic& generic, const Generic::Arguments& known, Take take) const;
    // With each of `choices` for the parameters that those leave open, until it has made `most`.
    void try_each(const Generic& generic, const Generic::Arguments& known, TypeList choices, size_t most,
                  Take take) const;

private:
    class Search;

    llvm::DenseMap<const TypeDesc*, llvm::SetVector<const TypeDesc*>> wanted_; // by definition
    llvm::SetVector<const TypeDesc*> candidates_, items_, arrays_;
};

} // namespace aotc::reflection
