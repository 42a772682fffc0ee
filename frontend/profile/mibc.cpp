// Reads .mibc files: assemblies whose global methods hold data as IL that never runs. Their tokens refer to assemblies
// that this build may lack, so they are spelled out as names (names.h) straight from the tables, and nothing is loaded.
#include "frontend/errors.h"
#include "frontend/il/body.h"
#include "frontend/il/opcodes.h"
#include "frontend/metadata/module.h"
#include "frontend/profile/jit_records.h"
#include "frontend/profile/mibc_names.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/MemoryBuffer.h>
#include <minizip/unzip.h>

namespace aotc::profile {
namespace {

using il::Opcode;
using metadata::BlobReader;
using metadata::Token;

constexpr int64_t kAllFields = 15; // the mask that starts a record

// For each method of a group: `ldtoken`, any sections, `pop`.
class GroupReader {
public:
    GroupReader(const metadata::Module& module, MibcNames& names, uint32_t rva)
        : module_(module), names_(names), code_(module.reader(il::code_at(module, rva), "a group of methods")) {}

    void read(Profile& profile) {
        while (!code_.at_end() && !take(Opcode::Ret)) {
            const Token token = operand(Opcode::Ldtoken);
            std::vector<JitRecord> records;
            while (!take(Opcode::Pop)) {
                if (!take_text(u"InstrumentationDataStart")) {
                    skip_instruction();
                    continue;
                }
                while (!take_text(u"InstrumentationDataEnd")) records.push_back(record());
            }
            if (records.empty()) continue; // it ran, but that is all that is known
            MethodCounts method = names_.identify(token);
            take_jit_records(method, records);
            if (!method.edges.empty()) profile.methods.push_back(std::move(method));
        }
    }

private:
    [[noreturn]] void damaged() const { code_.fail("is damaged"); }

    bool is_next(Opcode opcode) const { return Opcode(code_.peek()) == opcode; }

    bool take(Opcode opcode) {
        if (!is_next(opcode)) return false;
        code_.skip(1);
        return true;
    }

    Token operand(Opcode opcode) {
        if (!take(opcode)) damaged();
        return Token(code_.u32());
    }

    bool take_text(std::u16string_view text) {
        BlobReader after = code_;
        if (Opcode(after.u8()) != Opcode::Ldstr || module_.user_string(Token(after.u32())) != text) return false;
        code_ = after;
        return true;
    }

    void skip_instruction() { code_.skip(il::operand_size(il::info(Opcode(code_.u8())).operand)); }

    int64_t number() {
        if (take(Opcode::LdcI4S)) return code_.read<int8_t>();
        if (take(Opcode::LdcI4)) return code_.read<int32_t>();
        if (take(Opcode::LdcI8)) return code_.read<int64_t>();
        const auto opcode = Opcode(code_.u8());
        if (opcode < Opcode::LdcI4M1 || opcode > Opcode::LdcI48) damaged();
        return int64_t(opcode) - int64_t(Opcode::LdcI40);
    }

    JitRecord record() {
        if (number() != kAllFields) damaged();
        JitRecord record;
        record.offset = uint32_t(number());
        record.kind = uint32_t(number());
        const int64_t count = number();
        record.other = uint32_t(number());
        for (int64_t index = 0; index < count && record.values() != JitRecord::Values::None; ++index) add_value(record);
        return record;
    }

    void add_value(JitRecord& record) {
        using enum JitRecord::Values;
        if (record.values() == FourBytes)
            record.numbers.push_back(uint32_t(number()));
        else if (record.values() == EightBytes)
            record.numbers.push_back(number());
        else if (!is_next(Opcode::Ldtoken))
            record.names.resize(record.names.size() + (number() != 0)); // 0 is an empty slot, and others are unknown
        else if (const Token token = operand(Opcode::Ldtoken); record.values() == Types)
            record.names.push_back(names_.type(token));
        else
            record.names.push_back(names_.target(token));
    }

    const metadata::Module& module_;
    MibcNames& names_;
    BlobReader code_;
};

} // namespace

Profile parse_mibc(llvm::MemoryBufferRef file) {
    const metadata::Module module(llvm::MemoryBuffer::getMemBuffer(file, /*RequiresNullTerminator=*/false));
    MibcNames names(module);
    Profile profile;
    bool has_dictionary = false;
    for (const uint32_t row : module.rows(metadata::Table::MethodDef)) {
        const metadata::MethodDefRow method = module.method_def(row);
        has_dictionary |= method.name == "AssemblyDictionary";
        if (method.name.starts_with("Assemblies_")) GroupReader(module, names, method.rva).read(profile);
    }
    if (!has_dictionary) module.fail("an assembly, not a profile");
    return profile;
}

Profile read_zipped_mibc(const std::string& path) {
    constexpr uint64_t kLargestAssembly = 256U << 20; // the class library's own profile has 18 MB
    const unzFile archive = unzOpen64(path.c_str());
    const auto closer = llvm::make_scope_exit([&] { unzClose(archive); });
    unz_file_info64 entry{};
    const bool is_open = unzGetCurrentFileInfo64(archive, &entry, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK &&
                         unzOpenCurrentFile(archive) == UNZ_OK;
    if (entry.uncompressed_size > kLargestAssembly) throw InputError(path + ": the zipped profile is too large");
    std::string assembly(is_open ? entry.uncompressed_size : 0, '\0');
    if (!is_open || unzReadCurrentFile(archive, assembly.data(), unsigned(assembly.size())) != int(assembly.size()) ||
        unzCloseCurrentFile(archive) != UNZ_OK)
        throw InputError(path + ": the zipped profile is damaged");
    return parse_mibc({assembly, path});
}

} // namespace aotc::profile
