#include "link/archive.h"

#include "link/checked.h"

#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

namespace aotc::link {

namespace fs = std::filesystem;

Contents::Contents(llvm::ArrayRef<fs::path> files) {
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

void write_archive(const fs::path& output, llvm::ArrayRef<llvm::NewArchiveMember> members) {
    check(llvm::writeArchive(output.native(), members, llvm::SymtabWritingMode::NormalSymtab,
                             llvm::object::Archive::K_GNU, true, false),
          output);
}

void write_archive(const fs::path& output, llvm::ArrayRef<fs::path> files) {
    write_archive(output, Contents(files).members);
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
