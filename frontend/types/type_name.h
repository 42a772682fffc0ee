// Reads type names as reflection writes them: "N.Outer+Inner`1[[System.Int32, System.Runtime]][], Library".
#pragma once

#include "frontend/types/type_system.h"

namespace aotc {

// A name without an assembly is sought in `home`, then in CoreLib. "!0" and "!!0", which UnsafeAccessorType allows,
// come from `context`. Throws ResolveError if the name is malformed or names nothing.
const TypeDesc* parse_type_name(std::string_view text, const Assembly* home, const GenericContext& context = {});

} // namespace aotc
