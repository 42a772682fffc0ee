// Writes the IL of a generated body. Calls chain, so that a line of C++ reads as a statement of IL:
//     il.argument(0).op(Opcode::Ldfld, field).ret();
// Instructions take their long forms, since nothing but the importer reads them.
#pragma once

#include "frontend/il/body.h"
#include "frontend/il/opcodes.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace aotc::il {

enum class Label : uint32_t {};
enum class Variable : uint16_t {};

class Emitter {
public:
    explicit Emitter(const MethodDesc* method) : method_(method) {}

    const MethodDesc* method() const { return method_; }
    TypeSystem& types() const { return method_->system(); }
    const TypeDesc* type(WellKnown which) const { return types().well_known(which); }

    Emitter& op(Opcode opcode);
    Emitter& op(Opcode opcode, Handle operand);
    Emitter& call(const MethodDesc* callee) { return op(Opcode::Call, callee); }
    Emitter& ret() { return op(Opcode::Ret); }

    Emitter& int32(int32_t value);
    Emitter& int64(int64_t value);
    Emitter& float64(double value);
    Emitter& null_pointer() { return int32(0).op(Opcode::ConvU); }
    Emitter& string(std::string_view utf8);
    Emitter& method_table(const TypeDesc* type);

    // `this` is argument 0.
    Emitter& argument(unsigned index);
    Emitter& argument_address(unsigned index);
    Emitter& arguments_from(unsigned first);

    // Locals start as zero.
    Variable local(const TypeDesc* type, bool pinned = false);
    Emitter& load(Variable variable);
    Emitter& store(Variable variable);
    Emitter& address(Variable variable);

    Label label();
    Emitter& place(Label label);
    Emitter& branch(Opcode opcode, Label target);
    Emitter& switch_to(llvm::ArrayRef<Label> targets);

    // Makes the code from the placed label `start` up to here a try block. The stack must be empty at both ends.
    Emitter& finally(Label start, llvm::function_ref<void()> handler);

    // Throws a new instance of CoreLib's exception class `name`, such as "System.IO.IOException".
    Emitter& throw_new(std::string_view name, std::string_view message);

    Body finish() &&;

private:
    struct Fixup {
        uint32_t position, origin; // where the displacement lies, and what it counts from
        Label target;
    };

    uint32_t offset() const { return uint32_t(code_.size()); }
    uint32_t offset_of(Label label) const;
    template <class T> Emitter& append(T value);

    const MethodDesc* method_;
    std::vector<uint8_t> code_;
    std::vector<Handle> handles_;
    std::vector<Local> locals_;
    std::vector<ExceptionClause> clauses_;
    std::vector<std::optional<uint32_t>> labels_;
    std::vector<Fixup> fixups_;
};

// CoreLib's top-level type with a name such as "System.Math". These throw ResolveError if there is no such thing.
const TypeDesc* core_type(TypeSystem& types, std::string_view full_name);
const MethodDesc* method_taking(const TypeDesc* owner, std::string_view name, TypeList parameters);

// Text that is not UTF-8, as a damaged assembly may hold, throws InputError.
std::u16string to_utf16(std::string_view utf8);

} // namespace aotc::il
