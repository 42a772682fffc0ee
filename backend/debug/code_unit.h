// The unit that describes some methods' code: their names, lines, inlined calls and variables.
#pragma once

#include "backend/debug/positions.h"
#include "backend/debug/types.h"

namespace aotc::debug {

// What all such units share.
struct UnitContext {
    Label code; // the start of the managed code
    uint8_t frame_pointer;
    const TypeUnit& types;
};

// `methods` are in the order of their addresses.
UnitParts<Chunk> write_code_unit(const UnitContext& context, UnitParts<Label> places, std::string_view name,
                                 llvm::ArrayRef<const DescribedMethod*> methods);

} // namespace aotc::debug
