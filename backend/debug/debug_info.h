// Adds DWARF to an object whose code is in place. There is a unit for each source file, so that a debugger need read
// only those that it stops in, and one for all types. The workers make each unit's finished bytes.
#pragma once

#include "backend/object/object_file.h"

#include <llvm/ADT/ArrayRef.h>

namespace aotc {

class Runtime;
class Workers;

namespace il {
class Sources;
}

struct DebugRequest {
    il::Sources& sources;
    Workers& workers;
    bool steps_over_class_library;
};

struct PlacedCode {
    const MachineCode* code; // with its map
    uint32_t start;          // in Section::ManagedCode
};

// `methods` are in the order of their addresses. `types` are those that have a MethodTable, in a stable order.
void add_debug_info(ObjectFile& object, Runtime& runtime, const DebugRequest& request,
                    llvm::ArrayRef<PlacedCode> methods, llvm::ArrayRef<const TypeDesc*> types);

} // namespace aotc
