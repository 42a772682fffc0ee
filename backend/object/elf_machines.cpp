// The numbers that each machine's ELF supplement gives to relocations and registers.
#include "backend/object/elf_writer.h"

#include <llvm/BinaryFormat/ELF.h>

namespace aotc {
namespace {

using namespace llvm::ELF;
using enum RelocationKind;

constexpr ElfMachine::RelocationType kX64Relocations[] = {
    {Absolute64, R_X86_64_64},
    {SectionOffset32, R_X86_64_32},
    {Relative32, R_X86_64_PC32},
    {Call32, R_X86_64_PLT32},
    {GotRelative32, R_X86_64_GOTPCREL},
    {ThreadOffset32, R_X86_64_TPOFF32},
    {Descriptor32, R_X86_64_GOTPC32_TLSDESC},
    {DescriptorCall, R_X86_64_TLSDESC_CALL},
};

constexpr ElfMachine::RelocationType kArm64Relocations[] = {
    {Absolute64, R_AARCH64_ABS64},
    {SectionOffset32, R_AARCH64_ABS32},
    {Relative32, R_AARCH64_PREL32},
    {Call32, R_AARCH64_PLT32},
    {Branch26, R_AARCH64_CALL26}, // linkers treat a jump in the same way
    {Page21, R_AARCH64_ADR_PREL_PG_HI21},
    {PageOffset12, R_AARCH64_ADD_ABS_LO12_NC},
    {PageOffset12By2, R_AARCH64_LDST16_ABS_LO12_NC},
    {PageOffset12By4, R_AARCH64_LDST32_ABS_LO12_NC},
    {PageOffset12By8, R_AARCH64_LDST64_ABS_LO12_NC},
    {PageOffset12By16, R_AARCH64_LDST128_ABS_LO12_NC},
    {GotPage21, R_AARCH64_ADR_GOT_PAGE},
    {GotPageOffset12, R_AARCH64_LD64_GOT_LO12_NC},
    {ThreadOffsetHigh12, R_AARCH64_TLSLE_ADD_TPREL_HI12},
    {ThreadOffsetLow12, R_AARCH64_TLSLE_ADD_TPREL_LO12_NC},
    {DescriptorPage21, R_AARCH64_TLSDESC_ADR_PAGE21},
    {DescriptorLoad12, R_AARCH64_TLSDESC_LD64_LO12},
    {DescriptorAdd12, R_AARCH64_TLSDESC_ADD_LO12},
    {DescriptorCall, R_AARCH64_TLSDESC_CALL},
};

} // namespace

const ElfMachine kElfX64{"x86_64-unknown-linux-gnu",
                         kX64Relocations,
                         SHT_X86_64_UNWIND,
                         {.code_unit = 1, .stack_pointer = 7, .return_address = 16, .pushed_by_call = 8}};
const ElfMachine kElfArm64{"aarch64-unknown-linux-gnu",
                           kArm64Relocations,
                           SHT_PROGBITS,
                           {.code_unit = 4, .stack_pointer = 31, .return_address = 30, .pushed_by_call = 0}};

} // namespace aotc
