#include "backend/object/mc_writer.h"

#include "frontend/errors.h"

#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc {

McWriter::McWriter(llvm::StringRef triple, ObjectFile& object)
    : object_(object), mc_(triple), context_(mc_.make_context()),
      file_info_(mc_.target->createMCObjectFileInfo(*context_, /*PIC=*/true)) {
    context_->setObjectFileInfo(file_info_.get());
}

void McWriter::write(const std::string& path) {
    object_.resolve_local_fixups();
    std::error_code error;
    llvm::raw_fd_ostream out(path, error);
    if (!error) {
        write_to(out);
        out.close();
        error = out.error();
        out.clear_error();
    }
    if (error) throw InputError("cannot write " + path + ": " + error.message());
}

void McWriter::write_to(llvm::raw_pwrite_stream& out) {
    StreamerParts parts;
    parts.backend.reset(mc_.target->createMCAsmBackend(*mc_.subtarget, *mc_.registers, llvm::MCTargetOptions()));
    parts.writer = parts.backend->createObjectWriter(out);
    parts.emitter.reset(mc_.target->createMCCodeEmitter(*mc_.instructions, *context_));
    streamer_ = &make_streamer(std::move(parts));

    for (llvm::MCSymbol*& start : starts_) start = context_->createNamedTempSymbol();
    for (unsigned index = 0; index < kSectionCount; ++index) write_shared_section(Section(index));
    write_own_sections();
    streamer_->finish();
    require(!context_->hadError(), "MC rejected the object");
}

void McWriter::write_shared_section(Section section) {
    const ObjectFile::SectionData& data = object_.section(section);
    if (is_debug(section) && data.size() == 0) return;
    write_section(section_for(section), data.alignment, data);
    llvm::MCDataFragment& fragment = *streamer_->getOrCreateDataFragment();
    streamer_->emitLabelAtPos(starts_[size_t(section)], {}, fragment, 0);
    for (const ObjectFile::Name& name : object_.names()) {
        if (name.place.section != section) continue;
        llvm::MCSymbol* symbol = context_->getOrCreateSymbol(name.text);
        streamer_->emitLabelAtPos(symbol, {}, fragment, name.place.offset);
        describe(*symbol, name);
    }
    if (is_zeroed(section)) streamer_->emitZeros(data.zeroed_size);
}

void McWriter::write_section(llvm::MCSection* section, uint32_t alignment, const Chunk& contents) {
    section->ensureMinAlignment(llvm::Align(alignment));
    streamer_->switchSection(section);
    llvm::MCDataFragment& fragment = *streamer_->getOrCreateDataFragment();
    fragment.getContents().assign(contents.bytes.begin(), contents.bytes.end());
    fragment.getFixups().reserve(contents.fixups.size());
    for (const Fixup& fixup : contents.fixups) {
        const ObjectFile::Target& target = object_.target(fixup.target);
        const bool is_external = target.state == ObjectFile::Target::State::External;
        llvm::MCSymbol& base =
            is_external ? *context_->getOrCreateSymbol(target.external_name) : *starts_[size_t(target.place.section)];
        if (is_external) streamer_->visitUsedSymbol(base);
        fragment.getFixups().push_back(
            translate(fixup, base, int64_t(fixup.addend) + (is_external ? 0 : target.place.offset)));
    }
}

const llvm::MCExpr* McWriter::sum(const llvm::MCSymbol& base, int64_t offset,
                                  llvm::MCSymbolRefExpr::VariantKind variant) {
    return llvm::MCBinaryExpr::createAdd(llvm::MCSymbolRefExpr::create(&base, variant, *context_),
                                         llvm::MCConstantExpr::create(offset, *context_), *context_);
}

} // namespace aotc
