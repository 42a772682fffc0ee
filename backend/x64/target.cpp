#include "backend/x64/target.h"

#include "backend/x64/encoder.h"
#include "backend/x64/select.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

class X64 final : public mir::Target {
public:
    X64(const Abi& abi, Features features) : Target(abi.registers, kBranchFormat), abi_(abi), features_(features) {}

    [[nodiscard]] mir::CallPlan plan_call(llvm::ArrayRef<Type> arguments) const override {
        return abi_.plan_call(arguments);
    }

    [[nodiscard]] uint32_t frame_pointer_depth() const override { return 2 * kPointerSize; }

    [[nodiscard]] uint32_t saved_area_size(const mir::Frame& frame) const override {
        return x64::saved_area_size(abi_, frame);
    }

    [[nodiscard]] bool can_delay_prologue() const override { return !abi_.unwinds_by_prologue; }

    [[nodiscard]] RegSet prologue_scratch(const mir::Frame& frame) const override {
        return x64::prologue_scratch(abi_, frame);
    }

    [[nodiscard]] bool has_single_accesses() const override { return true; }

    [[nodiscard]] bool stores_directly(const Inst& constant) const override {
        // A negative I32 would fill its upper half with ones.
        return constant.op == Op::Const && !is_vector(constant.type) && llvm::isUInt<31>(constant.number);
    }

    void select(mir::Selector& selector, Value value) const override {
        Selection(selector, abi_, features_).select(value);
    }

    void select_callee(mir::Selector& selector, mir::InstrBuilder call, Value code) const override {
        Selection(selector, abi_, features_).select_callee(call, code);
    }

    void complete_native_call(mir::Selector& selector, mir::InstrBuilder call) const override {
        if (abi_.counts_vector_arguments &&
            llvm::any_of(call.instr.operands, [](const mir::Operand& operand) { return operand.fixed == xmm0; }))
            call.fixed_use(selector.use_once(selector.ir.constant(Type::I32, abi_.float_arguments)), rax);
    }

    [[nodiscard]] std::unique_ptr<mir::Encoder> encoder(const mir::MachineFunction& function,
                                                        mir::CodeBuffer& code) const override {
        return std::make_unique<Encoder>(function, code, abi_, features_);
    }

    void disassemble(const MachineCode& code, llvm::raw_ostream& out) const override { x64::disassemble(code, out); }

private:
    const Abi& abi_;
    Features features_;
};

} // namespace

template <const Abi& kAbi> const mir::Target& target(const TargetFacts& facts) {
    static const X64 kVersion2(kAbi, {});
    static const X64 kVersion3(kAbi, {.avx = true, .bmi = true});
    return facts.widest_vector == size_of(Type::V256) ? kVersion3 : kVersion2;
}

template <const Abi& kAbi> Chunk unboxing_stub(aotc::Label method) {
    const Reg self = kAbi.integer_arguments[0];
    Chunk stub{.bytes = {0x48, 0x83, uint8_t(0xC0 | self), 0x08, 0xE9}}; // `add self, 8` and the opcode of `jmp`
    stub.relative(method, -4);                                           // a jump counts from its end
    return stub;
}

template const mir::Target& target<kSystemV>(const TargetFacts&);
template const mir::Target& target<kWindows>(const TargetFacts&);
template Chunk unboxing_stub<kSystemV>(aotc::Label);
template Chunk unboxing_stub<kWindows>(aotc::Label);

} // namespace aotc::x64
