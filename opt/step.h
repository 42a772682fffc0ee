// Lets a bug in aotc be told by its method and its phase, whether it broke an invariant or crashed.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <string_view>

namespace aotc {

class MethodDesc;

// Runs one step of a method's compilation. A logic error comes out as a CompilerBug with `describe_step` added.
void run_step(const MethodDesc* method, std::string_view step, llvm::function_ref<void()> run);

// Lines about this thread's step and how to look into it, each after a line break. Empty outside any.
std::string describe_step();

} // namespace aotc
