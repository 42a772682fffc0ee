// Encodes one unit's table from addresses to files and lines.
#pragma once

#include "backend/debug/dwarf.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace aotc::debug {

class LineTable {
public:
    struct Row {
        uint32_t address; // from the start of the managed code
        std::string_view file;
        uint32_t line;
        uint32_t column;
        bool is_stop;       // for breakpoints and steps
        bool ends_prologue; // a breakpoint on the method goes here
    };

    // The names of files must outlive the table.
    LineTable(Label code, std::string_view unit_name) : code_(code) { file_number(unit_name); }

    uint32_t file_number(std::string_view file);
    // Addresses rise.
    void add(const Row& row);
    // The code from here on has no line. Debuggers take line 0 for more of the line before, so it takes this.
    void stop(uint32_t address);
    [[nodiscard]] Chunk finish() const;

private:
    struct State {
        uint32_t address;
        uint32_t file = 1;
        uint32_t line = 1;
        uint32_t column = 0;
        bool is_stop = true;
    };

    void extended(uint8_t opcode, uint8_t operand_size);
    void change(uint8_t opcode, uint32_t& value, uint32_t to);

    Label code_;
    std::vector<std::string_view> files_; // the unit's own first
    llvm::DenseMap<llvm::StringRef, uint32_t> file_numbers_;
    Chunk program_;
    std::optional<State> state_; // within a sequence
};

} // namespace aotc::debug
