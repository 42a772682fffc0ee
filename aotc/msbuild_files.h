// The files of aotc/msbuild are part of the executable, so that it builds projects wherever it is copied to.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace aotc {

struct MsbuildFile {
    const char* name;
    llvm::ArrayRef<char> text;
};

llvm::ArrayRef<MsbuildFile> msbuild_files();

} // namespace aotc
