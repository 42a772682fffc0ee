#include "backend/x64/thread_storage.h"

#include "frontend/errors.h"
#include "frontend/runtime/runtime.h"

namespace aotc::x64 {

using enum Mnemonic;

namespace {

constexpr int32_t kThreadTable = 0x58; // in Windows' thread environment block

// Leaves the address of this module's block in rax.
void load_thread_block(Assembler& as, Runtime& runtime) {
    const Memory table{.displacement = kThreadTable, .in_thread = true};
    if (runtime.product == Product::Program) {
        as.emit(Mov, 8, {Reg(rax), table});
    } else {
        as.emit(Mov, 4, {Reg(rax), Memory{.symbol = runtime.symbols.external("_tls_index")}});
        as.emit(Shl, 4, {Reg(rax), Immediate{std::countr_zero(kPointerSize)}});
        as.emit(Add, 8, {Reg(rax), table});
    }
    as.emit(Mov, 8, {Reg(rax), Memory{rax}});
}

} // namespace

bool has_fixed_thread_offsets(const Abi& abi, const Function& function) {
    return !abi.has_thread_table && function.runtime->product == Product::Program;
}

Memory find_thread_variable(Assembler& as, const Function& function, const Symbol* variable) {
    if (has_fixed_thread_offsets(as.abi, function))
        return {.in_thread = true, .symbol = variable, .relocation = RelocationKind::ThreadOffset32};
    if (as.abi.has_thread_table) {
        load_thread_block(as, *function.runtime);
        return {.base = rax, .symbol = variable, .relocation = RelocationKind::ThreadOffset32};
    }
    // Linkers rewrite exactly these two instructions.
    as.emit(Lea, 8, {Reg(rax), Memory{.symbol = variable, .relocation = RelocationKind::Descriptor32}});
    as.code.relocate(as.code.here(), RelocationKind::DescriptorCall, variable, 0);
    as.emit(Call, 8, {Memory{rax}});
    return {.base = rax, .in_thread = true};
}

void load_thread_address(Assembler& as, const Function& function, Reg to, const Symbol* variable) {
    const Memory thread_pointer{.in_thread = true}; // the word that it points to holds it
    Memory place = find_thread_variable(as, function, variable);
    if (!place.in_thread) return as.emit(Lea, 8, {to, place});
    if (!place.symbol) {
        require(to == place.base, "a descriptor's result is wanted in another register");
        return as.emit(Add, 8, {to, thread_pointer});
    }
    place.in_thread = false;
    place.base = to;
    as.emit(Mov, 8, {to, thread_pointer});
    as.emit(Lea, 8, {to, place});
}

} // namespace aotc::x64
