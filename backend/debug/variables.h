// The variables of a debuggable method, as its source has them.
//
// C# moves the variables that a lambda captures, and those of an iterator or an async method, into fields of a type
// that it makes up. Such an object is left out, and its fields are shown in its place under their own names.
#pragma once

#include "backend/codegen/code_map.h"
#include "backend/object/chunk.h"
#include "frontend/il/sources.h"

namespace aotc::debug {

struct Variable {
    std::string_view name;
    const TypeDesc* type;
    Chunk address;                          // a DWARF expression
    std::optional<metadata::IlRange> scope; // absent: the whole method
    bool is_parameter = false;
};

// The parameters come first, in order.
std::vector<Variable> variables_of(Runtime& runtime, const MethodDesc* method, const il::MethodSource& source,
                                   const CodeMap& map);

// "x" for a field that the compiler made for the property or variable x; any other name itself.
std::string_view source_name(std::string_view field_name);

} // namespace aotc::debug
