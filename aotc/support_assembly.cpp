#include "aotc/support_assembly.h"

#include "frontend/types/canonical.h"
#include "link/files.h"

#include <llvm/ADT/StringExtras.h>

namespace aotc {
namespace {

constexpr uint8_t kAssembly[] = {
#include <support_assembly.inc>
};

} // namespace

std::filesystem::path unpack_support_assembly(const std::filesystem::path& folder) {
    std::filesystem::path path = folder / (std::string(kSupportAssembly) + ".dll");
    link::write_file(path, llvm::toStringRef(llvm::ArrayRef(kAssembly)));
    return path;
}

} // namespace aotc
