#include "backend/mc_target.h"

#include "backend/codegen/machine_code.h"
#include "frontend/errors.h"
#include "frontend/runtime/symbol.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

namespace aotc {
namespace {

const llvm::Target* find_target(llvm::StringRef triple) {
    static std::once_flag registered;
    std::call_once(registered, [] {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86Disassembler();
        LLVMInitializeAArch64TargetInfo();
        LLVMInitializeAArch64TargetMC();
        LLVMInitializeAArch64Disassembler();
    });
    std::string error;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
    if (!target) bug(error);
    return target;
}

} // namespace

McTarget::McTarget(llvm::StringRef triple, llvm::StringRef cpu, llvm::StringRef features)
    : target(find_target(triple)), registers(target->createMCRegInfo(triple)),
      syntax(target->createMCAsmInfo(*registers, triple, llvm::MCTargetOptions())),
      instructions(target->createMCInstrInfo()), subtarget(target->createMCSubtargetInfo(triple, cpu, features)) {}

McTarget::~McTarget() = default;

std::unique_ptr<llvm::MCContext> McTarget::make_context() const {
    return std::make_unique<llvm::MCContext>(subtarget->getTargetTriple(), syntax.get(), registers.get(),
                                             subtarget.get());
}

llvm::DenseMap<llvm::StringRef, uint32_t> McTarget::opcodes_by_name() const {
    llvm::DenseMap<llvm::StringRef, uint32_t> opcodes(instructions->getNumOpcodes());
    for (uint32_t opcode = 0; opcode < instructions->getNumOpcodes(); ++opcode)
        if (!instructions->get(opcode).isPseudo()) opcodes[instructions->getName(opcode)] = opcode;
    return opcodes;
}

void McTarget::encode(const llvm::MCInst& inst, llvm::SmallVectorImpl<char>& bytes) const {
    thread_local struct {
        const McTarget* owner = nullptr;
        std::unique_ptr<llvm::MCContext> context;
        std::unique_ptr<llvm::MCCodeEmitter> emitter;
    } worker;
    if (std::exchange(worker.owner, this) != this) {
        worker.context = make_context();
        worker.emitter.reset(target->createMCCodeEmitter(*instructions, *worker.context));
    }
    llvm::SmallVector<llvm::MCFixup, 1> fixups;
    worker.emitter->encodeInstruction(inst, bytes, fixups, *subtarget);
    require(fixups.empty(), "MC left a fixup");
}

void McTarget::disassemble(const MachineCode& code, Listing listing, llvm::raw_ostream& out) const {
    const std::unique_ptr<llvm::MCContext> context = make_context();
    const std::unique_ptr<llvm::MCDisassembler> decoder(target->createMCDisassembler(*subtarget, *context));
    const std::unique_ptr<llvm::MCInstPrinter> printer(
        target->createMCInstPrinter(subtarget->getTargetTriple(), listing.syntax, *syntax, *instructions, *registers));
    printer->setPrintBranchImmAsAddress(true);

    llvm::ArrayRef<Relocation> relocations = code.relocations;
    for (const CodePart& part : code.parts) {
        if (part.kind != CodePart::Kind::Body)
            out << (part.kind == CodePart::Kind::Filter ? "filter:\n" : "handler:\n");
        uint64_t size = 0;
        for (uint32_t offset = part.start; offset < part.end; offset += size) {
            llvm::MCInst inst;
            require(decoder->getInstruction(inst, size, llvm::ArrayRef(code.bytes).drop_front(offset), offset,
                                            llvm::nulls()),
                    "the code does not disassemble");
            out << llvm::formatv("{0,6:x-}:", offset);
            printer->printInst(&inst, listing.branches_from_end ? offset + size : offset, "", *subtarget, out);
            for (; !relocations.empty() && relocations.front().offset < offset + size;
                 relocations = relocations.drop_front())
                out << "  ; " << relocations.front().target->name();
            out << '\n';
        }
    }
}

} // namespace aotc
