#include "backend/debug/line_table.h"

namespace aotc::debug {
namespace {

// A special opcode is one byte that advances both the line and the address, and adds a row.
constexpr int kLineBase = -3;
constexpr int kLineRange = 12;
constexpr uint8_t kOperandCounts[] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}; // of the standard opcodes
constexpr int kOpcodeBase = std::size(kOperandCounts) + 1;
constexpr uint32_t kLongestAdvance = (UINT8_MAX - kOpcodeBase - kLineRange + 1) / kLineRange;

void put_paths(Chunk& out, llvm::ArrayRef<std::string_view> paths) {
    out.append(std::array<uint8_t, 3>{1, DW_LNCT_path, DW_FORM_string}); // an item's one field
    out.uleb128(paths.size());
    for (const std::string_view path : paths) out.c_string(path);
}

} // namespace

uint32_t LineTable::file_number(std::string_view file) {
    const auto [entry, is_new] = file_numbers_.try_emplace(file, files_.size());
    if (is_new) files_.push_back(file);
    return entry->second;
}

void LineTable::add(const Row& row) {
    if (!state_) {
        state_ = State{row.address};
        extended(DW_LNE_set_address, kAddressSize);
        program_.pointer(code_, int32_t(row.address));
    }
    change(DW_LNS_set_file, state_->file, file_number(row.file));
    change(DW_LNS_set_column, state_->column, row.column);
    if (std::exchange(state_->is_stop, row.is_stop) != row.is_stop) program_.u8(DW_LNS_negate_stmt);
    if (row.ends_prologue) program_.u8(DW_LNS_set_prologue_end);

    int64_t lines = int64_t(row.line) - std::exchange(state_->line, row.line);
    uint32_t bytes = row.address - std::exchange(state_->address, row.address);
    if (lines < kLineBase || lines >= kLineBase + kLineRange) {
        program_.u8(DW_LNS_advance_line);
        program_.sleb128(std::exchange(lines, 0));
    }
    if (bytes > kLongestAdvance) {
        program_.u8(DW_LNS_advance_pc);
        program_.uleb128(std::exchange(bytes, 0));
    }
    program_.u8(uint8_t(kOpcodeBase + (lines - kLineBase) + int64_t(bytes) * kLineRange));
}

void LineTable::stop(uint32_t address) {
    if (!state_) return;
    program_.u8(DW_LNS_advance_pc);
    program_.uleb128(address - state_->address);
    extended(DW_LNE_end_sequence, 0);
    state_.reset();
}

Chunk LineTable::finish() const {
    Chunk out;
    const uint32_t start = out.open_length();
    out.u16(kDwarfVersion);
    out.u8(kAddressSize);
    out.u8(0); // no segments
    const uint32_t header = out.open_length();
    out.u8(1); // addresses count bytes
    out.u8(1); // an instruction is one operation
    out.u8(State{}.is_stop);
    out.append(std::array<uint8_t, 3>{uint8_t(kLineBase), kLineRange, kOpcodeBase});
    out.append(kOperandCounts);
    put_paths(out, std::string_view(".")); // the folders
    put_paths(out, files_);
    out.close_length(header);

    out.append(program_);
    out.close_length(start);
    return out;
}

void LineTable::extended(uint8_t opcode, uint8_t operand_size) {
    program_.append(std::array<uint8_t, 3>{0, uint8_t(1 + operand_size), opcode});
}

void LineTable::change(uint8_t opcode, uint32_t& value, uint32_t to) {
    if (std::exchange(value, to) == to) return;
    program_.u8(opcode);
    program_.uleb128(to);
}

} // namespace aotc::debug
