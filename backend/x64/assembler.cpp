// LLVM does not install its opcode and register enums, so the tables here are built once from the names. An opcode's
// shape (which operands are registers, memory or immediates) and its registers' widths come from its descriptor.
// Relative calls and branches are written directly, because MC would leave a fixup for each.
#include "backend/x64/assembler.h"

#include "backend/mc_target.h"
#include "frontend/errors.h"
#include "frontend/runtime/symbol.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>

namespace aotc::x64 {
namespace {

constexpr uint32_t kMemoryParts = 5; // base, scale, index, displacement, segment
constexpr uint32_t kSizes = 4;       // 1, 2, 4 and 8 bytes
// Stands in for a displacement that is filled in later, so that the field can be found in the encoding.
constexpr int32_t kPlaceholder = 0x5A17C3E9;

constexpr std::string_view kPatterns[] = {
#define MNEMONIC(name, pattern) pattern,
#include "backend/x64/mnemonics.def"
};

// Those with a byte-sized immediate come first, and a sign-extended one before a full one.
constexpr std::string_view kShapeSuffixes[] = {"ri8", "mi8", "rri8", "rmi8", "i8", "ri32", "mi32", "rri32", "rmi32",
                                               "rr",  "rm",  "mr",   "ri",   "mi", "rri",  "rmi",  "r",     "m"};

// Two bits for each operand: one more than its index in Argument.
constexpr uint32_t add_to_shape(uint32_t shape, size_t kind) { return shape << 2 | uint32_t(kind + 1); }
constexpr size_t kRegisterKind = 0;
constexpr size_t kMemoryKind = 1;
constexpr size_t kImmediateKind = 2;

struct Form {
    uint32_t opcode;
    uint32_t shape;
    bool has_short_immediate;
};

class Tables : public McTarget {
public:
    Tables() : McTarget("x86_64-unknown-linux-gnu", "x86-64-v3") {
        find_registers();
        find_forms();
    }

    uint32_t rip = 0;
    uint32_t fs = 0;
    uint32_t gs = 0;
    std::array<std::array<uint16_t, r15 + 1>, kSizes> general{};
    std::array<std::array<uint16_t, xmm15 - xmm0 + 1>, 2> vector{}; // xmm and ymm
    const llvm::DenseMap<llvm::StringRef, uint32_t> opcodes = opcodes_by_name();
    llvm::SmallVector<Form, 2> forms[2][size_t(Mnemonic::Count)][kSizes]; // without and with AVX

    [[nodiscard]] uint32_t register_number(Reg reg, uint32_t register_class) const {
        const uint32_t bytes = registers->getRegClass(register_class).getSizeInBits() / 8;
        return reg >= xmm0 ? vector[bytes > kVectorSize][reg - xmm0] : general[std::countr_zero(bytes)][reg];
    }

    [[nodiscard]] uint32_t shape_of(uint32_t opcode, bool with_tied = false) const {
        const llvm::MCInstrDesc& description = instructions->get(opcode);
        const auto operands = description.operands();
        const auto is_segment = [&](size_t index) {
            return index < operands.size() && operands[index].RegClass >= 0 && !operands[index].isLookupPtrRegClass() &&
                   registers->getRegClass(operands[index].RegClass).contains(fs);
        };
        uint32_t shape = 0;
        for (size_t index = 0; index < operands.size(); ++index) {
            if (!with_tied && description.getOperandConstraint(index, llvm::MCOI::TIED_TO) >= 0) continue;
            const bool is_memory = is_segment(index + kMemoryParts - 1) && operands[index + 1].RegClass < 0;
            shape = add_to_shape(shape, is_memory                      ? kMemoryKind
                                        : operands[index].RegClass < 0 ? kImmediateKind
                                                                       : kRegisterKind);
            if (is_memory) index += kMemoryParts - 1;
        }
        return shape;
    }

private:
    void find_registers() {
        constexpr std::string_view kLegacy[kSizes][r8] = {{"AL", "CL", "DL", "BL", "SPL", "BPL", "SIL", "DIL"},
                                                          {"AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI"},
                                                          {"EAX", "ECX", "EDX", "EBX", "ESP", "EBP", "ESI", "EDI"},
                                                          {"RAX", "RCX", "RDX", "RBX", "RSP", "RBP", "RSI", "RDI"}};
        constexpr const char* kSuffixes[kSizes] = {"B", "W", "D", ""};
        llvm::StringMap<uint16_t> numbers;
        for (uint32_t number = 1; number < registers->getNumRegs(); ++number)
            numbers[registers->getName(number)] = number;
        for (uint32_t size = 0; size < kSizes; ++size)
            for (Reg reg = rax; reg <= r15; ++reg)
                general[size][reg] =
                    reg < r8 ? numbers.at(kLegacy[size][reg]) : numbers.at("R" + std::to_string(reg) + kSuffixes[size]);
        for (size_t index = 0; index < vector[0].size(); ++index)
            for (const bool is_wide : {false, true})
                vector[is_wide][index] = numbers.at((is_wide ? "YMM" : "XMM") + std::to_string(index));
        rip = numbers.at("RIP");
        fs = numbers.at("FS");
        gs = numbers.at("GS");
    }

    static std::string expand(std::string_view pattern, bool avx, uint32_t bytes, std::string_view suffix) {
        std::string name;
        for (const char letter : pattern) {
            switch (letter) {
            case '?': name += avx ? "V" : ""; break;
            case '#': name += std::to_string(bytes * 8); break;
            case '@': name += bytes == 4 ? "SS" : "SD"; break;
            case '*': name += suffix; break;
            default: name += letter;
            }
        }
        return name;
    }

    void find_forms() {
        for (const bool avx : {false, true}) {
            for (const auto [mnemonic, pattern] : llvm::enumerate(kPatterns)) {
                const bool has_shapes = pattern.find('*') != std::string_view::npos;
                for (uint32_t size = 0; size < kSizes; ++size) {
                    for (const std::string_view suffix : kShapeSuffixes) {
                        const bool is_short = has_shapes && suffix.back() == '8';
                        if (is_short && size == 0) continue; // these encodings do not exist in 64-bit mode
                        if (const uint32_t opcode = opcodes.lookup(expand(pattern, avx, 1U << size, suffix)))
                            forms[avx][mnemonic][size].push_back({opcode, shape_of(opcode), is_short});
                        if (!has_shapes) break;
                    }
                }
            }
        }
    }
};

const Tables& tables() {
    static const Tables kTables;
    return kTables;
}

const Form& find_form(bool avx, Mnemonic mnemonic, uint32_t size, llvm::ArrayRef<Argument> arguments) {
    uint32_t shape = 0;
    for (const Argument& argument : arguments) shape = add_to_shape(shape, argument.index());
    const auto* immediate = arguments.empty() ? nullptr : std::get_if<Immediate>(&arguments.back());
    for (const Form& form : tables().forms[avx][size_t(mnemonic)][std::countr_zero(size | kPointerSize)])
        if (form.shape == shape && (!form.has_short_immediate || llvm::isInt<8>(immediate->value))) return form;
    bug(llvm::formatv("x64 has no {0} of {1} bytes with operands {2:x}", kPatterns[size_t(mnemonic)], size, shape)
            .str());
}

void add_memory(llvm::MCInst& inst, Memory memory, uint32_t thread_segment) {
    // As a base these two need a displacement, which makes a lea slower.
    if ((memory.base == rbp || memory.base == r13) && memory.index < xmm0 && memory.scale == 1)
        std::swap(memory.base, memory.index);
    const auto wide = [](Reg reg) { return reg == kNoReg ? 0 : tables().general.back()[reg]; };
    const bool is_open = memory.label || memory.symbol;
    const bool is_relative = is_open && memory.relocation != RelocationKind::ThreadOffset32;
    inst.addOperand(llvm::MCOperand::createReg(is_relative ? tables().rip : wide(memory.base)));
    inst.addOperand(llvm::MCOperand::createImm(memory.scale));
    const bool is_gathered = memory.index >= xmm0 && memory.index != kNoReg;
    inst.addOperand(llvm::MCOperand::createReg(is_gathered ? tables().vector[memory.has_wide_index][memory.index - xmm0]
                                                           : wide(memory.index)));
    inst.addOperand(llvm::MCOperand::createImm(is_open ? kPlaceholder : memory.displacement));
    inst.addOperand(llvm::MCOperand::createReg(memory.in_thread ? thread_segment : 0));
}

bool sets_zero_flag(Mnemonic mnemonic) {
    using enum Mnemonic;
    return llvm::is_contained({Add, Sub, And, Or, Xor, Inc, Dec, Neg, Andn, Blsr}, mnemonic);
}

constexpr uint32_t kShortBranch = 2;
constexpr uint32_t kAlways = UINT32_MAX; // any other form of a branch is its Cc

uint32_t branch_size(uint32_t condition, int64_t distance) {
    return llvm::isInt<8>(distance - kShortBranch) ? kShortBranch : condition == kAlways ? 5 : 6;
}

void write_branch(std::span<uint8_t> into, uint32_t condition, int64_t distance) {
    distance -= int64_t(into.size());
    if (into.size() == kShortBranch) {
        into[0] = condition == kAlways ? 0xEB : 0x70 + condition;
        into[1] = uint8_t(distance);
        return;
    }
    into[0] = condition == kAlways ? 0xE9 : 0x0F;
    into[1] = 0x80 + condition;
    llvm::support::endian::write32le(into.last(sizeof(int32_t)).data(), uint32_t(distance));
}

// The sequences that Intel and AMD recommend.
void write_nops(std::span<uint8_t> into) {
    constexpr size_t kLongest = 9;
    constexpr uint8_t kNops[kLongest][kLongest] = {{0x90},
                                                   {0x66, 0x90},
                                                   {0x0F, 0x1F},
                                                   {0x0F, 0x1F, 0x40},
                                                   {0x0F, 0x1F, 0x44},
                                                   {0x66, 0x0F, 0x1F, 0x44},
                                                   {0x0F, 0x1F, 0x80},
                                                   {0x0F, 0x1F, 0x84},
                                                   {0x66, 0x0F, 0x1F, 0x84}};
    while (!into.empty()) {
        const size_t size = std::min(into.size(), kLongest);
        std::copy_n(kNops[size - 1], size, into.begin());
        into = into.subspan(size);
    }
}

} // namespace

const mir::BranchFormat kBranchFormat{.size = branch_size,
                                      .write = write_branch,
                                      .pad = write_nops,
                                      .can_relay = [](uint32_t form) { return form != kAlways; }};

Assembler::Assembler(mir::CodeBuffer& code, const Abi& abi, Features features)
    : code(code), abi(abi), features(features) {}

// The forms that end in _Int keep the upper lanes of their first source.
std::optional<NamedForm> find_named_form(const std::string& name, uint32_t size, Features features,
                                         std::string_view shape) {
    constexpr const char* kSuffixes[] = {"rr", "rm", "ri",  "mi",  "rri", "rmi", "r",
                                         "m",  "mr", "rrr", "rrm", "rr0", "rm0", ""};
    uint32_t wanted = 0;
    for (const char kind : shape) wanted = add_to_shape(wanted, std::string_view("rmi").find(kind));
    const std::string stems[] = {"V" + name + "Y", "V" + name, name};
    for (const std::string& stem : llvm::drop_begin(stems, !features.avx ? 2 : size > kVectorSize ? 0 : 1)) {
        for (const char* ending : {"_Int", ""}) {
            for (const char* suffix : kSuffixes) {
                const uint32_t opcode = tables().opcodes.lookup(stem + suffix + ending);
                if (opcode != 0 && tables().shape_of(opcode, true) == wanted)
                    return NamedForm{opcode, tables().shape_of(opcode) != wanted};
            }
        }
        // A narrower instruction must not stand in for a form that the wide one lacks.
        if (llvm::any_of(kSuffixes, [&](const char* suffix) { return tables().opcodes.contains(stem + suffix); }))
            break;
    }
    return std::nullopt;
}

void Assembler::emit(Mnemonic mnemonic, uint32_t size, llvm::ArrayRef<Argument> arguments) {
    emit(NamedForm{find_form(features.avx, mnemonic, size, arguments).opcode}, arguments);
    if (sets_zero_flag(mnemonic))
        if (const Reg* result = std::get_if<Reg>(&arguments.front())) tested_ = {count, *result, size};
}

void Assembler::emit(NamedForm form, llvm::ArrayRef<Argument> arguments) {
    llvm::MCInst inst;
    inst.setOpcode(form.opcode);
    const llvm::MCInstrDesc& description = tables().instructions->get(inst.getOpcode());
    const auto repeat_tied = [&] {
        const int tied = description.getOperandConstraint(inst.getNumOperands(), llvm::MCOI::TIED_TO);
        if (tied >= 0) inst.addOperand(inst.getOperand(tied));
    };
    const Memory* open = nullptr;
    for (const Argument& argument : arguments) {
        if (const Reg* reg = std::get_if<Reg>(&argument)) {
            const uint32_t register_class = description.operands()[inst.getNumOperands()].RegClass;
            inst.addOperand(llvm::MCOperand::createReg(tables().register_number(*reg, register_class)));
        } else if (const auto* memory = std::get_if<Memory>(&argument)) {
            add_memory(inst, *memory, abi.has_thread_table ? tables().gs : tables().fs);
            if (memory->label || memory->symbol) open = memory;
        } else {
            inst.addOperand(llvm::MCOperand::createImm(std::get<Immediate>(argument).value));
        }
        repeat_tied();
    }
    const size_t start = code.bytes.size();
    tables().encode(inst, code.bytes);
    if (open) refer(*open, start);
    ++count;
}

void Assembler::refer(const Memory& memory, size_t start) {
    mir::Position field{uint32_t(start), code.here().gaps};
    while (llvm::support::endian::read32le(&code.bytes[field.bytes]) != kPlaceholder) ++field.bytes;
    llvm::support::endian::write32le(&code.bytes[field.bytes], 0);
    const int64_t to_end = memory.relocation == RelocationKind::ThreadOffset32 ? 0 : code.bytes.size() - field.bytes;
    if (memory.label)
        code.refer(field, *memory.label, int32_t(memory.displacement - to_end));
    else
        code.relocate(field, memory.relocation, memory.symbol, memory.displacement - to_end);
}

void Assembler::call(const Symbol* callee) { transfer(0xE8, callee); }
void Assembler::jump(const Symbol* callee) { transfer(0xE9, callee); }

void Assembler::transfer(uint8_t opcode, const Symbol* callee) {
    code.bytes.push_back(char(opcode));
    const auto kind = callee->kind == SymbolKind::External ? RelocationKind::Call32 : RelocationKind::Relative32;
    code.relocate(code.here(), kind, callee, -int64_t(sizeof(int32_t)));
    code.bytes.append(sizeof(int32_t), 0);
    ++count;
}

void Assembler::jump(mir::Label to) {
    code.branch(kAlways, to);
    ++count;
}

void Assembler::jump_if(Cc cc, mir::Label to) {
    if (cc == Cc::FloatEqual) {
        const mir::Label unordered = code.new_label();
        jump_if(Cc::P, unordered);
        jump_if(Cc::E, to);
        code.bind(unordered);
    } else if (cc == Cc::FloatUnequal) {
        jump_if(Cc::Ne, to);
        jump_if(Cc::P, to);
    } else {
        code.branch(uint8_t(cc), to);
        ++count;
    }
}

void disassemble(const MachineCode& code, llvm::raw_ostream& out) {
    constexpr unsigned kIntelSyntax = 1;
    tables().disassemble(code, {kIntelSyntax, true}, out);
}

} // namespace aotc::x64
