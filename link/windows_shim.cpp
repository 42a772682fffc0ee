#include "link/windows_shim.h"

#include "link/files.h"

#include <llvm/ADT/StringExtras.h>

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
    write_file(path, llvm::toStringRef(object.bytes));
    return path;
}

} // namespace aotc::link
