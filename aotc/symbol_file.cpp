#include "aotc/symbol_file.h"

#include "link/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc {
namespace {

namespace fs = std::filesystem;

// Returns the checksum of the copy.
uint32_t copy(llvm::object::ObjectFile& from, const llvm::objcopy::CommonConfig& changes, const fs::path& to) {
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    llvm::Error error = llvm::objcopy::elf::executeObjcopyOnBinary(
        changes, {}, llvm::cast<llvm::object::ELFObjectFileBase>(from), stream);
    if (error) throw std::system_error(make_error_code(std::errc::io_error), llvm::toString(std::move(error)));
    link::write_file(to, bytes);
    return llvm::crc32(llvm::arrayRefFromStringRef(bytes));
}

} // namespace

fs::path split_symbols(const fs::path& linked, const fs::path& name) {
    fs::path symbols = fs::path(linked) += ".symbols";
    const fs::perms permissions = fs::status(linked).permissions();
    auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile(linked.string()));

    llvm::objcopy::CommonConfig keep, strip;
    keep.OnlyKeepDebug = true;
    strip.StripAll = true;
    strip.AddGnuDebugLink = name.native();
    strip.GnuDebugLinkCRC32 = copy(*file.getBinary(), keep, symbols);
    copy(*file.getBinary(), strip, linked);
    fs::permissions(linked, permissions);
    return symbols;
}

} // namespace aotc
