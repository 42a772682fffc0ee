#include "backend/arm64/branches.h"

#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {
namespace {

constexpr uint32_t kWordSize = sizeof(uint32_t);
constexpr uint32_t kOnFlags = 0x54000000;  // b.cond
constexpr uint32_t kOnZero = 0x34000000;   // cbz
constexpr uint32_t kOnBit = 0x36000000;    // tbz
constexpr uint32_t kAddress = 0x10000000;  // adr
constexpr uint32_t kLiteral = 0x1C000000;  // ldr s
constexpr uint32_t kAddPages = 0x91400000; // add x, x, #n, lsl 12
constexpr uint32_t kSubPages = 0xD1400000;
constexpr uint32_t kLoadFloat = 0xBD400000; // ldr s, [x]
constexpr uint32_t kLoadQuad = 0x3DC00000;  // ldr q, [x]
constexpr uint32_t kNop = 0xD503201F;
constexpr uint32_t kIfNot = 1U << 24;  // makes cbnz and tbnz
constexpr uint32_t kDouble = 1U << 30; // makes ldr d
constexpr uint32_t kQuad = 1U << 31;   // makes a literal's ldr q
constexpr uint32_t kRegisterMask = 31;

using Words = llvm::SmallVector<uint32_t, 3>;

bool is_address(uint32_t form) { return (form & ~kRegisterMask) == kAddress; }
bool is_literal(uint32_t form) { return (form & ~(kRegisterMask | kDouble | kQuad)) == kLiteral; }
bool tests_flags(uint32_t form) { return (form & ~kRegisterMask) == kOnFlags; }

uint32_t distance_bits(uint32_t form) { return form == kJumpForm ? 26 : (form & 0x7E000000) == kOnBit ? 14 : 19; }

uint32_t reaching(uint32_t form, int64_t distance) {
    const uint32_t field = uint32_t(distance / kWordSize) & llvm::maskTrailingOnes<uint32_t>(distance_bits(form));
    return form | (form == kJumpForm ? field : field << 5);
}

Words far_address(uint32_t reg, int64_t distance) {
    const int64_t pages = llvm::divideFloorSigned(distance, kPageSize);
    if (!llvm::isUInt<12>(std::abs(pages))) throw InputError("a method has more than 16 MiB of code");
    return {reaching(kAddress | reg, distance - pages * kPageSize),
            (pages < 0 ? kSubPages : kAddPages) | uint32_t(std::abs(pages)) << 10 | reg << 5 | reg};
}

Words far_sequence(uint32_t form, int64_t distance) {
    if (is_address(form)) return far_address(form & kRegisterMask, distance);
    if (is_literal(form)) {
        Words words = far_address(x16, distance);
        words.push_back(((form & kQuad) ? kLoadQuad : kLoadFloat) | x16 << 5 | (form & (kRegisterMask | kDouble)));
        return words;
    }
    return {reaching(form ^ (tests_flags(form) ? 1 : kIfNot), 2 * int64_t(kWordSize)),
            reaching(kJumpForm, distance - kWordSize)};
}

// The image refuses a program whose jumps could not reach.
uint32_t branch_size(uint32_t form, int64_t distance) {
    if (form == kJumpForm || llvm::isIntN(distance_bits(form), distance / kWordSize)) return kWordSize;
    return far_sequence(form, distance).size() * kWordSize;
}

void write_branch(std::span<uint8_t> into, uint32_t form, int64_t distance) {
    const Words words = into.size() == kWordSize ? Words{reaching(form, distance)} : far_sequence(form, distance);
    for (const auto [index, word] : llvm::enumerate(words))
        llvm::support::endian::write32le(&into[index * kWordSize], word);
}

void write_nops(std::span<uint8_t> into) {
    for (; !into.empty(); into = into.subspan(kWordSize)) llvm::support::endian::write32le(into.data(), kNop);
}

} // namespace

const mir::BranchFormat kBranchFormat{branch_size, write_branch, write_nops, 3 * kWordSize};

uint32_t branch_form(Cc cc, Reg reg, uint32_t size) {
    if (cc < Cc::Zero) return kOnFlags | uint32_t(cc);
    const uint32_t tested = (uint32_t(cc) % 2 != 0 ? kIfNot : 0) | reg;
    if (cc < Cc::BitClear) return kOnZero | uint32_t(size == 8) << 31 | tested;
    const uint32_t place = (uint32_t(cc) - uint32_t(Cc::BitClear)) / 2;
    return kOnBit | place / 32 << 31 | place % 32 << 19 | tested;
}

uint32_t address_form(Reg into) { return kAddress | into; }

uint32_t literal_form(Reg into, uint32_t size) {
    return kLiteral | (size == 16 ? kQuad : size == 8 ? kDouble : 0) | (into - v0);
}

} // namespace aotc::arm64
