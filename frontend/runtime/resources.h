// Reads the resources embedded in an assembly.
#pragma once

#include "frontend/metadata/tables.h"

#include <optional>
#include <string>

namespace aotc {

class Assembly;

std::optional<metadata::Bytes> find_resource(const Assembly* assembly, std::string_view name);

// The resource in which an assembly of the class library keeps the messages of its class `SR`.
std::string string_table_name(const Assembly* assembly);

// The string, in UTF-8, that `table`, a .resources file in `assembly`, has for `key`. Throws InputError if the table
// is malformed.
std::optional<std::string_view> find_resource_string(const Assembly* assembly, metadata::Bytes table,
                                                     std::u16string_view key);

} // namespace aotc
