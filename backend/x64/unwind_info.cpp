// The prologue is read from the part's first unwind steps. It ends where the stack first shrinks. A frame register is
// declared only if the steps switch to one, and what the stack pointer does after that needs no codes.
#include "backend/x64/unwind_info.h"

#include "backend/x64/machine.h"
#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Win64EH.h>

namespace aotc::x64 {
namespace {

using namespace llvm::Win64EH;
using Kind = UnwindStep::Kind;

constexpr uint8_t kVersion = 1;
constexpr uint32_t kWord = kPointerSize;
constexpr uint32_t kLargestSmallAllocation = 16 * kWord;

Reg register_of(const UnwindStep& step) { return Reg(llvm::find(kDwarfNumbers, step.reg) - std::begin(kDwarfNumbers)); }

class Prologue {
public:
    explicit Prologue(const CodePart& part) {
        const std::vector<UnwindStep>& steps = part.unwind;
        for (const auto [index, step] : llvm::enumerate(steps)) {
            const Reg reg = register_of(step);
            const bool is_push = index + 1 < steps.size() && steps[index + 1].offset == step.offset &&
                                 steps[index + 1].kind == Kind::Saved;
            if (step.kind == Kind::Cfa && reg == rsp && (frame_ != 0 || uint32_t(step.value) < depth_)) break;
            require(llvm::isUInt<8>(step.offset - part.start), "a prologue is too long for Windows to unwind");
            size_ = step.offset - part.start;
            if (step.kind == Kind::Saved)
                reg >= xmm0 ? save_vector(reg, depth_ + step.value) : add(UOP_PushNonVol, reg);
            else if (reg != rsp)
                set_frame_register(reg, depth_ - step.value);
            else if (const uint32_t growth = step.value - std::exchange(depth_, step.value); !is_push)
                allocate(growth);
        }
    }

    [[nodiscard]] Chunk encode() const {
        Chunk info{.bytes = {kVersion, size_, uint8_t(slots_.size()), frame_}};
        for (const uint16_t slot : slots_) info.u16(slot);
        return info;
    }

private:
    // The codes are listed from the last instruction to the first.
    void add(UnwindOpcodes operation, uint32_t info, uint32_t operand = 0, uint32_t operand_slots = 0) {
        const uint16_t code[] = {uint16_t(size_ | operation << 8 | info << 12), uint16_t(operand),
                                 uint16_t(operand >> 16)};
        slots_.insert(slots_.begin(), code, code + 1 + operand_slots);
    }

    void allocate(uint32_t bytes) {
        if (bytes <= kLargestSmallAllocation) return add(UOP_AllocSmall, bytes / kWord - 1);
        llvm::isUInt<16>(bytes / kWord) ? add(UOP_AllocLarge, 0, bytes / kWord, 1) : add(UOP_AllocLarge, 1, bytes, 2);
    }

    // These two take a distance from the stack pointer.
    void save_vector(Reg reg, uint32_t offset) {
        require(offset % kVectorSize == 0, "a vector register is saved unaligned");
        if (llvm::isUInt<16>(offset / kVectorSize)) return add(UOP_SaveXMM128, reg - xmm0, offset / kVectorSize, 1);
        add(UOP_SaveXMM128Big, reg - xmm0, offset, 2);
    }

    void set_frame_register(Reg reg, uint32_t offset) {
        require(llvm::isShiftedUInt<4, 4>(offset), "Windows cannot describe this place of the frame pointer");
        frame_ = uint8_t(offset | reg);
        add(UOP_SetFPReg, 0);
    }

    uint8_t size_ = 0;
    uint8_t frame_ = 0; // the frame register and its offset, if there is one
    uint32_t depth_ = kWord;
    llvm::SmallVector<uint16_t, 16> slots_;
};

} // namespace

Chunk unwind_info(const CodePart& part) { return Prologue(part).encode(); }

} // namespace aotc::x64
