#include "backend/platform.h"

#include "backend/arm64/target.h"
#include "backend/object/coff_writer.h"
#include "backend/object/elf_writer.h"
#include "backend/x64/target.h"
#include "backend/x64/unwind_info.h"
#include "frontend/errors.h"

namespace aotc {
namespace {

template <const ElfMachine& kMachine> void write_elf_for(ObjectFile& object, const std::string& path) {
    write_elf(kMachine, object, path);
}

constexpr uint8_t kDwarfRbp = 6;
constexpr uint8_t kDwarfX29 = 29;

constexpr Platform kPlatforms[] = {
    {"linux-x64", x64::target<x64::kSystemV>, x64::unboxing_stub<x64::kSystemV>, write_elf_for<kElfX64>, kDwarfRbp},
    {"linux-arm64", arm64::target, arm64::unboxing_stub, write_elf_for<kElfArm64>, kDwarfX29},
    {"win-x64",
     x64::target<x64::kWindows>,
     x64::unboxing_stub<x64::kWindows>,
     write_coff,
     kDwarfRbp,
     {RelocationKind::ImageOffset32, x64::unwind_info, sizeof(uint32_t)}},
};

} // namespace

const Platform& platform_of(const TargetFacts& facts) {
    for (const Platform& platform : kPlatforms)
        if (platform.runtime_identifier == facts.runtime_identifier) return platform;
    bug("there is no back end for " + facts.runtime_identifier);
}

} // namespace aotc
