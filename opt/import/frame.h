// A method's own side of a call: how its arguments arrive, where they and its locals live, and how it returns.
#pragma once

#include "frontend/il/body.h"
#include "frontend/metadata/pdb.h"
#include "opt/import/emitter.h"

namespace aotc::import {

class Frame {
public:
    // Gives the function its parameters and results.
    explicit Frame(Emitter& e);

    [[nodiscard]] bool has_result() const { return !shape_.result.type->is_void(); }
    [[nodiscard]] const TypeDesc* result_type() const { return shape_.result.type; }
    [[nodiscard]] Value result_buffer() const { return result_buffer_; } // if the result is large

    struct Variable {
        const TypeDesc* type = nullptr;
        Location home;
    };

    // Moves an argument to memory, so that it can be changed. Only in the entry block.
    void give_home(uint32_t argument);
    // Keeps every argument and these locals in slots of their own, for a debugger. Only in the entry block.
    void show_variables(const il::Body& body, llvm::ArrayRef<metadata::NamedLocal> locals);
    Operand load_argument(uint32_t index, bool borrow = false);
    Operands load_arguments();
    const Variable& argument(uint32_t index) const;
    const Variable& local(const il::Body& body, uint32_t index);

    // `result` is ignored if the method has none.
    void leave(const Operand& result);

private:
    struct Argument : Variable {
        Operand value; // unless it has a home
    };

    void check_argument(uint32_t index) const;

    Emitter& e_;
    CallShape shape_;
    Value result_buffer_ = Value::None;
    llvm::SmallVector<Argument, 4> arguments_;
    llvm::SmallVector<Variable, 8> locals_;
};

} // namespace aotc::import
