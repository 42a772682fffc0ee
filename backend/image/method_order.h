// Orders the methods so that those which run together share pages and cache lines.
#pragma once

#include "backend/codegen/machine_code.h"

#include <span>

namespace aotc {

// Those that training ran come first, each near its most frequent caller. The rest follow in their given order.
std::vector<const MachineCode*> order_methods(std::span<const MachineCode* const> methods);

} // namespace aotc
