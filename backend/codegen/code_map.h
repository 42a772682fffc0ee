// Which IL each stretch of a method's machine code came from, and where its variables are: all that debug information
// needs from the code generator. Making the map never changes the code.
#pragma once

#include "backend/codegen/code_buffer.h"
#include "opt/ir/function.h"

namespace aotc {

struct CodeMap {
    // It holds until the next one.
    struct Mark {
        enum class Kind : uint8_t {
            Prologue,
            Body,      // it starts, though with no statement. This and the next are only in a debuggable method
            Statement, // one starts here
            Target,    // a jump may lead here
            Plain,
            Shared, // by places that have nothing else in common
        };

        uint32_t start;
        Kind kind;
        uint32_t frame = 0;
        uint32_t il_offset = 0;
    };
    struct Variable {
        uint32_t number; // the arguments, then the locals
        int32_t offset;  // from the frame pointer
    };

    bool is_debuggable = false;
    std::vector<Mark> marks; // by their starts, which differ; the first is 0
    std::vector<InlineFrame> frames;
    std::vector<Variable> variables;
};

namespace mir {

struct Instr;
struct MachineBlock;
struct MachineFunction;

// The number and the slot of each variable that a debugger can see.
std::vector<std::pair<uint32_t, Slot>> variable_slots(const Function& ir);

// Is told of each block and instruction just before it is written.
class CodeMapper {
public:
    CodeMapper(const MachineFunction& function, const CodeBuffer& buffer) : function_(function), buffer_(buffer) {}

    void begin_block(const MachineBlock& block);
    // `reader` is the first instruction from this one on that is no move.
    void begin_instr(const Instr& instr, const Instr& reader);
    // Once the buffer is finished. `end` is that of the last instruction.
    [[nodiscard]] CodeMap finish(uint32_t end) const;

private:
    void mark(CodeMap::Mark::Kind kind, const Inst* origin);
    [[nodiscard]] const Inst* origin_of(const Instr& instr) const;

    const MachineFunction& function_;
    const CodeBuffer& buffer_;
    std::vector<std::pair<Position, CodeMap::Mark>> marks_;
};

} // namespace mir
} // namespace aotc
