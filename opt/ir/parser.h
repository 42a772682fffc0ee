// Reads the text that printer.h writes, so that a dump can become a test. docs/ir.md describes the notation.
#pragma once

#include "opt/ir/function.h"

#include <llvm/ADT/StringRef.h>

#include <deque>
#include <string>
#include <vector>

namespace aotc {

struct ParsedFunction {
    // The text after a `;`, with the instruction on its line, if any.
    struct Comment {
        uint32_t line;
        std::string text;
        Value value;
    };

    std::string name;
    Function function;             // has no method, and has not been verified
    std::vector<Comment> comments; // from the end of the function before it
};

// Types are named as for reflection, and sought in CoreLib. Throws InputError, whose message starts with the line.
std::deque<ParsedFunction> parse_functions(llvm::StringRef text, Runtime& runtime);

} // namespace aotc
