// What a method does with fields. Import notes it, because in the IR the address of a field is only a sum.
#pragma once

#include <cstdint>
#include <vector>

namespace aotc {

class FieldDesc;
class TypeDesc;

enum FieldUse : uint8_t {
    kRead = 1U << 0,   // of a static, outside its type's static constructor
    kShared = 1U << 1, // an array that it holds is more than indexed
    // A field's initializer is its type's static constructor, or any constructor that is run on its object.
    kInitialized = 1U << 2,  // an initializer stores to it
    kLentEarly = 1U << 3,    // an initializer takes its address
    kWritten = 1U << 4,      // other code stores to it
    kLent = 1U << 5,         // other code takes its address
    kLentReadOnly = 1U << 6, // likewise, but it is `readonly` and the address seems to stay so

    kChanged = kWritten | kLent,
};

struct FieldNotes {
    struct Note {
        const FieldDesc* field;
        uint8_t uses;
    };

    std::vector<Note> notes;
    std::vector<const TypeDesc*> puns; // the classes that it casts to without a check
};

} // namespace aotc
