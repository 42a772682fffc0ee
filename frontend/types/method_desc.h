// A method, on an exact owner and with exact generic arguments. Interned, lazy and thread-safe, as TypeDesc is.
#pragma once

#include "frontend/types/type_desc.h"

namespace aotc {

// The methods that array types have without declaring them (ECMA-335 II.14.2).
enum class ArrayMethod : uint8_t { None, Constructor, Get, Set, Address };

// What a synthetic method is for. The meaning belongs to whoever supplies its body.
struct SyntheticTag {
    uint8_t kind = 0; // not 0
    const void* subject = nullptr;
    uint64_t subject_hash = 0; // stable, and different for different subjects
};

class MethodDesc {
public:
    ~MethodDesc();

    TypeSystem& system() const { return owner_->system(); }
    uint64_t stable_hash() const { return hash_; }
    const TypeDesc* owner() const { return owner_; }
    std::string_view name() const { return name_; }
    std::string full_name() const;              // "System.Collections.Generic.List<System.Int32>::Add(System.Int32)"
    const Signature& signature() const;         // with the generic arguments substituted
    bool has_signature(const Signature&) const; // false, not an error, if its own does not resolve

    // The MethodDef row. Synthetic and array methods have no token, and array methods no assembly.
    const Assembly* assembly() const { return owner_->assembly(); }
    metadata::Token token() const { return token_; }
    uint32_t rva() const { return rva_; }
    bool has_il() const { return rva_ != 0; } // a body in metadata
    bool has_attribute(std::string_view name_space, std::string_view name) const;
    std::optional<metadata::ImplMapRow> pinvoke() const;

    // For List<int>.ConvertAll<long>: definition() is List<T>.ConvertAll<U>, uninstantiated() List<int>.ConvertAll<U>.
    const MethodDesc* definition() const { return definition_; }
    const MethodDesc* uninstantiated() const { return uninstantiated_; }
    TypeList arguments() const { return arguments_; } // the method's own
    GenericContext context() const { return {owner_->arguments(), arguments_}; }
    unsigned generic_parameter_count() const { return generic_parameter_count_; }
    bool is_generic() const { return generic_parameter_count_ != 0; }
    bool is_generic_definition() const { return is_generic() && arguments_.empty(); }
    const MethodDesc* instantiate(TypeList arguments) const; // itself, if neither generic nor given any
    const MethodDesc* substitute(const GenericContext&) const;

    uint16_t flags() const { return flags_; }           // metadata::method_flags
    uint16_t impl_flags() const { return impl_flags_; } // metadata::impl_flags
    bool is_static() const { return flags_ & metadata::method_flags::kStatic; }
    bool is_virtual() const { return flags_ & metadata::method_flags::kVirtual; }
    bool is_abstract() const { return flags_ & metadata::method_flags::kAbstract; }
    bool is_final() const { return flags_ & metadata::method_flags::kFinal; }
    bool is_new_slot() const { return flags_ & metadata::method_flags::kNewSlot; }
    bool is_pinvoke() const { return flags_ & metadata::method_flags::kPInvoke; }
    bool is_public() const { return (flags_ & metadata::method_flags::kAccessMask) == metadata::method_flags::kPublic; }
    bool is_no_inlining() const { return impl_flags_ & metadata::impl_flags::kNoInlining; }
    bool is_no_optimization() const { return impl_flags_ & metadata::impl_flags::kNoOptimization; }
    bool is_aggressive_inlining() const { return impl_flags_ & metadata::impl_flags::kAggressiveInlining; }
    bool is_synchronized() const { return impl_flags_ & metadata::impl_flags::kSynchronized; }
    bool is_internal_call() const { return impl_flags_ & metadata::impl_flags::kInternalCall; }
    bool is_runtime_implemented() const {
        return (impl_flags_ & metadata::impl_flags::kCodeTypeMask) == metadata::impl_flags::kRuntime;
    }
    bool is_constructor() const { return name_ == ".ctor"; }
    bool is_static_constructor() const { return name_ == ".cctor"; }

    ArrayMethod array_method() const { return array_method_; }
    bool is_synthetic() const { return tag_.kind != 0; }
    const SyntheticTag& synthetic() const { return tag_; }

private:
    friend class TypeDesc;
    friend class TypeSystem;

    MethodDesc(const TypeDesc* owner, uint64_t hash);
    MethodDesc(const TypeDesc* owner, uint64_t hash, const MethodDesc& generic);
    void load(metadata::Token);

    const TypeDesc* owner_;
    uint64_t hash_;
    std::string_view name_;
    const MethodDesc* definition_ = this;
    const MethodDesc* uninstantiated_ = this;
    llvm::SmallVector<const TypeDesc*, 1> arguments_;
    metadata::Token token_;
    uint32_t rva_ = 0;
    uint16_t flags_ = 0, impl_flags_ = 0, generic_parameter_count_ = 0;
    ArrayMethod array_method_ = ArrayMethod::None;
    SyntheticTag tag_;
    Lazy<Signature> signature_;
};

} // namespace aotc
