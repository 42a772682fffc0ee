#include "link/windows_shim.h"

#include "link/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc::link {
namespace {

constexpr uint8_t kCompilerSupport[] = {
#include <compiler_support.obj.inc>
};
constexpr uint8_t kModule[] = {
#include <module.obj.inc>
};
constexpr uint8_t kProgram[] = {
#include <program.obj.inc>
};
constexpr uint8_t kLibrary[] = {
#include <library.obj.inc>
};

struct Object {
    const char* name;
    llvm::ArrayRef<uint8_t> bytes;
};

// In the order of ShimPart.
constexpr Object kObjects[] = {{"compiler_support.obj", kCompilerSupport},
                               {"module.obj", kModule},
                               {"program_entry.obj", kProgram},
                               {"library_entry.obj", kLibrary}};

} // namespace

std::filesystem::path unpack_shim(ShimPart part, const std::filesystem::path& folder) {
    const Object& object = kObjects[size_t(part)];
    std::filesystem::path path = folder / object.name;
    llvm::Error error = llvm::writeToOutput(path.native(), [&](llvm::raw_ostream& out) {
        out << llvm::toStringRef(object.bytes);
        return llvm::Error::success();
    });
    if (error) throw Error(llvm::toString(std::move(error)));
    return path;
}

} // namespace aotc::link
