// The memory of code that runs at build time. Nothing has a numeric address yet, so a pointer is a piece of storage and
// an offset, and memory remembers which of its words are pointers. Whatever would depend on the number is declined.
#pragma once

#include "frontend/runtime/scalar.h"
#include "frontend/types/layout.h"

#include <llvm/ADT/BitVector.h>

#include <memory>
#include <string>
#include <vector>

namespace aotc {
class FieldDesc;
class TypeDesc;
struct Symbol;
} // namespace aotc

namespace aotc::statics {

// Thrown when the work must be left to run time.
struct Declined {
    std::string reason; // follows "it"
};

[[noreturn]] void decline(std::string reason);

struct Storage {
    enum class Kind : uint8_t { Object, Symbol, Statics, Temporary };

    Kind kind;
    const TypeDesc* type = nullptr; // an object's, or the owner of the statics
    StaticArea area = StaticArea::Plain;
    const Symbol* symbol = nullptr;  // if it is in the image
    const FieldDesc* home = nullptr; // of an object on the heap: a static that always holds it, if there is one
    std::vector<uint8_t> bytes;      // a pointer's word has its offset
    std::vector<Storage*> targets;   // for each word; empty while there is no pointer
    // Once sealed it belongs to the program, which may change all but the constant bytes before any other code is run.
    bool is_sealed = false;
    llvm::BitVector is_constant;

    [[nodiscard]] Storage* target_at(uint64_t offset) const {
        return targets.empty() ? nullptr : targets[offset / kPointerSize];
    }
    [[nodiscard]] int64_t word_at(uint64_t offset) const;
    [[nodiscard]] uint32_t length() const; // of an array or a string
};

// A number, as a Const would hold it, or a pointer. A vector points to a Temporary with its bytes.
struct Datum {
    Storage* base = nullptr;
    int64_t bits = 0;

    [[nodiscard]] bool is_null() const { return !base && bits == 0; }
    [[nodiscard]] Datum operator+(int64_t bytes) const { return {base, int64_t(uint64_t(bits) + bytes)}; }
    // Declines a pointer.
    [[nodiscard]] int64_t number() const;
    // Declines all but a reference that is not null.
    [[nodiscard]] Storage& object() const;
};

Datum load(Datum address, Access scalar);
void store(Datum address, Access scalar, Datum value);
void move_bytes(Datum to, Datum from, uint64_t size);
void fill_bytes(Datum to, uint8_t byte, uint64_t size);

// Owns storage, up to a limit.
class Arena {
public:
    explicit Arena(uint64_t most_bytes = UINT64_MAX) : room_(most_bytes) {}

    Storage* allocate(Storage::Kind kind, uint64_t size);
    Storage* new_object(const TypeDesc* type);
    Storage* new_array(const TypeDesc* array_or_string, uint64_t length);
    void adopt_sealed(Arena& other);
    [[nodiscard]] const std::vector<Storage*>& finalizable() const { return finalizable_; }

private:
    std::vector<std::unique_ptr<Storage>> all_;
    std::vector<Storage*> finalizable_;
    uint64_t room_;
};

// Where the elements of an array or a string start, and the size of each.
uint32_t first_element(const TypeDesc* type);
uint32_t element_size(const TypeDesc* type);

} // namespace aotc::statics
