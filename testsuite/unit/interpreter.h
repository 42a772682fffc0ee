// Runs IR as ops.def describes it, to check what phases and the code generator make of it.
//
// Every value is 64 bits; an I32 or F32 is sign-extended. A call is opaque: it is logged, and returns its first
// argument. What the IR leaves undefined, such as an access outside an object or a division by zero, throws
// std::logic_error, so an instruction that was moved above its guard fails the test. Memory starts out as zeros.
#pragma once

#include "opt/ir/function.h"

#include <string>
#include <vector>

namespace aotc::testing {

// All that can be seen of a run from outside.
struct Execution {
    std::vector<int64_t> results;             // every NaN is the same one
    std::string exception;                    // the name of its type, without the namespace; empty if none came out
    std::vector<int64_t> calls;               // the numbers passed to each call, in order
    std::vector<std::vector<uint8_t>> memory; // of the objects that were there before the run

    bool operator==(const Execution&) const = default;
    [[nodiscard]] std::string to_string() const;
};

class Heap {
public:
    struct Object {
        const TypeDesc* type = nullptr;
        std::vector<uint8_t> bytes;
    };

    int64_t allocate(const TypeDesc* type, size_t size);
    int64_t allocate_array(const TypeDesc* type, size_t length);
    // The same each time for one symbol.
    int64_t address_of(Runtime& runtime, const Symbol* symbol);

    Object& object_at(int64_t address);
    uint8_t* bytes_at(int64_t address, size_t size);
    int64_t load(int64_t address, Access access);
    void store(int64_t address, Access access, int64_t bits);

    std::vector<Object> objects;

private:
    llvm::DenseMap<const Symbol*, int64_t> symbols_;
};

// The function must be swept. The arguments may point into `heap`, of which the run changes only its own copy.
Execution interpret(const Function& function, llvm::ArrayRef<int64_t> arguments, Heap heap = {});

// The value of an op that is a function of its operands, which are of type `from`. Nothing for other ops.
std::optional<int64_t> compute(const Inst& inst, Type from, int64_t a, int64_t b);

} // namespace aotc::testing
