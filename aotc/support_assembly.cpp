#include "aotc/support_assembly.h"

#include "frontend/errors.h"
#include "frontend/types/canonical.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc {
namespace {

constexpr uint8_t kAssembly[] = {
#include <support_assembly.inc>
};

} // namespace

std::filesystem::path unpack_support_assembly(const std::filesystem::path& folder) {
    std::filesystem::path path = folder / (std::string(kSupportAssembly) + ".dll");
    llvm::Error error = llvm::writeToOutput(path.native(), [](llvm::raw_ostream& out) {
        out << llvm::toStringRef(llvm::ArrayRef(kAssembly));
        return llvm::Error::success();
    });
    if (error) throw InputError(llvm::toString(std::move(error)));
    return path;
}

} // namespace aotc
