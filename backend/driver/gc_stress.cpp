#include "backend/driver/gc_stress.h"

#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/ir/builder.h"
#include "opt/profile/instrument.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace aotc {
namespace {

const MethodDesc* stress_method(const Function& function, std::string_view name) {
    return function.runtime->types.get_type(kSupportAssembly, "Aotc", "GcStress")->get_method(name);
}

// The runtime's own managed code dispatches exceptions, and forbids collections for parts of that. A
// thread that walks its own stack must not start one either, and lowering may have that code call any late helper.
bool may_collect_in(const Function& function, const MethodDesc* poll) {
    const MethodDesc* method = function.method;
    if (llvm::is_contained(function.runtime->late_helpers(), method)) return false;
    const TypeDesc* outermost = method->owner();
    while (outermost->enclosing_type()) outermost = outermost->enclosing_type();
    return method->assembly() != poll->assembly() && outermost->name_space() != "System.Runtime" &&
           outermost->name_space() != "Internal.Runtime";
}

// Builds the block anew, and lets `insert` add code before each instruction that may have some before it.
void rebuild(Function& function, Block block, llvm::function_ref<void(Builder&, const Inst* previous)> insert) {
    Builder builder(function, block);
    const Inst* previous = nullptr;
    for (const Value value : std::exchange(function[block].insts, {})) {
        const Inst& inst = function[value];
        if (!llvm::is_contained({Op::Param, Op::Phi, Op::Result, Op::HandlerEntry}, inst.op)) {
            if (inst.op != Op::Unreachable) insert(builder, previous);
            previous = &inst;
        }
        builder.keep(value);
    }
}

} // namespace

void start_gc_stress(Function& function) {
    if (function.method != function.runtime->types.entry_assembly()->entry_point()) return;
    rebuild(function, Function::kEntry, [&](Builder& builder, const Inst* previous) {
        if (!previous) builder.call(stress_method(function, "Start"), Type::Void, {});
    });
}

void insert_gc_polls(Function& function, uint64_t seed) {
    const MethodDesc* poll = stress_method(function, "Poll");
    if (!may_collect_in(function, poll)) return;

    SideTable<Block, bool> is_done(function.block_limit());
    uint64_t site = seed;
    for (const Block block : function.reverse_post_order()) {
        const bool is_header = llvm::any_of(function[block].predecessors, [&](Block from) { return !is_done[from]; });
        rebuild(function, block, [&](Builder& builder, const Inst* previous) {
            const bool is_candidate = previous ? is_call(previous->op) : is_header || block == Function::kEntry;
            if (!is_candidate) return;
            site = combine_hashes(site, 1);
            if (site >> 63) builder.call(poll, Type::Void, builder.i32(int32_t(site)));
        });
        is_done[block] = true;
    }
}

} // namespace aotc
