// What a value's own definition says of it, wherever it is available. Each question looks a few definitions deep, so it
// takes constant time and needs no analysis; what follows from branches and guards is not seen here.
#pragma once

#include "opt/ir/function.h"
#include "opt/ir/range.h"

#include <optional>

namespace aotc {

// A phi that is still being built may lack operands, so only a caller with a finished function may look through phis.
enum class Phis : bool { Opaque, Transparent };

// Of an I32 or I64.
Range known_range(const Function& function, Value value, Phis phis = Phis::Opaque);
// The bits of an I32 or I64 that may be set. An I32 has none in the upper half.
uint64_t possible_bits(const Function& function, Value value, Phis phis = Phis::Opaque);
// Whether it is the length of an array or a string, which is its operand.
bool is_length(const Function& function, Value value);

bool is_null(const Function& function, Value pointer);
bool is_not_null(const Function& function, Value pointer, Phis phis = Phis::Opaque);
// The type of the object, which is then not null; the value type for a box. Null if unknown.
const TypeDesc* exact_type(const Function& function, Value object, Phis phis = Phis::Opaque);
// The type whose MethodTable the value is the Address of, or null.
const TypeDesc* method_table_type(const Function& function, Value value);
// Whether an object of exactly the type `from` is an instance of `to`, unless the object has a say in that.
std::optional<bool> decide_cast(const TypeDesc* from, const TypeDesc* to);

// Whether the instruction is a guard that fails whenever it runs.
bool always_throws(const Function& function, Value value);

} // namespace aotc
