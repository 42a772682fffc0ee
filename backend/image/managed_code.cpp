#include "backend/image/managed_code.h"

#include "backend/image/method_order.h"
#include "backend/image/native_format.h"
#include "backend/platform.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace aotc {

namespace {

using native_format::put_unsigned;

constexpr uint32_t kCodeAlignment = 4; // bit 1 of a code address marks a fat function pointer
constexpr uint8_t kHasClauses = 0x04;
constexpr uint8_t kCalledFromNative = 0x08;

Label add_clauses(ImageBuilder& image, const CodeInfoFormat& format, std::span<const EhClause> clauses) {
    Chunk table;
    put_unsigned(table, clauses.size());
    for (const EhClause& clause : clauses) {
        put_unsigned(table, clause.try_start);
        put_unsigned(table, (clause.try_end - clause.try_start) << 2 | uint32_t(clause.kind));
        put_unsigned(table, clause.handler);
        if (clause.kind == EhClause::Kind::Catch) table.reference(format.reference, image.method_table(clause.caught));
        if (clause.kind == EhClause::Kind::Filter) put_unsigned(table, clause.filter);
    }
    return image.object.add_labelled(Section::CodeInfo, 1, table);
}

void add_frames(ImageBuilder& image, const MachineCode& code, Spot start) {
    const CodeInfoFormat& format = platform_of(image.runtime.target).code_info;
    ObjectFile& object = image.object;
    Spot body_info{};
    for (const CodePart& part : code.parts) {
        const bool is_body = part.kind == CodePart::Kind::Body;
        Chunk info = format.unwind_info ? format.unwind_info(part) : Chunk();
        if (is_body) {
            info.u8((code.clauses.empty() ? 0 : kHasClauses) | (code.called_from_native ? kCalledFromNative : 0));
            if (!code.clauses.empty()) info.reference(format.reference, add_clauses(image, format, code.clauses));
            info.append(code.gc_info);
        } else {
            info.u8(uint8_t(part.kind));
            if (!format.unwind_info) {
                info.relative(object.label_at(body_info));
                info.u32(part.start);
            }
        }
        const Spot place = object.add(Section::CodeInfo, format.alignment, info);
        if (is_body) body_info = place;
        object.add_frame(start, part, place);
    }
}

void place_method(ImageBuilder& image, const MachineCode& code) {
    require(!code.parts.empty() && code.parts.front().start == 0, "a method does not start with its body");
    Chunk chunk{.bytes = code.bytes};
    chunk.fixups.reserve(code.relocations.size());
    for (const Relocation& relocation : code.relocations) {
        require(llvm::isInt<32>(relocation.addend), "a relocation reaches beyond the image");
        chunk.fixups.push_back(
            {relocation.offset, image.address(relocation.target), int32_t(relocation.addend), relocation.kind});
    }
    Spot start = image.object.add(Section::ManagedCode, std::max(code.alignment, kCodeAlignment), chunk);
    image.define(image.runtime.symbols.get(SymbolKind::Method, code.method), start, chunk.size());
    add_frames(image, code, start);
}

} // namespace

void keep_method(ImageBuilder& image, const MethodDesc* method) {
    const MachineCode& code = image.code_of(method);
    image.methods.push_back({&code, image.address(SymbolKind::Method, method)});
    for (const Relocation& relocation : code.relocations) image.address(relocation.target);
    for (const EhClause& clause : code.clauses) image.method_table(clause.caught);
}

void place_methods(ImageBuilder& image) {
    std::ranges::sort(image.methods, {}, &ImageBuilder::KeptMethod::start);
    std::vector<const MachineCode*> codes;
    for (const ImageBuilder::KeptMethod& kept : image.methods) codes.push_back(kept.code);
    const std::vector<const MachineCode*> order = order_methods(codes);
    std::ranges::transform(order, image.methods.begin(), [&](const MachineCode* code) {
        return ImageBuilder::KeptMethod{code, image.address(SymbolKind::Method, code->method)};
    });
    for (const MachineCode* code : order) place_method(image, *code);
}

void define_unboxing_stub(ImageBuilder& image, const Symbol* stub) {
    const Chunk chunk =
        platform_of(image.runtime.target).unboxing_stub(image.address(SymbolKind::Method, stub->method));
    image.define(stub, Section::UnboxingStubs, kCodeAlignment, chunk);
}

} // namespace aotc
