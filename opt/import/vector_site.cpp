#include "opt/import/vector_site.h"

#include "frontend/runtime/vectors.h"
#include "opt/import/calls.h"

namespace aotc::import {
namespace {

bool is_vector_tuple(const TypeDesc* type) {
    return type->kind() == TypeKind::Struct && type->name().starts_with("ValueTuple`") &&
           vector_access(type->arguments()[0]);
}

const TypeDesc* first_part(const TypeDesc* type) { return is_vector_tuple(type) ? type->arguments()[0] : type; }

// A tuple's are its vectors, however large it is.
Pieces parts_of(const TypeDesc* type) {
    if (!is_vector_tuple(type)) return *pieces_of(type);
    Pieces parts;
    for (const FieldDesc* field : type->fields())
        if (!field->is_static()) parts.push_back({field->offset(), *vector_access(field->type())});
    return parts;
}

Vectors vectors_of(Emitter& e, const TypeDesc* type) {
    return {e, type_of(*vector_access(first_part(type))), *lane_in(first_part(type))};
}

} // namespace

std::optional<Lane> lane_in(const TypeDesc* type) {
    if (vector_access(type)) {
        if (type->arguments().empty()) return Lane::F32;
        type = type->arguments()[0];
    }
    switch (type->kind()) {
    case TypeKind::I1: return Lane::I8;
    case TypeKind::U1: return Lane::U8;
    case TypeKind::I2: return Lane::I16;
    case TypeKind::U2: return Lane::U16;
    case TypeKind::I4: return Lane::I32;
    case TypeKind::U4: return Lane::U32;
    case TypeKind::I8:
    case TypeKind::IntPtr: return Lane::I64;
    case TypeKind::U8:
    case TypeKind::UIntPtr: return Lane::U64;
    case TypeKind::R4: return Lane::F32;
    case TypeKind::R8: return Lane::F64;
    default: return std::nullopt;
    }
}

std::optional<VectorSite> VectorSite::of(const Site& site) {
    const Signature& signature = site.method->signature();
    if (signature.has_this) return std::nullopt;
    const TypeDesc* first = nullptr;
    for (size_t index = 0; index <= signature.parameters.size(); ++index) {
        const TypeDesc* type = index < signature.parameters.size() ? signature.parameters[index] : signature.result;
        if (type->is_void() || scalar_access(type)) continue;
        if (!vector_access(first_part(type)) || !lane_in(first_part(type))) return std::nullopt;
        if (!first) first = type;
    }
    if (!first) return std::nullopt;
    return VectorSite{site, vectors_of(site.e, first)};
}

bool VectorSite::is_vector(size_t index) const { return vector_access(parameter(index)).has_value(); }

Value VectorSite::operator[](size_t index) const { return list(index)[0]; }

llvm::SmallVector<Value, 4> VectorSite::list(size_t index) const {
    return e.split(arguments[index], parameter(index), parts_of(parameter(index)));
}

Vectors VectorSite::of_parameter(size_t index) const { return vectors_of(e, parameter(index)); }
Vectors VectorSite::of_result() const { return vectors_of(e, result_type()); }
size_t VectorSite::result_count() const { return parts_of(result_type()).size(); }

Operand VectorSite::give(llvm::ArrayRef<Value> values) const {
    return result_type()->is_void() ? Operand() : e.join(values, result_type(), parts_of(result_type()));
}

Value instruction(Emitter& e, Op op, std::string_view name, Type result, llvm::ArrayRef<Value> operands,
                  std::optional<int64_t> immediate) {
    return e.emit({.op = op,
                   .type = result,
                   .detail = immediate.has_value(),
                   .number = immediate.value_or(0),
                   .subject = e.runtime.symbols.external(name)},
                  operands);
}

Value choice_of_instructions(Emitter& e, std::string_view name, Type result, llvm::ArrayRef<Value> operands,
                             int64_t choices) {
    return e.emit({.op = Op::MachineChoice,
                   .type = result,
                   .detail = 1,
                   .number = choices,
                   .subject = e.runtime.symbols.external(name)},
                  operands);
}

void throw_out_of_range_if(Emitter& e, Value test) {
    e.when(test, kAlmostNever, [&] {
        call_helper(e, Helper::ThrowArgumentOutOfRange, {});
        e.end_unreachable();
    });
}

} // namespace aotc::import
