// Runs imported IR at build time. It declines whatever could be noticed from outside, or might come out otherwise at
// run time: native calls, exceptions, threads, and memory that is neither the run's own nor constant.
#pragma once

#include "opt/ir/function.h"
#include "opt/statics/memory.h"

namespace aotc::statics {

// All that a run sees beyond what it makes itself. Any of these may decline.
class Environment {
public:
    virtual ~Environment() = default;

    virtual const Function& body_of(const MethodDesc* method) = 0;
    virtual void initialize(const TypeDesc* type) = 0;
    virtual Storage* statics(const TypeDesc* type, StaticArea area) = 0;
    virtual Storage* storage_of(const Symbol* symbol) = 0;
};

class Interpreter {
public:
    Interpreter(Runtime& runtime, Environment& environment, Arena& arena)
        : runtime_(runtime), environment_(environment), arena_(arena) {}

    llvm::SmallVector<Datum, 2> call(const MethodDesc* method, llvm::ArrayRef<Datum> arguments);
    // Runs a part of a method that uses no value from before `start`, and gives what it would first store in the field.
    Datum run_until_store(const Function& function, Block start, const FieldDesc* field);
    // The method that was running when it declined, if any.
    [[nodiscard]] const MethodDesc* innermost() const { return innermost_; }

private:
    class Frame;

    Runtime& runtime_;
    Environment& environment_;
    Arena& arena_;
    const MethodDesc* innermost_ = nullptr;
    uint32_t steps_ = 0;
    uint32_t depth_ = 0;
};

} // namespace aotc::statics
