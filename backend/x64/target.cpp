#include "backend/x64/target.h"

#include "backend/x64/encoder.h"
#include "backend/x64/select.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

constexpr Reg kIntegerArguments[] = {rdi, rsi, rdx, rcx, r8, r9};
constexpr uint32_t kFloatArguments = 8;
constexpr Reg kIntegerResults[] = {rax, rdx};
constexpr Reg kFloatResults[] = {xmm0, xmm1};

constexpr mir::RegisterFile kSystemVRegisters{
    .allocatable = {0xFFFF & ~bit(rsp), RegSet(0xFFFF) << xmm0},
    .callee_saved = bit(rbx) | bit(rbp) | bit(r12) | bit(r13) | bit(r14) | bit(r15),
    .stack_pointer = rsp,
    .frame_pointer = rbp,
    .results = {kIntegerResults, kFloatResults},
};

class SystemV final : public mir::Target {
public:
    explicit SystemV(Features features) : Target(kSystemVRegisters, kBranchFormat), features_(features) {}

    [[nodiscard]] mir::CallPlan plan_call(llvm::ArrayRef<Type> arguments) const override {
        mir::CallPlan plan;
        uint32_t integers = 0;
        uint32_t floats = 0;
        for (const Type type : arguments) {
            if (uses_float_register(type) ? floats < kFloatArguments : integers < std::size(kIntegerArguments)) {
                plan.arguments.push_back(
                    {uses_float_register(type) ? Reg(xmm0 + floats++) : kIntegerArguments[integers++]});
            } else {
                plan.arguments.push_back({.offset = plan.stack_size});
                plan.stack_size += std::max(size_of(type), kPointerSize);
            }
        }
        return plan;
    }

    [[nodiscard]] uint32_t frame_pointer_depth() const override { return 2 * kPointerSize; }

    [[nodiscard]] uint32_t saved_area_size(const mir::Frame& frame) const override {
        return (1 + frame.has_frame_pointer + std::popcount(frame.saved)) * kPointerSize;
    }

    [[nodiscard]] bool stores_directly(const Inst& constant) const override {
        // A negative I32 would fill its upper half with ones.
        return constant.op == Op::Const && constant.type != Type::V128 && llvm::isUInt<31>(constant.number);
    }

    void select(mir::Selector& selector, Value value) const override { Selection(selector, features_).select(value); }

    void select_callee(mir::Selector& selector, mir::InstrBuilder call, Value code) const override {
        Selection(selector, features_).select_callee(call, code);
    }

    // A function with variable arguments reads from al how many vector registers it may have been given.
    void complete_native_call(mir::Selector& selector, mir::InstrBuilder call) const override {
        if (llvm::any_of(call.instr.operands, [](const mir::Operand& operand) { return operand.fixed == xmm0; }))
            call.fixed_use(selector.use_once(selector.ir.constant(Type::I32, kFloatArguments)), rax);
    }

    [[nodiscard]] std::unique_ptr<mir::Encoder> encoder(const mir::MachineFunction& function,
                                                        mir::CodeBuffer& code) const override {
        return std::make_unique<Encoder>(function, code, features_);
    }

    void disassemble(const MachineCode& code, llvm::raw_ostream& out) const override { x64::disassemble(code, out); }

private:
    Features features_;
};

} // namespace

const mir::Target& target(const TargetFacts& facts) {
    static const SystemV kVersion2({});
    static const SystemV kVersion3({.avx = true, .bmi = true});
    return facts.cpu == "x86-64-v2" ? kVersion2 : kVersion3;
}

Chunk unboxing_stub(aotc::Label method) {
    Chunk stub{.bytes = {0x48, 0x83, 0xC7, 0x08, 0xE9}}; // `add rdi, 8` and the opcode of `jmp`
    stub.relative(method, -4);                           // a jump counts from its end
    return stub;
}

} // namespace aotc::x64
