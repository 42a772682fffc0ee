// The finished program as lowering and the image see it: what it needs, and where those things lie.
#pragma once

#include "frontend/runtime/runtime.h"
#include "opt/program/cast_codes.h"
#include "opt/program/dispatch_tables.h"
#include "opt/program/hierarchy.h"
#include "opt/program/reachable.h"
#include "opt/program/static_block.h"

#include <utility>

namespace aotc {

struct Program {
    // `tested` are the types of the casts that should be quick, the most important first.
    Program(Runtime& runtime, Reachable needed, llvm::ArrayRef<const TypeDesc*> tested)
        : runtime(runtime), reachable(std::move(needed)), hierarchy(reachable), casts(hierarchy, tested),
          dispatch(reachable, runtime.symbols, casts.empty() ? 0 : 1),
          gc_statics(reachable.with_gc_statics, StaticArea::Gc),
          thread_statics(reachable.with_thread_statics, StaticArea::Thread) {}

    Runtime& runtime;
    const Reachable reachable;
    const Hierarchy hierarchy;
    const CastCodes casts;
    const DispatchTables dispatch;
    const StaticBlock gc_statics;
    const StaticBlock thread_statics;
};

} // namespace aotc
