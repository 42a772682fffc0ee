// What is true of memory throughout the program.
#pragma once

#include "opt/program/borrowing.h"
#include "opt/program/field_uses.h"

namespace aotc {

class MemoryFacts {
public:
    FieldUses fields;
    Borrowing borrowing;
};

} // namespace aotc
