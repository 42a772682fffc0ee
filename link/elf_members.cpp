#include "link/elf_members.h"

#include "link/archive.h"
#include "link/checked.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <deque>

namespace aotc::link {
namespace {

namespace fs = std::filesystem;
namespace objcopy = llvm::objcopy;
using llvm::StringRef;
using llvm::object::ELFObjectFileBase;

// The bootstrapper finds each by its `__start_` and `__stop_` symbols.
constexpr std::array kRuntimeSections = {"__managedcode", "__unbox", "__modules"};
// Before any priority that a program may choose, so that its own constructors can call the library.
constexpr StringRef kEarlyConstructors = ".init_array.00100";

struct Member {
    std::unique_ptr<ELFObjectFileBase> object;
    std::string name;
    bool is_runtime;
    bool is_needed = false;
    std::vector<StringRef> defined, undefined;
    std::vector<StringRef> groups; // the local names that stand for COMDAT groups
};

void read_symbols(Member& member) {
    for (const llvm::object::ELFSymbolRef symbol : member.object->symbols()) {
        const StringRef name = take(symbol.getName(), member.name);
        const bool is_undefined = take(symbol.getFlags(), member.name) & llvm::object::SymbolRef::SF_Undefined;
        if (symbol.getBinding() != llvm::ELF::STB_LOCAL) {
            (is_undefined ? member.undefined : member.defined).push_back(name);
        } else if (const auto section = take(symbol.getSection(), member.name);
                   section != member.object->section_end() &&
                   llvm::object::ELFSectionRef(*section).getType() == llvm::ELF::SHT_GROUP) {
            member.groups.push_back(name);
        }
    }
}

void add_name(objcopy::NameMatcher& names, StringRef name) {
    llvm::cantFail(names.addMatcher(objcopy::NameOrPattern::create(name, objcopy::MatchStyle::Literal, {})));
}

// Rewrites members so that nothing outside the library can name what is in them.
class Privatizer {
public:
    explicit Privatizer(const Options& options)
        : exports_(options.exports),
          suffix_(llvm::formatv("_{0:x-8}", uint32_t(llvm::xxh3_64bits(llvm::join(options.exports, " "))))) {
        common_.StripDebug = !options.keep_debug_sections;
        common_.StripUnneeded = !options.keep_symbols;
        add_name(common_.ToRemove, ".llvm_addrsig"); // it lists symbols by number
        elf_.SymbolsToSetVisibility.emplace_back(objcopy::NameMatcher(), llvm::ELF::STV_HIDDEN);
        rename_section(".init_array", kEarlyConstructors);
        for (const StringRef section : kRuntimeSections) {
            rename_section(section, saver_.save(section + suffix_));
            for (const StringRef edge : {"__start_", "__stop_"}) hide(saver_.save(edge + section), "");
        }
    }

    void learn(const Member& member) {
        for (const StringRef name : llvm::concat<const StringRef>(member.defined, member.groups))
            if (!llvm::is_contained(exports_, name)) hide(name, "."); // a C++ name with a dot can still be demangled
        // The runtime's assembly code declares names that nothing defines or uses.
        for (const StringRef name : member.undefined) add_name(common_.UnneededSymbolsToRemove, name);
    }

    // Once all have been learnt.
    [[nodiscard]] llvm::NewArchiveMember rewrite(const Member& member) const {
        llvm::SmallVector<char, 0> bytes;
        llvm::raw_svector_ostream out(bytes);
        check(objcopy::elf::executeObjcopyOnBinary(common_, elf_, *member.object, out), member.name);
        llvm::NewArchiveMember rewritten;
        rewritten.Buf = std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(bytes), false);
        rewritten.MemberName = member.name;
        return rewritten;
    }

private:
    void rename_section(StringRef from, StringRef to) { common_.SectionsToRename[from] = {from, to, std::nullopt}; }

    void hide(StringRef name, StringRef separator) {
        common_.SymbolsToRename[name] = saver_.save(name + separator + suffix_);
        add_name(elf_.SymbolsToSetVisibility.front().first, name);
    }

    const std::vector<std::string>& exports_;
    const std::string suffix_; // libraries that can share a program have different exports
    llvm::BumpPtrAllocator allocator_;
    llvm::StringSaver saver_{allocator_};
    objcopy::CommonConfig common_;
    objcopy::ELFConfig elf_;
};

} // namespace

struct ElfMembers::State {
    std::deque<Contents> files; // the members point into these
    std::deque<Member> members;

    void add(std::span<const fs::path> paths, bool is_runtime) {
        for (const fs::path& path : paths) {
            for (const llvm::NewArchiveMember& member : files.emplace_back(path).members) {
                auto object = take(llvm::object::ObjectFile::createELFObjectFile(*member.Buf), path);
                read_symbols(members.emplace_back(
                    Member{llvm::cast<ELFObjectFileBase>(std::move(object)), member.MemberName.str(), is_runtime}));
            }
        }
    }

    // From the first `roots` members on.
    void keep_needed(size_t roots) {
        llvm::StringMap<Member*> definers;
        for (Member& member : members)
            for (const StringRef name : member.defined) definers.try_emplace(name, &member);
        std::vector<Member*> open;
        for (size_t index = 0; index < roots; ++index) open.push_back(&members[index]);
        while (!open.empty()) {
            Member* member = open.back();
            open.pop_back();
            if (!member || std::exchange(member->is_needed, true)) continue;
            for (const StringRef name : member->undefined) open.push_back(definers.lookup(name));
        }
        std::erase_if(members, [](const Member& member) { return !member.is_needed; });
    }
};

ElfMembers::ElfMembers(std::span<const fs::path> objects, std::span<const fs::path> user_archives,
                       std::span<const fs::path> runtime_archives)
    : state_(std::make_unique<State>()) {
    state_->add(objects, false);
    state_->add(user_archives, false);
    state_->add(runtime_archives, true);
    state_->keep_needed(objects.size());
}

ElfMembers::~ElfMembers() = default;

void ElfMembers::check_exports(std::span<const std::string> exports) const {
    llvm::StringSet<> taken;
    for (const Member& member : state_->members)
        if (member.is_runtime)
            for (const StringRef name : llvm::concat<const StringRef>(member.defined, member.undefined))
                taken.insert(name);
    for (const std::string& name : exports)
        if (taken.contains(name)) throw export_clash(name);
}

void ElfMembers::write_static_library(const fs::path& output, const Options& options) const {
    Privatizer privatizer(options);
    for (const Member& member : state_->members) privatizer.learn(member);
    std::vector<llvm::NewArchiveMember> members;
    for (const Member& member : state_->members) members.push_back(privatizer.rewrite(member));
    write_archive(output, members);
}

} // namespace aotc::link
