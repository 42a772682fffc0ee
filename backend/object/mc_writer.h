// What writing an ObjectFile through LLVM MC takes in any format. MC lays out the file and writes its symbol, string
// and relocation tables. This is a serial stage, so MC is given nothing to work out: each section is one fragment of
// finished bytes, and each remaining fixup is an offset from the start of a section or from an external symbol.
#pragma once

#include "backend/mc_target.h"
#include "backend/object/object_file.h"

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectStreamer.h>
#include <llvm/MC/MCObjectWriter.h>

namespace aotc {

class McWriter {
public:
    virtual ~McWriter() = default;

    // Throws InputError if the file cannot be written.
    void write(const std::string& path);

protected:
    struct StreamerParts {
        std::unique_ptr<llvm::MCAsmBackend> backend;
        std::unique_ptr<llvm::MCObjectWriter> writer;
        std::unique_ptr<llvm::MCCodeEmitter> emitter;
    };

    McWriter(llvm::StringRef triple, ObjectFile& object);

    virtual llvm::MCObjectStreamer& make_streamer(StreamerParts parts) = 0;
    virtual llvm::MCSection* section_for(Section section) = 0;
    // Gives a symbol, which has its place, the format's attributes.
    virtual void describe(llvm::MCSymbol& symbol, const ObjectFile::Name& name) = 0;
    // The fixup's target is `base` + `offset`.
    virtual llvm::MCFixup translate(const Fixup& fixup, llvm::MCSymbol& base, int64_t offset) = 0;
    // Those that only this format has, such as its unwind table.
    virtual void write_own_sections() = 0;

    void write_section(llvm::MCSection* section, uint32_t alignment, const Chunk& contents);
    const llvm::MCExpr* sum(const llvm::MCSymbol& base, int64_t offset,
                            llvm::MCSymbolRefExpr::VariantKind variant = llvm::MCSymbolRefExpr::VK_None);

    ObjectFile& object_;
    const McTarget mc_;
    const std::unique_ptr<llvm::MCContext> context_;
    const std::unique_ptr<llvm::MCObjectFileInfo> file_info_;

private:
    void write_to(llvm::raw_pwrite_stream& out);
    void write_shared_section(Section section);

    llvm::MCObjectStreamer* streamer_ = nullptr;
    std::array<llvm::MCSymbol*, kSectionCount> starts_{};
};

} // namespace aotc
