// MC lays out the file and writes its symbol, string and relocation tables. This is a serial stage, so MC is given
// nothing to work out: each section is one fragment of finished bytes, and each remaining fixup already has its ELF
// relocation type and is an offset from the start of a section or from an external symbol.
#include "backend/object/elf_writer.h"

#include "backend/mc_target.h"
#include "frontend/errors.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCELFStreamer.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCSectionELF.h>
#include <llvm/MC/MCSymbolELF.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Casting.h>
#include <llvm/Support/raw_ostream.h>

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
    {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    {".tbss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
};
constexpr SectionFormat kNoExecutableStack = {".note.GNU-stack", SHT_PROGBITS, 0};

class ElfWriter {
public:
    ElfWriter(const ElfMachine& machine, const ObjectFile& object, llvm::raw_pwrite_stream& out)
        : machine_(machine), object_(object) {
        context_->setObjectFileInfo(file_info_.get());
        std::unique_ptr<llvm::MCAsmBackend> backend(
            mc_.target->createMCAsmBackend(*mc_.subtarget, *mc_.registers, llvm::MCTargetOptions()));
        std::unique_ptr<llvm::MCObjectWriter> writer = backend->createObjectWriter(out);
        std::unique_ptr<llvm::MCCodeEmitter> emitter(mc_.target->createMCCodeEmitter(*mc_.instructions, *context_));
        streamer_ =
            std::make_unique<llvm::MCELFStreamer>(*context_, std::move(backend), std::move(writer), std::move(emitter));
    }

    void write(const Chunk& eh_frame) {
        for (unsigned index = 0; index < kSectionCount; ++index) starts_[index] = context_->createNamedTempSymbol();
        for (unsigned index = 0; index < kSectionCount; ++index) write_section(Section(index));
        open_section({".eh_frame", machine_.eh_frame_type, SHF_ALLOC}, 8);
        write_contents(eh_frame);
        open_section(kNoExecutableStack, 1);
        streamer_->finish();
        require(!context_->hadError(), "MC rejected the object");
    }

private:
    void open_section(const SectionFormat& format, uint32_t alignment) {
        llvm::MCSectionELF* section = context_->getELFSection(format.name, format.type, format.flags);
        section->ensureMinAlignment(llvm::Align(alignment));
        streamer_->switchSection(section);
    }

    void write_section(Section section) {
        const ObjectFile::SectionData& data = object_.section(section);
        open_section(kSectionFormats[size_t(section)], data.alignment);
        streamer_->emitLabel(starts_[size_t(section)]);
        llvm::MCDataFragment& fragment = *streamer_->getOrCreateDataFragment();
        for (const ObjectFile::Name& name : object_.names())
            if (name.place.section == section) define(name, fragment);
        if (is_zeroed(section))
            streamer_->emitZeros(data.zeroed_size);
        else
            write_contents(data);
    }

    void define(const ObjectFile::Name& name, llvm::MCDataFragment& fragment) {
        auto* symbol = llvm::cast<llvm::MCSymbolELF>(context_->getOrCreateSymbol(name.text));
        symbol->setType(is_code(name.place.section) ? STT_FUNC : STT_OBJECT);
        symbol->setSize(llvm::MCConstantExpr::create(name.size, *context_));
        streamer_->emitLabelAtPos(symbol, {}, fragment, name.place.offset); // makes a thread variable STT_TLS
        if (name.is_global) streamer_->emitSymbolAttribute(symbol, llvm::MCSA_Global);
    }

    void write_contents(const Chunk& chunk) {
        llvm::MCDataFragment& fragment = *streamer_->getOrCreateDataFragment();
        fragment.getContents().assign(chunk.bytes.begin(), chunk.bytes.end());
        fragment.getFixups().reserve(chunk.fixups.size());
        for (const Fixup& fixup : chunk.fixups) fragment.getFixups().push_back(translate(fixup));
    }

    llvm::MCFixup translate(const Fixup& fixup) {
        const ObjectFile::Target& target = object_.target(fixup.target);
        bool is_external = target.state == ObjectFile::Target::State::External;
        llvm::MCSymbol* base =
            is_external ? external(target.external_name, fixup.kind) : starts_[size_t(target.place.section)];
        int64_t addend = int64_t(fixup.addend) + (is_external ? 0 : target.place.offset);
        const llvm::MCExpr* value = llvm::MCBinaryExpr::createAdd(
            llvm::MCSymbolRefExpr::create(base, *context_), llvm::MCConstantExpr::create(addend, *context_), *context_);
        const auto type = std::ranges::find(machine_.relocations, fixup.kind, &ElfMachine::RelocationType::kind);
        require(type != machine_.relocations.end(), "a kind of relocation that the machine lacks");
        auto kind = llvm::MCFixupKind(llvm::FirstLiteralRelocationKind + type->number);
        return llvm::MCFixup::create(fixup.offset, value, kind);
    }

    llvm::MCSymbol* external(llvm::StringRef name, RelocationKind use) {
        auto* symbol = llvm::cast<llvm::MCSymbolELF>(context_->getOrCreateSymbol(name));
        streamer_->visitUsedSymbol(*symbol);
        if (is_thread_local(use)) symbol->setType(STT_TLS);
        return symbol;
    }

    const ElfMachine& machine_;
    const ObjectFile& object_;
    const McTarget mc_{machine_.triple};
    std::unique_ptr<llvm::MCContext> context_ = mc_.make_context();
    std::unique_ptr<llvm::MCObjectFileInfo> file_info_{mc_.target->createMCObjectFileInfo(*context_, /*PIC=*/true)};
    std::unique_ptr<llvm::MCELFStreamer> streamer_;
    std::array<llvm::MCSymbol*, kSectionCount> starts_{};
};

} // namespace

void write_elf(const ElfMachine& machine, ObjectFile& object, const std::string& path) {
    object.resolve_local_fixups();
    Chunk eh_frame = encode_eh_frame(machine.frames, object);

    std::error_code error;
    llvm::raw_fd_ostream out(path, error);
    if (!error) {
        ElfWriter(machine, object, out).write(eh_frame);
        out.close();
        error = out.error();
        out.clear_error();
    }
    if (error) throw InputError("cannot write " + path + ": " + error.message());
}

} // namespace aotc
