// Puts a method's code in terms of its source: a row of the line table wherever the statement changes, and a tree of
// the scopes and inlined calls that the code is in.
#pragma once

#include "backend/debug/line_table.h"
#include "backend/debug/variables.h"

namespace aotc::debug {

struct DescribedMethod {
    const MachineCode* code;
    CodeRange range;
    std::vector<const il::MethodSource*> sources; // of each inline frame, or null
    std::vector<Variable> variables;
    bool is_stepped_over = false;

    // Where the call that became an inline frame is written, if that is known.
    [[nodiscard]] const il::Statement* call_site(uint32_t frame) const;
};

struct Scope {
    enum class Kind : uint8_t {
        Method,
        Inlined, // `id` is the inline frame
        Block,   // `id` is the first variable whose scope it is
        // Of code that the method has more than once, as it has a `finally`. A breakpoint on a line goes to only one
        // place in each scope.
        Copy,
    };

    Kind kind;
    uint32_t id = 0;
    llvm::SmallVector<CodeRange, 1> ranges;
    std::vector<Scope> inner;
};

void add_rows(const DescribedMethod& method, LineTable& lines);
Scope scopes_of(const DescribedMethod& method);

} // namespace aotc::debug
