#include "opt/import/vector_site.h"

#include "frontend/runtime/vectors.h"

namespace aotc::import {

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
        if (!vector_access(type) || !lane_in(type)) return std::nullopt;
        if (!first) first = type;
    }
    if (!first) return std::nullopt;
    return VectorSite{site, {site.e, type_of(*vector_access(first)), *lane_in(first)}};
}

bool VectorSite::is_vector(size_t index) const { return vector_access(parameter(index)).has_value(); }

Value VectorSite::operator[](size_t index) const {
    return e.split(arguments[index], parameter(index), *pieces_of(parameter(index)))[0];
}

Vectors VectorSite::of_result() const { return {e, type_of(*vector_access(result_type())), *lane_in(result_type())}; }

Operand VectorSite::give(Value value) const {
    return result_type()->is_void() ? Operand() : e.join(value, result_type(), *pieces_of(result_type()));
}

} // namespace aotc::import
