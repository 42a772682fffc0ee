#include "backend/object/coff_writer.h"

#include "backend/object/mc_writer.h"
#include "frontend/errors.h"

#include <llvm/BinaryFormat/COFF.h>
#include <llvm/MC/MCSectionCOFF.h>
#include <llvm/MC/MCSymbolCOFF.h>
#include <llvm/MC/MCWinCOFFStreamer.h>
#include <llvm/Support/Casting.h>

namespace aotc {
namespace {

using namespace llvm::COFF;

constexpr unsigned kCode = IMAGE_SCN_CNT_CODE | IMAGE_SCN_MEM_EXECUTE | IMAGE_SCN_MEM_READ;
constexpr unsigned kReadOnly = IMAGE_SCN_CNT_INITIALIZED_DATA | IMAGE_SCN_MEM_READ;
constexpr unsigned kWritable = kReadOnly | IMAGE_SCN_MEM_WRITE;
constexpr unsigned kDebug = kReadOnly | IMAGE_SCN_MEM_DISCARDABLE;

struct SectionFormat {
    const char* name;
    unsigned flags;
};

// In the order of Section. The linker sorts sections by what follows the $, which puts each of the first three between
// two marks of the bootstrapper.
constexpr SectionFormat kSectionFormats[] = {
    {".managedcode$I", kCode},
    {".unbox$M", kCode},
    {".modules$I", kReadOnly},
    {".xdata", kReadOnly},
    {".rdata", kReadOnly},
    {".rdata$R", kReadOnly},
    {".data", kWritable},
    {".data$F", kWritable},
    {".debug_info", kDebug},
    {".debug_abbrev", kDebug},
    {".debug_line", kDebug},
    {".debug_rnglists", kDebug},
    {".bss", IMAGE_SCN_CNT_UNINITIALIZED_DATA | IMAGE_SCN_MEM_READ | IMAGE_SCN_MEM_WRITE},
    {".tls$", kWritable},
};
static_assert(std::size(kSectionFormats) == kSectionCount);

// Nothing else would take a library's bootstrapper out of an archive: the runtime does not call it.
constexpr std::string_view kLinkerDirectives = " /include:__modules_a";

class CoffWriter final : public McWriter {
public:
    explicit CoffWriter(ObjectFile& object) : McWriter("x86_64-pc-windows-msvc", object) {}

private:
    llvm::MCObjectStreamer& make_streamer(StreamerParts parts) override {
        return coff_.emplace(*context_, std::move(parts.backend), std::move(parts.emitter), std::move(parts.writer));
    }

    llvm::MCSection* section_for(Section section) override {
        const SectionFormat& format = kSectionFormats[size_t(section)];
        return context_->getCOFFSection(format.name, format.flags);
    }

    void describe(llvm::MCSymbol& symbol, const ObjectFile::Name& name) override {
        if (is_code(name.place.section))
            llvm::cast<llvm::MCSymbolCOFF>(symbol).setType(IMAGE_SYM_DTYPE_FUNCTION << SCT_COMPLEX_TYPE_SHIFT);
        if (name.is_global) coff_->emitSymbolAttribute(&symbol, llvm::MCSA_Global);
    }

    llvm::MCFixup translate(const Fixup& fixup, llvm::MCSymbol& base, int64_t offset) override {
        const auto make = [&](llvm::MCFixupKind kind, llvm::MCSymbolRefExpr::VariantKind variant = {}) {
            return llvm::MCFixup::create(fixup.offset, sum(base, offset, variant), kind);
        };
        switch (fixup.kind) {
        case RelocationKind::Absolute64: return make(llvm::FK_Data_8);
        case RelocationKind::Relative32:
        case RelocationKind::Call32: return make(llvm::FK_PCRel_4);
        case RelocationKind::SectionOffset32:
        case RelocationKind::ThreadOffset32: return make(llvm::FK_SecRel_4);
        case RelocationKind::ImageOffset32: return make(llvm::FK_Data_4, llvm::MCSymbolRefExpr::VK_COFF_IMGREL32);
        default: bug("a kind of relocation that COFF lacks");
        }
    }

    void write_own_sections() override {
        write_section(file_info_->getPDataSection(), sizeof(uint32_t), function_table());
        Chunk directives;
        directives.text(kLinkerDirectives);
        write_section(file_info_->getDrectveSection(), 1, directives);
    }

    // The runtime finds a funclet's method by stepping back through this table, in which the linker keeps them
    // together.
    Chunk function_table() {
        Chunk table;
        for (const ObjectFile::Frame& frame : object_.frames())
            for (const Spot place : {frame.method + frame.part->start, frame.method + frame.part->end, frame.info})
                table.reference(RelocationKind::ImageOffset32, object_.label_at(place));
        return table;
    }

    std::optional<llvm::MCWinCOFFStreamer> coff_;
};

} // namespace

void write_coff(ObjectFile& object, const std::string& path) { CoffWriter(object).write(path); }

} // namespace aotc
