// Encodes instructions as they come, and fills in the branches when the body is finished.
#include "frontend/il/emitter.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Endian.h>

#include <bit>

namespace aotc::il {

template <class T> Emitter& Emitter::append(T value) {
    code_.resize(code_.size() + sizeof(T));
    llvm::support::endian::write(&code_[code_.size() - sizeof(T)], value, llvm::endianness::little);
    return *this;
}

Emitter& Emitter::op(Opcode opcode) {
    if (uint16_t(opcode) > UINT8_MAX) append(kTwoByteEscape);
    return append(uint8_t(opcode));
}

Emitter& Emitter::op(Opcode opcode, Handle operand) {
    handles_.push_back(std::move(operand));
    return op(opcode).append(uint32_t(handles_.size() - 1));
}

Emitter& Emitter::int32(int32_t value) { return op(Opcode::LdcI4).append(value); }
Emitter& Emitter::int64(int64_t value) { return op(Opcode::LdcI8).append(value); }
Emitter& Emitter::float64(double value) { return op(Opcode::LdcR8).append(std::bit_cast<uint64_t>(value)); }
Emitter& Emitter::string(std::string_view utf8) { return op(Opcode::Ldstr, to_utf16(utf8)); }

Emitter& Emitter::method_table(const TypeDesc* type) {
    return call(core_type(types(), "Internal.Runtime.MethodTable")->get_method("Of")->instantiate(type));
}

Emitter& Emitter::argument(unsigned index) { return op(Opcode::Ldarg).append(uint16_t(index)); }
Emitter& Emitter::argument_address(unsigned index) { return op(Opcode::Ldarga).append(uint16_t(index)); }

Emitter& Emitter::arguments_from(unsigned first) {
    const Signature& signature = method_->signature();
    for (unsigned index = first; index < signature.parameters.size() + signature.has_this; ++index) argument(index);
    return *this;
}

Variable Emitter::local(const TypeDesc* type, bool pinned) {
    locals_.push_back({type, pinned});
    return Variable(locals_.size() - 1);
}

Emitter& Emitter::load(Variable variable) { return op(Opcode::Ldloc).append(uint16_t(variable)); }
Emitter& Emitter::store(Variable variable) { return op(Opcode::Stloc).append(uint16_t(variable)); }
Emitter& Emitter::address(Variable variable) { return op(Opcode::Ldloca).append(uint16_t(variable)); }

Label Emitter::label() {
    labels_.emplace_back();
    return Label(labels_.size() - 1);
}

Emitter& Emitter::place(Label label) {
    labels_[size_t(label)] = offset();
    return *this;
}

uint32_t Emitter::offset_of(Label label) const {
    require(labels_[size_t(label)].has_value(), "generated IL uses a label that it does not place");
    return *labels_[size_t(label)];
}

Emitter& Emitter::branch(Opcode opcode, Label target) {
    op(opcode);
    fixups_.push_back({offset(), offset() + uint32_t(sizeof(int32_t)), target});
    return append(int32_t(0));
}

Emitter& Emitter::switch_to(llvm::ArrayRef<Label> targets) {
    op(Opcode::Switch).append(uint32_t(targets.size()));
    const auto end = uint32_t(offset() + targets.size() * sizeof(int32_t));
    for (Label target : targets) {
        fixups_.push_back({offset(), end, target});
        append(int32_t(0));
    }
    return *this;
}

Emitter& Emitter::finally(Label start, llvm::function_ref<void()> handler) {
    const Label done = label();
    branch(Opcode::Leave, done);
    const uint32_t handler_begin = offset();
    handler();
    op(Opcode::Endfinally);
    clauses_.push_back({ExceptionClause::Kind::Finally, offset_of(start), handler_begin, handler_begin, offset()});
    return place(done);
}

Emitter& Emitter::throw_new(std::string_view name, std::string_view message) {
    const MethodDesc* constructor = method_taking(core_type(types(), name), ".ctor", type(WellKnown::String));
    return string(message).op(Opcode::Newobj, constructor).op(Opcode::Throw);
}

Body Emitter::finish() && {
    for (const Fixup& fixup : fixups_)
        llvm::support::endian::write32le(&code_[fixup.position], offset_of(fixup.target) - fixup.origin);
    Body body(method_, std::move(code_), std::move(handles_));
    body.locals = std::move(locals_);
    body.clauses = std::move(clauses_);
    return body;
}

const TypeDesc* core_type(TypeSystem& types, std::string_view full_name) {
    const auto [name_space, name] = llvm::StringRef(full_name).rsplit('.');
    return types.core_type(name_space, name);
}

const MethodDesc* method_taking(const TypeDesc* owner, std::string_view name, TypeList parameters) {
    for (const MethodDesc* method : owner->methods())
        if (method->name() == name && TypeList(method->signature().parameters) == parameters) return method;
    throw ResolveError(ResolveError::Cause::MissingMethod,
                       owner->full_name() + " lacks the overload of " + std::string(name) + " that aotc calls");
}

std::u16string to_utf16(std::string_view utf8) {
    llvm::SmallVector<llvm::UTF16, 128> units;
    if (!llvm::convertUTF8ToUTF16String(utf8, units)) throw InputError("'" + std::string(utf8) + "' is not UTF-8");
    return {units.begin(), units.end()};
}

} // namespace aotc::il
