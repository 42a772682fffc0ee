#include "link/archive.h"

#include "link/error.h"

#include <llvm/Object/ArchiveWriter.h>

#include <vector>

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

void check(llvm::Error error, const fs::path& file) {
    if (error) throw Error(file.string() + ": " + llvm::toString(std::move(error)));
}

template <typename T> T take(llvm::Expected<T> result, const fs::path& file) {
    check(result.takeError(), file);
    return std::move(*result);
}

} // namespace

void write_archive(const fs::path& output, const fs::path& object, std::span<const fs::path> archives) {
    const std::string object_name = object.filename();
    std::vector<llvm::NewArchiveMember> members;
    members.push_back(take(llvm::NewArchiveMember::getFile(object.native(), true), object));
    members.back().MemberName = object_name;

    std::vector<llvm::object::OwningBinary<llvm::object::Binary>> open; // the members point into these
    for (const fs::path& path : archives) {
        open.push_back(take(llvm::object::createBinary(path.native()), path));
        const auto* archive = llvm::dyn_cast<llvm::object::Archive>(open.back().getBinary());
        if (!archive) throw Error(path.string() + ": not an archive; restore the runtime pack again");
        llvm::Error error = llvm::Error::success();
        for (const llvm::object::Archive::Child& child : archive->children(error))
            members.push_back(take(llvm::NewArchiveMember::getOldMember(child, true), path));
        check(std::move(error), path);
    }
    check(llvm::writeArchive(output.native(), members, llvm::SymtabWritingMode::NormalSymtab,
                             llvm::object::Archive::K_GNU, true, false),
          output);
}

} // namespace aotc::link
