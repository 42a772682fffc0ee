// What statics hold when the program starts, and the objects that are in the image for them to refer to. It is the
// result of the static constructors that ran at build time (opt/statics).
#pragma once

#include "frontend/runtime/symbol.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <vector>

namespace aotc {

class Function;
enum class Value : uint32_t;

struct InitialBytes {
    struct Pointer {
        uint32_t offset;
        const Symbol* target;
        int64_t addend = 0;
    };

    std::vector<uint8_t> bytes;
    std::vector<Pointer> pointers; // by offset; each stands for eight of the bytes
    llvm::BitVector is_constant;   // which bytes are known, and never change

    [[nodiscard]] bool are_constant(int64_t offset, uint32_t size) const;
    // The first that takes up any of those bytes.
    [[nodiscard]] const Pointer* pointer_in(int64_t offset, uint32_t size) const;
};

struct FrozenObject : Symbol {
    InitialBytes contents; // from its MethodTable pointer, which is left as zeros
};

struct InitialStatics {
    // An object that may come to refer to the heap, and so must lie there, in a field that always holds it.
    struct HeapObject {
        uint32_t offset;
        const TypeDesc* type;
        uint32_t length; // of an array
    };

    bool is_initialized = false; // its static constructor has run
    // If not 0, the constructor has been given a body that fills the GC area, and start-up runs those in this order.
    uint32_t filling_order = 0;
    InitialBytes plain;
    InitialBytes gc; // of which only the constant bytes matter
    std::vector<HeapObject> heap_objects;
};

class InitialState {
public:
    // Null if nothing is known.
    [[nodiscard]] const InitialStatics* find(const TypeDesc* type) const;
    [[nodiscard]] bool is_initialized(const TypeDesc* type) const;
    [[nodiscard]] const InitialStatics::HeapObject* heap_object(const TypeDesc* type, int64_t offset) const;
    // What lies at the symbol's address. Null if nothing is known.
    [[nodiscard]] const InitialBytes* contents(const Symbol& symbol) const;

    llvm::DenseMap<const TypeDesc*, InitialStatics> statics;
    std::deque<FrozenObject> objects;
};

// The object that the value is, if it is loaded from a static that always holds one on the heap.
const InitialStatics::HeapObject* initial_object(const Function& function, Value value);

} // namespace aotc
