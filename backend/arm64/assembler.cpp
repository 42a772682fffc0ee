#include "backend/arm64/assembler.h"

#include "backend/arm64/immediates.h"
#include "backend/arm64/opcodes.h"
#include "frontend/runtime/symbol.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {

using enum Mnemonic;

void Assembler::emit(Mnemonic mnemonic, Transfer transfer, llvm::ArrayRef<Reg> registers, int64_t immediate) {
    encode(mnemonic, transfer, registers, immediate, code_.bytes);
    ++count;
    end_pair();
}

void Assembler::emit(Named named, llvm::ArrayRef<Reg> registers, int64_t immediate) {
    encode(named, registers, immediate, code_.bytes);
    ++count;
    end_pair();
}

void Assembler::relocate(RelocationKind kind, const Symbol* symbol, int64_t addend) {
    code_.relocate(code_.here(), kind, symbol, addend);
}

void Assembler::branch(uint32_t form, mir::Label to) {
    code_.branch(form, to);
    ++count;
    end_pair();
}

void Assembler::bind(mir::Label label) {
    code_.bind(label);
    end_pair();
}

// Starts from all zeros or all ones, whichever leaves fewer 16-bit parts to set.
void Assembler::make_integer(Reg into, uint64_t bits) {
    const uint32_t size = llvm::isUInt<32>(bits) ? 4 : 8;
    const auto places_unlike = [&](uint16_t background) {
        llvm::SmallVector<uint8_t, 4> places;
        for (uint8_t place = 0; place < size * 8; place += 16)
            if (uint16_t(bits >> place) != background) places.push_back(place);
        if (places.empty()) places.push_back(0);
        return places;
    };
    const bool inverts = places_unlike(UINT16_MAX).size() < places_unlike(0).size();
    const auto places = places_unlike(inverts ? UINT16_MAX : 0);
    if (const auto pattern = logical_immediate(bits, size); pattern && places.size() > 1)
        return emit(MovPattern, size, into, *pattern);
    emit(inverts ? Movn : Movz, size, into, fields(uint16_t((inverts ? ~bits : bits) >> places[0]), places[0]));
    for (const uint8_t place : llvm::drop_begin(places)) emit(Movk, size, into, fields(uint16_t(bits >> place), place));
}

bool Assembler::make_pattern(Reg into, uint64_t bits) {
    const std::optional<VectorImmediate> made = vector_immediate(bits);
    if (made) emit(find_named(made->instruction), into, made->immediate);
    return made.has_value();
}

void Assembler::make_address(Reg into, const Symbol* symbol, int64_t offset) {
    const bool is_external = symbol->kind == SymbolKind::External;
    const int64_t addend = !is_external && llvm::isInt<28>(offset) ? offset : 0;
    relocate(is_external ? RelocationKind::GotPage21 : RelocationKind::Page21, symbol, addend);
    emit(Adrp, 8, into);
    relocate(is_external ? RelocationKind::GotPageOffset12 : RelocationKind::PageOffset12, symbol, addend);
    emit(is_external ? Load : AddImmediate, 8, {into, into});
    add(into, into, offset - addend);
}

// `into` changes in one step, as the stack pointer must.
void Assembler::add(Reg into, Reg from, int64_t amount) {
    if (into == from && amount == 0) return;
    if (const auto forward = arithmetic_immediate(amount)) return emit(AddImmediate, 8, {into, from}, *forward);
    if (const auto back = arithmetic_immediate(-uint64_t(amount))) return emit(SubImmediate, 8, {into, from}, *back);
    make_integer(x17, amount);
    emit(AddToStackPointer, 8, {into, from, x17}, extended_by(Extension::None, 0));
}

void Assembler::access(Single single) {
    auto& [stores, transfer, reg, memory] = single;
    const uint32_t size = bytes_of(transfer);
    if (memory.symbol) {
        relocate(RelocationKind::Page21, memory.symbol, memory.offset);
        emit(Adrp, 8, Reg(x16));
        relocate(RelocationKind(uint8_t(RelocationKind::PageOffset12) + std::countr_zero(size)), memory.symbol,
                 memory.offset);
        return emit(Load + stores, transfer, {reg, x16}, 0);
    }
    if (memory.index == kNoReg && !is_offset(memory.offset, size)) {
        const int64_t within_page = memory.offset % kPageSize;
        if (arithmetic_immediate(memory.offset - within_page) && is_offset(within_page, size)) {
            add(x16, memory.base, memory.offset - within_page);
            memory = {x16, within_page};
        } else {
            make_integer(x16, memory.offset);
            memory = {.base = memory.base, .index = x16};
        }
    }
    if (memory.index == kNoReg) return access_near(single);
    emit((memory.extension == Extension::None ? LoadIndexed : LoadIndexed32) + stores, transfer,
         {reg, memory.base, memory.index}, fields(memory.extension == Extension::Sxtw, memory.is_scaled));
}

void Assembler::access_near(const Single& single) {
    if (join_pair(single)) return;
    const auto& [stores, transfer, reg, memory] = single;
    const uint32_t size = bytes_of(transfer);
    if (is_scaled_offset(memory.offset, size))
        emit(Load + stores, transfer, {reg, memory.base}, memory.offset / size);
    else
        emit(LoadUnscaled + stores, transfer, {reg, memory.base}, memory.offset);
    if (size >= 4 && (stores || reg != memory.base)) last_ = single;
}

// The pair takes the first one's place, where all that the second needs is live too.
bool Assembler::join_pair(const Single& second) {
    if (!last_) return false;
    const auto [low, high] =
        std::minmax(*last_, second, [](const Single& a, const Single& b) { return a.memory.offset < b.memory.offset; });
    const int64_t size = bytes_of(second.transfer);
    const bool joins = low.stores == high.stores && low.transfer == high.transfer &&
                       low.memory.base == high.memory.base && high.memory.offset - low.memory.offset == size &&
                       (low.stores || low.reg != high.reg) && low.memory.offset % size == 0 &&
                       llvm::isInt<7>(low.memory.offset / size);
    if (!joins) return false;
    code_.bytes.pop_back_n(sizeof(uint32_t));
    --count;
    emit(LoadPair + low.stores, low.transfer, {low.reg, high.reg, low.memory.base}, low.memory.offset / size);
    return true;
}

} // namespace aotc::arm64
