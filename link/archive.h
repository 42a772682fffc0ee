// Lists of objects and archives, in any format. All of this throws Error.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Object/ArchiveWriter.h>

#include <filesystem>
#include <vector>

namespace aotc::link {

// Holds the files open, as the members point into them.
class Contents {
public:
    explicit Contents(llvm::ArrayRef<std::filesystem::path> files);

    std::vector<llvm::NewArchiveMember> members;

private:
    std::vector<llvm::object::OwningBinary<llvm::object::Binary>> open_;
};

// Without dates or owners.
void write_archive(const std::filesystem::path& output, llvm::ArrayRef<llvm::NewArchiveMember> members);
// Of the objects and of the archives' members.
void write_archive(const std::filesystem::path& output, llvm::ArrayRef<std::filesystem::path> files);

// All that they define for others, or take from others.
llvm::StringSet<> global_names(llvm::ArrayRef<std::filesystem::path> files);

} // namespace aotc::link
