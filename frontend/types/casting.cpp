// Casting, as ECMA-335 I.8.7 defines it and the runtime extends it.
#include "frontend/types/casting.h"

namespace aotc {
namespace {

// Signed and unsigned integers of one size are interchangeable in arrays. Boolean and Char are not integers.
TypeKind without_sign(TypeKind kind) {
    switch (kind) {
    case TypeKind::U1: return TypeKind::I1;
    case TypeKind::U2: return TypeKind::I2;
    case TypeKind::U4: return TypeKind::I4;
    case TypeKind::U8: return TypeKind::I8;
    case TypeKind::UIntPtr: return TypeKind::IntPtr;
    default: return kind;
    }
}

// Contravariance can lead a question back to itself, as in `class C : I<I<C>>`; the answer is then no.
class CastChecker {
public:
    bool can_cast(const TypeDesc* from, const TypeDesc* to) {
        if (from == to) return true;
        if (!from->is_reference_type() && !from->is_value_type()) return false;
        if (to->is_object()) return true;
        if (to->is_interface()) return implements(from, to);
        if (to->is_array())
            return from->kind() == to->kind() && from->rank() == to->rank() &&
                   elements_match(from->element(), to->element());
        return derives_from(from, to) || variant_match(from, to, false);
    }

    bool variant_match(const TypeDesc* from, const TypeDesc* to, bool of_array) {
        if (from == to) return true;
        if (from->definition() != to->definition() || from->arguments().size() != to->arguments().size()) return false;
        if (!of_array && !to->has_variance()) return false;
        for (unsigned i = 0; i < to->arguments().size(); ++i) {
            const TypeDesc *have = from->arguments()[i], *want = to->arguments()[i];
            if (have != want &&
                !(of_array ? elements_match(have, want) : argument_converts(have, want, to->variance(i))))
                return false;
        }
        return true;
    }

private:
    // By covariance, or as integers and enums of one size.
    bool elements_match(const TypeDesc* from, const TypeDesc* to) {
        if (from == to) return true;
        if (!from->is_value_type()) return reference_converts(from, to);
        return from->underlying()->is_primitive() &&
               without_sign(from->underlying()->kind()) == without_sign(to->underlying()->kind());
    }

    bool implements(const TypeDesc* from, const TypeDesc* interface) {
        TypeList implemented = from->interfaces();
        if (llvm::is_contained(implemented, interface)) return true;
        if (!interface->has_variance() && !from->is_vector()) return false;
        return variant_match(from, interface, false) || llvm::any_of(implemented, [&](const TypeDesc* candidate) {
                   return variant_match(candidate, interface, from->is_vector());
               });
    }

    bool argument_converts(const TypeDesc* from, const TypeDesc* to, Variance variance) {
        if (variance == Variance::Covariant) return reference_converts(from, to);
        return variance == Variance::Contravariant && reference_converts(to, from);
    }

    bool reference_converts(const TypeDesc* from, const TypeDesc* to) {
        if (!from->is_reference_type() || llvm::is_contained(pending_, std::pair(from, to))) return false;
        pending_.emplace_back(from, to);
        bool converts = can_cast(from, to);
        pending_.pop_back();
        return converts;
    }

    llvm::SmallVector<std::pair<const TypeDesc*, const TypeDesc*>, 4> pending_;
};

} // namespace

bool can_cast(const TypeDesc* from, const TypeDesc* to) { return CastChecker().can_cast(from, to); }

bool derives_from(const TypeDesc* type, const TypeDesc* base) {
    for (; type; type = type->base())
        if (type == base) return true;
    return false;
}

bool is_variant_match(const TypeDesc* from, const TypeDesc* to, bool of_array) {
    return CastChecker().variant_match(from, to, of_array);
}

} // namespace aotc
