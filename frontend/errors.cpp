#include "frontend/errors.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Path.h>

namespace aotc {

void bug(std::string_view what, std::source_location where) {
    const llvm::StringRef file = llvm::sys::path::filename(where.file_name());
    throw CompilerBug((llvm::Twine(what) + " (" + file + ":" + llvm::Twine(where.line()) + ")").str());
}

} // namespace aotc
