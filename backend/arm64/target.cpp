#include "backend/arm64/target.h"

#include "backend/arm64/encoder.h"
#include "backend/arm64/opcodes.h"
#include "backend/arm64/select.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {
namespace {

constexpr RegSet from_to(Reg first, Reg last) { return (bit(last) << 1) - bit(first); }

// x8 is for the address of a native call's result, and free for a ninth argument in a managed one.
constexpr Reg kLastArguments[] = {x8, v0 + 7};
constexpr Reg kIntegerResults[] = {x0, x1};
constexpr Reg kFloatResults[] = {v0, v0 + 1, v0 + 2, v0 + 3};

constexpr mir::RegisterFile kRegisters{
    .allocatable = {from_to(x0, x28) & ~from_to(x16, x17), from_to(v0, v0 + 31)},
    .callee_saved = from_to(x19, x28) | from_to(v8, v8 + 7),
    .stack_pointer = sp,
    .frame_pointer = fp,
    .results = {kIntegerResults, kFloatResults},
    .link = lr,
    .saved_width = 8,
};

class Aapcs64 final : public mir::Target {
public:
    explicit Aapcs64(Features features)
        : Target(kRegisters, kBranchFormat,
                 {.code_unit = 4, .count_base = 3, .frame_register_base = 2, .tail_call_flag = 0x80}),
          features_(features) {}

    [[nodiscard]] mir::CallPlan plan_call(llvm::ArrayRef<Type> arguments) const override {
        mir::CallPlan plan;
        Reg next[mir::kClasses] = {x0, v0};
        for (const Type type : arguments) {
            if (const uint32_t kind = mir::class_of(type); next[kind] <= kLastArguments[kind]) {
                plan.arguments.push_back({next[kind]++});
                continue;
            }
            const uint32_t size = std::max(size_of(type), kPointerSize);
            plan.arguments.push_back({.offset = uint32_t(llvm::alignTo(plan.stack_size, size))});
            plan.stack_size = plan.arguments.back().offset + size;
        }
        return plan;
    }

    [[nodiscard]] uint32_t frame_pointer_depth() const override { return 0; }

    [[nodiscard]] uint32_t saved_area_size(const mir::Frame& frame) const override {
        return arm64::saved_area_size(frame);
    }

    [[nodiscard]] bool stores_directly(const Inst& constant) const override {
        return constant.op == Op::Const && !aotc::is_vector(constant.type);
    }

    void select(mir::Selector& selector, Value value) const override { Selection(selector, features_).select(value); }

    void select_callee(mir::Selector& selector, mir::InstrBuilder call, Value code) const override {
        call.use(selector.use_once(code));
    }

    void complete_native_call(mir::Selector&, mir::InstrBuilder) const override {}

    [[nodiscard]] std::unique_ptr<mir::Encoder> encoder(const mir::MachineFunction& function,
                                                        mir::CodeBuffer& code) const override {
        return std::make_unique<Encoder>(function, code);
    }

    void disassemble(const MachineCode& code, llvm::raw_ostream& out) const override { arm64::disassemble(code, out); }

private:
    Features features_;
};

} // namespace

const mir::Target& target(const TargetFacts& facts) {
    static const Aapcs64 kBase({});
    static const Aapcs64 kWithAtomics({.lse = true});
    return facts.has_direct_atomics ? kWithAtomics : kBase;
}

Chunk unboxing_stub(aotc::Label method) {
    Chunk stub;
    stub.u32(0x91002000); // add x0, x0, #8
    stub.fixups.push_back({stub.size(), method, 0, RelocationKind::Branch26});
    stub.u32(kJumpForm);
    return stub;
}

} // namespace aotc::arm64
