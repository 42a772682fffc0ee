// LLVM does not install its opcode and register enums, so the tables here are built once from the names. The width of a
// register comes from the class that the instruction's descriptor gives to its operand.
#include "backend/arm64/opcodes.h"

#include "backend/mc_target.h"
#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>

namespace aotc::arm64 {
namespace {

struct Row {
    std::string_view pattern;
    std::string_view operands;
};

constexpr Row kRows[] = {
#define MNEMONIC(name, pattern, operands) {pattern, operands},
#include "backend/arm64/mnemonics.def"
};

constexpr std::string_view kTransferLetters[] = {"BB", "HH", "W", "X", "S", "D", "Q", "SBW", "SHW", "SW"};
constexpr size_t kTransfers = std::size(kTransferLetters);
constexpr size_t kZeroPlace = 32; // the zero register shares its encoding with the stack pointer

std::string expand(std::string_view pattern, Transfer transfer) {
    const bool is_wide = bytes_of(transfer) == 8;
    const std::string_view letters = kTransferLetters[size_t(transfer)];
    std::string name;
    for (const char letter : pattern) {
        switch (letter) {
        case '#': name += is_wide ? 'X' : 'W'; break;
        case '@': name += is_wide ? 'D' : 'S'; break;
        case '%': name += letters.front(); break;
        case '$': name += letters; break;
        default: name += letter;
        }
    }
    return name;
}

class Tables : public McTarget {
public:
    Tables() : McTarget("aarch64-unknown-linux-gnu", "", "+v8.2a,+aes,+sha2,+dotprod"), by_name(opcodes_by_name()) {
        for (const auto [mnemonic, row] : llvm::enumerate(kRows))
            for (size_t transfer = 0; transfer < kTransfers; ++transfer)
                opcodes[mnemonic][transfer] = by_name.lookup(expand(row.pattern, Transfer(transfer)));

        for (const llvm::MCRegisterClass& members : registers->regclasses()) {
            auto& numbers = classes.emplace_back();
            for (const llvm::MCPhysReg member : members) {
                const bool is_zero = llvm::StringRef(registers->getName(member)).ends_with("ZR");
                numbers[is_zero ? kZeroPlace : registers->getEncodingValue(member) % kZeroPlace] = member;
            }
        }
    }

    [[nodiscard]] llvm::MCOperand operand(Reg reg, int register_class) const {
        const uint16_t number = register_class < 0 ? 0 : classes[register_class][reg == zr ? kZeroPlace : reg % v0];
        require(number != 0, "an arm64 instruction cannot take its register");
        return llvm::MCOperand::createReg(number);
    }

    [[nodiscard]] llvm::StringRef class_name(int register_class) const {
        return registers->getRegClassName(&registers->getRegClass(register_class));
    }

    // The class of a list has a D or a Q for each of its registers.
    [[nodiscard]] uint8_t list_length(int register_class) const {
        const llvm::StringRef name = class_name(register_class);
        return name.find_first_not_of("DQ") == llvm::StringRef::npos ? name.size() : 1;
    }

    const llvm::DenseMap<llvm::StringRef, uint32_t> by_name;
    uint32_t opcodes[size_t(Mnemonic::Count)][kTransfers]{};
    std::vector<std::array<uint16_t, kZeroPlace + 1>> classes;
};

const Tables& tables() {
    static const Tables kTables;
    return kTables;
}

} // namespace

void encode(Mnemonic mnemonic, Transfer transfer, llvm::ArrayRef<Reg> registers, int64_t immediate,
            llvm::SmallVectorImpl<char>& bytes) {
    const Row& row = kRows[size_t(mnemonic)];
    const Tables& known = tables();
    llvm::MCInst inst;
    inst.setOpcode(known.opcodes[size_t(mnemonic)][size_t(transfer)]);
    if (inst.getOpcode() == 0) bug("arm64 has no " + expand(row.pattern, transfer));
    const llvm::MCInstrDesc& description = known.instructions->get(inst.getOpcode());
    require(std::ranges::count(row.operands, 'r') == std::ssize(registers), "an arm64 instruction lacks registers");

    const Reg* next = registers.begin();
    for (const char letter : row.operands) {
        if (const int tied = description.getOperandConstraint(inst.getNumOperands(), llvm::MCOI::TIED_TO); tied >= 0)
            inst.addOperand(inst.getOperand(tied));
        const int register_class = description.operands()[inst.getNumOperands()].RegClass;
        switch (letter) {
        case 'r': inst.addOperand(known.operand(*next++, register_class)); break;
        case 'z': inst.addOperand(known.operand(zr, register_class)); break;
        case 'i': inst.addOperand(llvm::MCOperand::createImm(immediate)); break;
        case 'a': inst.addOperand(llvm::MCOperand::createImm(immediate >> 8)); break;
        case 'b': inst.addOperand(llvm::MCOperand::createImm(uint8_t(immediate))); break;
        default: inst.addOperand(llvm::MCOperand::createImm(0));
        }
    }
    known.encode(inst, bytes);
}

Named find_named(llvm::StringRef name) {
    const uint32_t number = tables().by_name.lookup(name);
    if (number == 0) bug("arm64 has no " + name.str());
    return Named(number);
}

llvm::SmallVector<SourceRule, 4> source_rules(Named named) {
    const Tables& known = tables();
    const llvm::MCInstrDesc& description = known.instructions->get(uint32_t(named));
    llvm::SmallVector<SourceRule, 4> rules;
    for (uint32_t place = description.getNumDefs(); place < description.getNumOperands(); ++place)
        if (const int register_class = description.operands()[place].RegClass; register_class >= 0)
            rules.push_back({description.getOperandConstraint(place, llvm::MCOI::TIED_TO) >= 0,
                             known.class_name(register_class).ends_with("_lo"), known.list_length(register_class)});
    return rules;
}

void encode(Named named, llvm::ArrayRef<Reg> registers, int64_t immediate, llvm::SmallVectorImpl<char>& bytes) {
    const Tables& known = tables();
    llvm::MCInst inst;
    inst.setOpcode(uint32_t(named));
    const llvm::MCInstrDesc& description = known.instructions->get(inst.getOpcode());
    auto immediates = llvm::count_if(description.operands(), [](const auto& info) { return info.RegClass < 0; });
    const bool has_fields = immediates == 2;
    for (const auto [place, info] : llvm::enumerate(description.operands())) {
        if (const int tied = description.getOperandConstraint(place, llvm::MCOI::TIED_TO); tied >= 0) {
            inst.addOperand(inst.getOperand(tied));
        } else if (info.RegClass >= 0) {
            require(!registers.empty(), "an arm64 instruction lacks registers");
            inst.addOperand(known.operand(registers.front(), info.RegClass));
            registers = registers.drop_front(known.list_length(info.RegClass));
        } else {
            const int64_t field = --immediates == 0 ? uint8_t(immediate) : immediate >> 8;
            inst.addOperand(llvm::MCOperand::createImm(has_fields ? field : immediate));
        }
    }
    known.encode(inst, bytes);
}

void disassemble(const MachineCode& code, llvm::raw_ostream& out) { tables().disassemble(code, {}, out); }

} // namespace aotc::arm64
