// What differs between the systems that run x64 code. Managed calls pass their scalars as the system's C calls do, so
// the runtime can call any managed method that takes only scalars.
#pragma once

#include "backend/codegen/target.h"
#include "backend/x64/machine.h"

namespace aotc::x64 {

struct Abi {
    mir::RegisterFile registers;
    std::span<const Reg> integer_arguments;
    uint32_t float_arguments; // from xmm0 on. The next one is free in a prologue
    // The nth argument takes the nth register of its class, and has a word of the caller's stack even so.
    bool is_positional = false;
    // A function with variable arguments reads from al how many vector registers it may have been given.
    bool counts_vector_arguments = false;
    // An external symbol may be in another module, and too far away for a relative address.
    bool has_offset_table = false;
    // Unwind info describes one prologue at the start of the code, and not each instruction. See unwind_info.h.
    bool unwinds_by_prologue = false;
    // A module's thread-local data is found through a table of the thread, and is at no fixed distance from a segment.
    bool has_thread_table = false;

    [[nodiscard]] mir::CallPlan plan_call(llvm::ArrayRef<Type> arguments) const;
};

extern const Abi kSystemV;
extern const Abi kWindows;

} // namespace aotc::x64
