// Finds all that a program needs, starting from the runtime's entry points. A virtual method is needed when its slot is
// called and a type that answers with it is constructed.
//
// The search is breadth-first, in waves. The methods of a wave are examined in parallel and their needs are merged in
// order, so the result, and the path by which each method is first reached, are the same at any thread count.
#pragma once

#include "opt/program/needs.h"
#include "opt/program/reachable.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace aotc {

class Runtime;
class Workers;

struct ReachedMethod {
    const MethodDesc* method;
    bool is_runaway; // generic recursion has made too many like it: it must get a body that throws
    bool is_late;    // only the late roots lead to it, so the program may well never call it
};

// Gives the needs of each method of a wave.
using ExamineWave = llvm::function_ref<std::vector<Needs>(llvm::ArrayRef<ReachedMethod>)>;

// All that a search has found so far, in the order in which it did.
struct Findings {
    llvm::ArrayRef<const MethodDesc*> methods;
    llvm::ArrayRef<const TypeDesc*> named;
    llvm::ArrayRef<const TypeDesc*> constructed;
    llvm::ArrayRef<CalledSlot> slots;
    llvm::ArrayRef<const Symbol*> symbols;
    llvm::ArrayRef<const TypeDesc*> with_statics; // whose static fields or constructor it uses
};

// Is asked each time that the search has nothing left to do, until it gives no more.
using FindLateRoots = llvm::function_ref<std::vector<Root>(const Findings&)>;

// A wave with more errors than this is given up, as one fault in the input can be met again by each of its methods.
inline constexpr size_t kMostErrors = 20;

struct Problem {
    const MethodDesc* method; // where it was met; null for none
    std::string message;
};

struct Reachability {
    Reachable reachable;
    llvm::DenseMap<const MethodDesc*, const MethodDesc*> reached_from; // null for a root
    // Those that can be entered other than by a direct call in the IR: by address, by vtable or by the runtime.
    llvm::DenseSet<const MethodDesc*> called_unseen;
    std::vector<Problem> errors;
};

Reachability find_reachable(Runtime& runtime, Workers& workers, ExamineWave examine,
                            FindLateRoots find_late_roots = nullptr);

// When the bodies have been optimized. `earlier` is the result for those that were imported. The new one has its late
// roots, and stays within it, because the optimizer has relied on it.
Reachability find_reachable(Runtime& runtime, Workers& workers, ExamineWave examine, const Reachable* earlier);

} // namespace aotc
