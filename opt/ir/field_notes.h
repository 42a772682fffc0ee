// What a method does with fields. Import notes it, because in the IR the address of a field is only a sum.
#pragma once

#include <cstdint>
#include <vector>

namespace aotc {

class FieldDesc;
class TypeDesc;

enum FieldUse : uint16_t {
    kRead = 1U << 0,   // of a static, outside its type's static constructor
    kShared = 1U << 1, // an array that it holds is more than indexed
    // A field's initializer is its type's static constructor, or any constructor that is run on its object.
    kInitialized = 1U << 2,  // an initializer stores to it
    kLentEarly = 1U << 3,    // an initializer takes its address
    kWritten = 1U << 4,      // other code stores to it
    kLent = 1U << 5,         // other code takes its address
    kLentReadOnly = 1U << 6, // likewise, but it is `readonly` and the address seems to stay so
    kSeenUnset = 1U << 7,    // a constructor stores to it after others may have got hold of the object
    kNotZero = 1U << 8,      // what is stored may be other than zero

    kChanged = kWritten | kLent,
};

struct FieldNotes {
    struct Note {
        const FieldDesc* field;
        uint16_t uses;
    };

    // A cast to a class, without a check.
    struct Pun {
        const TypeDesc* type;
        bool is_unrelated; // to the class that the object is declared to have
    };

    std::vector<Note> notes;
    std::vector<Pun> puns;
};

} // namespace aotc
