// Each fixup reaches MC with its ELF relocation type already chosen.
#include "backend/object/elf_writer.h"

#include "backend/object/mc_writer.h"
#include "frontend/errors.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCELFStreamer.h>
#include <llvm/MC/MCSectionELF.h>
#include <llvm/MC/MCSymbolELF.h>
#include <llvm/Support/Casting.h>

namespace aotc {

namespace {

using namespace llvm::ELF;

struct SectionFormat {
    const char* name;
    unsigned type;
    unsigned flags;
};

// In the order of Section. The bootstrapper finds the first three by their `__start_` symbols alone, which does not
// keep a section from the linker's garbage collection.
constexpr SectionFormat kSectionFormats[kSectionCount] = {
    {"__managedcode", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR | SHF_GNU_RETAIN},
    {"__unbox", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR | SHF_GNU_RETAIN},
    {"__modules", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_GNU_RETAIN},
    {".dotnet_eh_table", SHT_PROGBITS, SHF_ALLOC},
    {".rodata", SHT_PROGBITS, SHF_ALLOC},
    {".data.rel.ro", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    {".data.frozen", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    {".debug_info", SHT_PROGBITS, 0},
    {".debug_abbrev", SHT_PROGBITS, 0},
    {".debug_line", SHT_PROGBITS, 0},
    {".debug_rnglists", SHT_PROGBITS, 0},
    {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    {".tbss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
};
constexpr SectionFormat kNoExecutableStack = {".note.GNU-stack", SHT_PROGBITS, 0};

class ElfWriter final : public McWriter {
public:
    ElfWriter(const ElfMachine& machine, ObjectFile& object) : McWriter(machine.triple, object), machine_(machine) {}

private:
    llvm::MCObjectStreamer& make_streamer(StreamerParts parts) override {
        return elf_.emplace(*context_, std::move(parts.backend), std::move(parts.writer), std::move(parts.emitter));
    }

    llvm::MCSection* section_of(const SectionFormat& format) {
        return context_->getELFSection(format.name, format.type, format.flags);
    }

    llvm::MCSection* section_for(Section section) override { return section_of(kSectionFormats[size_t(section)]); }

    void describe(llvm::MCSymbol& symbol, const ObjectFile::Name& name) override {
        auto& entry = llvm::cast<llvm::MCSymbolELF>(symbol);
        // A thread variable has got STT_TLS from its section.
        if (entry.getType() == STT_NOTYPE) entry.setType(is_code(name.place.section) ? STT_FUNC : STT_OBJECT);
        entry.setSize(llvm::MCConstantExpr::create(name.size, *context_));
        if (name.is_global) elf_->emitSymbolAttribute(&symbol, llvm::MCSA_Global);
    }

    llvm::MCFixup translate(const Fixup& fixup, llvm::MCSymbol& base, int64_t offset) override {
        if (is_thread_local(fixup.kind)) llvm::cast<llvm::MCSymbolELF>(base).setType(STT_TLS);
        const auto type = std::ranges::find(machine_.relocations, fixup.kind, &ElfMachine::RelocationType::kind);
        require(type != machine_.relocations.end(), "a kind of relocation that the machine lacks");
        return llvm::MCFixup::create(fixup.offset, sum(base, offset),
                                     llvm::MCFixupKind(llvm::FirstLiteralRelocationKind + type->number));
    }

    void write_own_sections() override {
        write_section(section_of({".eh_frame", machine_.eh_frame_type, SHF_ALLOC}), 8,
                      encode_eh_frame(machine_.frames, object_));
        write_section(section_of(kNoExecutableStack), 1, {});
    }

    const ElfMachine& machine_;
    std::optional<llvm::MCELFStreamer> elf_;
};

} // namespace

void write_elf(const ElfMachine& machine, ObjectFile& object, const std::string& path) {
    ElfWriter(machine, object).write(path);
}

} // namespace aotc
