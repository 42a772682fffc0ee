#include "link/archive.h"

#include "link/error.h"

#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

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

// Holds the files open, as the members point into them.
class Contents {
public:
    explicit Contents(llvm::ArrayRef<fs::path> files) {
        for (const fs::path& path : files) {
            const llvm::object::Binary* file =
                open_.emplace_back(take(llvm::object::createBinary(path.native()), path)).getBinary();
            if (const auto* archive = llvm::dyn_cast<llvm::object::Archive>(file)) {
                llvm::Error error = llvm::Error::success();
                for (const llvm::object::Archive::Child& child : archive->children(error))
                    members.push_back(take(llvm::NewArchiveMember::getOldMember(child, true), path));
                check(std::move(error), path);
            } else {
                members.emplace_back(file->getMemoryBufferRef()).MemberName = llvm::sys::path::filename(path.native());
            }
        }
    }

    std::vector<llvm::NewArchiveMember> members;

private:
    std::vector<llvm::object::OwningBinary<llvm::object::Binary>> open_;
};

} // namespace

void write_archive(const fs::path& output, llvm::ArrayRef<fs::path> files) {
    check(llvm::writeArchive(output.native(), Contents(files).members, llvm::SymtabWritingMode::NormalSymtab,
                             llvm::object::Archive::K_GNU, true, false),
          output);
}

llvm::StringSet<> global_names(llvm::ArrayRef<fs::path> files) {
    llvm::StringSet<> names;
    const Contents contents(files);
    for (const llvm::NewArchiveMember& member : contents.members) {
        const fs::path name = member.MemberName.str();
        const auto object = take(llvm::object::ObjectFile::createObjectFile(*member.Buf), name);
        for (const llvm::object::SymbolRef symbol : object->symbols())
            if (take(symbol.getFlags(), name) & llvm::object::SymbolRef::SF_Global)
                names.insert(take(symbol.getName(), name));
    }
    return names;
}

} // namespace aotc::link
