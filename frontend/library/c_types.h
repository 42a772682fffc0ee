// Spells .NET's types in C, and defines each struct and enum that a declaration leads to. A struct that C cannot hold
// stays incomplete, so that pointers to it keep their type.
#pragma once

#include "frontend/library/c_layout.h"
#include "frontend/library/c_names.h"
#include "frontend/types/signature.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace aotc {

class CTypes {
public:
    // No type will take the name of one of `functions`.
    explicit CTypes(llvm::ArrayRef<std::string> functions);

    // C must be able to pass every type in the signature.
    std::string prototype(const std::string& name, const Signature& signature, llvm::ArrayRef<std::string> parameters);
    // All that the prototypes so far need, each after those that it needs.
    std::string definitions();

private:
    // A name in `inner` hides the type of that name, which is then spelled another way.
    std::string declare(const TypeDesc* type, const std::string& declarator, const CScope& inner);
    std::string declare_function(const Signature& signature, const std::string& declarator,
                                 llvm::ArrayRef<std::string> parameters, const CScope& inner);
    std::string spell(const TypeDesc* type, const CScope& inner);
    std::string name_of(const TypeDesc* type);

    void define(const TypeDesc* type);
    std::string enumerators(const TypeDesc* type);
    std::string struct_definition(const TypeDesc* type);

    CScope globals_;
    llvm::MapVector<const TypeDesc*, std::string> names_;
    llvm::DenseSet<const TypeDesc*> defined_;
    std::string definitions_;
};

} // namespace aotc
