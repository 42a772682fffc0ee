#include "backend/x64/abi.h"

namespace aotc::x64 {
namespace {

constexpr Reg kSystemVArguments[] = {rdi, rsi, rdx, rcx, r8, r9};
constexpr Reg kWindowsArguments[] = {rcx, rdx, r8, r9};
constexpr Reg kIntegerResults[] = {rax, rdx};
constexpr Reg kFloatResults[] = {xmm0, xmm1};

constexpr RegSet kAlwaysCalleeSaved = bit(rbx) | bit(rbp) | bit(r12) | bit(r13) | bit(r14) | bit(r15);

constexpr mir::RegisterFile register_file(RegSet callee_saved, size_t results) {
    return {.allocatable = {kIntegerRegisters & ~bit(rsp), kVectorRegisters},
            .callee_saved = callee_saved,
            .stack_pointer = rsp,
            .frame_pointer = rbp,
            .results = {std::span<const Reg>(kIntegerResults, results), std::span<const Reg>(kFloatResults, results)}};
}

} // namespace

constexpr Abi kSystemV{
    .registers = register_file(kAlwaysCalleeSaved, 2),
    .integer_arguments = kSystemVArguments,
    .float_arguments = 8,
    .counts_vector_arguments = true,
    .has_offset_table = true,
};

constexpr Abi kWindows{
    .registers = register_file(kAlwaysCalleeSaved | bit(rsi) | bit(rdi) | (kVectorRegisters & -bit(xmm0 + 6)), 1),
    .integer_arguments = kWindowsArguments,
    .float_arguments = 4,
    .is_positional = true,
    .unwinds_by_prologue = true,
    .has_thread_table = true,
};

mir::CallPlan Abi::plan_call(llvm::ArrayRef<Type> arguments) const {
    mir::CallPlan plan{.stack_size = is_positional ? uint32_t(integer_arguments.size()) * kPointerSize : 0};
    std::array<uint32_t, mir::kClasses> taken{};
    for (const Type type : arguments) {
        const uint32_t place = taken[is_positional ? 0 : mir::class_of(type)]++;
        if (place < (uses_float_register(type) ? float_arguments : integer_arguments.size())) {
            plan.arguments.push_back({uses_float_register(type) ? Reg(xmm0 + place) : integer_arguments[place]});
        } else {
            plan.arguments.push_back({.offset = plan.stack_size});
            plan.stack_size += std::max(size_of(type), kPointerSize);
        }
    }
    return plan;
}

} // namespace aotc::x64
