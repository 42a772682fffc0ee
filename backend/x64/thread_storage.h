// How x64 code finds a thread variable. In a Linux program it lies at an offset from the thread pointer that the link
// fixes.
//
// A Linux library asks the loader for the offset, through a TLS descriptor: a call that changes only rax and the flags,
// and that the linker turns into a constant if the library becomes part of a program. The loader's slow path, which may
// change vector registers, is taken only at a thread's first use of the module's variables. That is never here, since
// the runtime uses them before it lets a thread into managed code.
//
// On Windows each thread has a table of its modules' blocks, in which the program's is the first.
#pragma once

#include "backend/x64/assembler.h"

namespace aotc::x64 {

// If not, both of the functions below change rax.
bool has_fixed_thread_offsets(const Abi& abi, const Function& function);

Memory find_thread_variable(Assembler& as, const Function& function, const Symbol* variable);
void load_thread_address(Assembler& as, const Function& function, Reg to, const Symbol* variable);

} // namespace aotc::x64
