// Properties and events, which are only names for groups of methods (ECMA-335 II.22.28).
#pragma once

#include "frontend/types/type_system.h"

namespace aotc {

struct Accessor {
    uint16_t semantics;       // II.23.1.12
    const MethodDesc* method; // on the exact owner
};

struct Association {
    metadata::Token token; // of a Property or an Event
    std::string_view name;
    llvm::SmallVector<Accessor, 2> accessors;

    [[nodiscard]] bool is_property() const { return token.table() == metadata::Table::Property; }
    [[nodiscard]] bool is_public() const;
};

// Those that the type itself declares, in metadata order: its properties, then its events.
std::vector<Association> associations_of(const TypeDesc* type);

} // namespace aotc
