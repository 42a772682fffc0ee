// Turns LLVM's errors about a file into the link's own.
#pragma once

#include "link/error.h"

#include <llvm/Support/Error.h>

#include <filesystem>

namespace aotc::link {

inline void check(llvm::Error error, const std::filesystem::path& file) {
    if (error) throw Error(file.string() + ": " + llvm::toString(std::move(error)));
}

template <typename T> T take(llvm::Expected<T> result, const std::filesystem::path& file) {
    check(result.takeError(), file);
    return std::move(*result);
}

} // namespace aotc::link
