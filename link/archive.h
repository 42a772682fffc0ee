// Lists of objects and archives, in any format. Both functions throw Error.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringSet.h>

#include <filesystem>

namespace aotc::link {

// Writes one archive of the objects and of the archives' members, without dates or owners.
void write_archive(const std::filesystem::path& output, llvm::ArrayRef<std::filesystem::path> files);

// All that they define for others, or take from others.
llvm::StringSet<> global_names(llvm::ArrayRef<std::filesystem::path> files);

} // namespace aotc::link
