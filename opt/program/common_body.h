// Lets instantiations whose lowered IR differs only in symbols and offsets share one body. That body takes a table of
// those as its last parameter, and each instantiation becomes a jump that passes its own table. Unlike
// shared code (docs/shared-code.md), it does exactly what each of them did, and the optimizer never learns of it.
#pragma once

#include "opt/ir/function.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace aotc {

// A table holds each offset, and each symbol's distance from the table's start.
constexpr uint32_t kTableEntrySize = 4;

struct TableEntry {
    const Symbol* symbol = nullptr;
    int32_t offset = 0; // if there is no symbol

    auto operator<=>(const TableEntry&) const = default;
};

// A function with blanks for what a table can hold.
struct Pattern {
    struct Blank {
        Value value; // an Address, a Call, or an access of a static or a vtable
        TableEntry entry;
    };

    std::string text; // all else: functions with equal texts have their blanks at the same values
    std::vector<Blank> blanks;
};

// Of a fresh clone. `entry_for` gives what a table would hold for a symbol, or null if it could not.
Pattern pattern_of(const Function& function, llvm::function_ref<const Symbol*(const Symbol*)> entry_for);

// Makes each of the values take its symbol or offset from that entry of the table.
void read_from_table(Function& function, const llvm::DenseMap<Value, uint32_t>& entries);

// What `method` becomes. It passes its own address, which is to be moved on to where its table comes to lie.
Function jump_to_body(const Function& method, const MethodDesc* body);

} // namespace aotc
