// What one type definition says about dispatch. It is an index by name: signatures are resolved only for the methods
// that a query names, which is quicker, and lets a type be used although one of its methods needs a missing assembly.
#pragma once

#include "frontend/types/method_desc.h"

namespace aotc {

struct VirtualTable {
    struct Method {
        std::string_view name;
        const MethodDesc* method = nullptr;
        LazyPointer<MethodDesc> slot; // in terms of the definition's generic parameters
    };

    // A MethodImpl row.
    struct ExplicitOverride {
        std::string_view name; // of the declaration
        uint32_t row;
        metadata::Token declaration, body;
    };

    // Those of one name, in metadata order.
    [[nodiscard]] llvm::ArrayRef<const Method*> methods_named(std::string_view name) const;
    [[nodiscard]] llvm::ArrayRef<ExplicitOverride> overrides_named(std::string_view name) const;

    std::vector<Method> methods; // the virtual instance methods
    std::vector<const Method*> sorted_methods;
    std::vector<ExplicitOverride> sorted_overrides;
};

// That of the type's definition.
const VirtualTable& virtual_table(const TypeDesc*);

} // namespace aotc
