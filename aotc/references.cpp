#include "aotc/references.h"

#include "frontend/errors.h"
#include "frontend/metadata/module.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>

namespace aotc {
namespace {

namespace fs = std::filesystem;

std::string simple_name(llvm::StringRef path) { return llvm::sys::path::stem(path).lower(); }

// Sorted, because the order of a folder differs from one machine to the next.
std::vector<std::string> dlls_in(const fs::path& folder) {
    std::vector<std::string> paths;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const std::string& path = entry.path().native();
        if (llvm::StringRef(path).ends_with_insensitive(".dll") && entry.is_regular_file(ignored))
            paths.push_back(path);
    }
    std::ranges::sort(paths);
    return paths;
}

// A damaged file does not count, so that the error names it if the program turns out to need it.
bool is_native_dll(const std::string& path) {
    const auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path));
    const auto* image = file ? llvm::dyn_cast<llvm::object::COFFObjectFile>(file->getBinary()) : nullptr;
    if (!image) return false;
    const llvm::object::data_directory* header = image->getDataDirectory(llvm::COFF::CLR_RUNTIME_HEADER);
    return !header || header->RelativeVirtualAddress == 0;
}

std::vector<std::string> application_assemblies(const fs::path& entry_assembly, llvm::ArrayRef<std::string> named) {
    std::vector<std::string> paths;
    const auto add_folder = [&](const fs::path& folder) {
        std::ranges::remove_copy_if(dlls_in(folder), std::back_inserter(paths), is_native_dll);
    };
    for (const std::string& path : named) {
        if (std::error_code ignored; fs::is_directory(path, ignored))
            add_folder(path);
        else
            paths.push_back(metadata::Module(path).path());
    }
    add_folder(entry_assembly.has_parent_path() ? entry_assembly.parent_path() : ".");
    return paths;
}

std::array<uint16_t, 4> version_of(const metadata::Module& module) {
    const metadata::AssemblyName& name = module.identity();
    return {name.major, name.minor, name.build, name.revision};
}

bool supersedes(const std::string& own_path, const std::string& framework_path) {
    const metadata::Module own(own_path), framework(framework_path);
    return version_of(own) > version_of(framework) && !own.is_reference_assembly();
}

} // namespace

std::vector<std::string> find_references(const fs::path& entry_assembly, llvm::ArrayRef<std::string> named,
                                         const link::Pack& pack) {
    const std::vector<std::string> application = application_assemblies(entry_assembly, named);
    llvm::StringMap<const std::string*> own_copies;
    for (const std::string& path : application) own_copies.try_emplace(simple_name(path), &path);

    // The private assemblies are one with the native runtime, so nothing replaces them.
    std::vector<std::string> references = dlls_in(pack.native);
    for (const std::string& path : dlls_in(pack.library)) {
        const std::string* own = own_copies.lookup(simple_name(path));
        references.push_back(own && supersedes(*own, path) ? *own : path);
    }
    llvm::append_range(references, application);
    return references;
}

} // namespace aotc
