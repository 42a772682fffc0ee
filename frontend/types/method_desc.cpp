// A method's definition reads its MethodDef row; its copies on instantiated owners, and its own instantiations, share
// that and substitute their arguments into the signature.
#include "frontend/types/method_desc.h"

#include "frontend/types/signature_reader.h"
#include "frontend/types/type_system.h"

namespace aotc {

MethodDesc::MethodDesc(const TypeDesc* owner, uint64_t hash) : owner_(owner), hash_(hash) {}

MethodDesc::MethodDesc(const TypeDesc* owner, uint64_t hash, const MethodDesc& generic)
    : owner_(owner), hash_(hash), name_(generic.name_), definition_(generic.definition_), token_(generic.token_),
      rva_(generic.rva_), flags_(generic.flags_), impl_flags_(generic.impl_flags_),
      generic_parameter_count_(generic.generic_parameter_count_) {}

MethodDesc::~MethodDesc() = default;

void MethodDesc::load(metadata::Token token) {
    const metadata::Module& module = assembly()->module();
    metadata::MethodDefRow row = module.method_def(token.row());
    token_ = token;
    name_ = row.name;
    flags_ = row.flags;
    impl_flags_ = row.impl_flags;
    bool is_il = (impl_flags_ & metadata::impl_flags::kCodeTypeMask) == 0;
    rva_ = is_il ? row.rva : 0;
    generic_parameter_count_ = uint16_t(module.generic_params_of(token).size());
}

const Signature& MethodDesc::signature() const {
    return signature_.get([&] {
        if (definition_ != this) return definition_->signature().substitute(context());
        const metadata::Module& module = assembly()->module();
        Signature declared = SignatureReader(*assembly(), module.method_def(token_.row()).signature).method();
        if (declared.has_this == is_static() || declared.generic_parameter_count != generic_parameter_count_)
            module.fail("the signature of " + owner_->full_name().append("::").append(name_) +
                        " does not fit the method");
        return declared;
    });
}

// One overload that mentions an optional reference must not hide the others.
bool MethodDesc::has_signature(const Signature& wanted) const {
    try {
        return signature() == wanted;
    } catch (const ResolveError&) {
        return false;
    }
}

bool MethodDesc::has_attribute(std::string_view name_space, std::string_view name) const {
    return token_ && assembly()->module().find_attribute(token_, name_space, name);
}

std::optional<metadata::ImplMapRow> MethodDesc::pinvoke() const {
    if (!token_ || !is_pinvoke()) return std::nullopt;
    return assembly()->module().impl_map_of(token_.row());
}

const MethodDesc* MethodDesc::instantiate(TypeList arguments) const {
    return arguments.empty() ? this : system().instantiate(this, arguments);
}

const MethodDesc* MethodDesc::substitute(const GenericContext& context) const {
    if (!owner_->is_open() && llvm::none_of(arguments_, std::mem_fn(&TypeDesc::is_open))) return this;
    const TypeDesc* owner = owner_->substitute(context);
    if (array_method_ != ArrayMethod::None)
        return system().array_method(owner, array_method_, unsigned(signature().parameters.size()));
    llvm::SmallVector<const TypeDesc*, 4> arguments;
    for (const TypeDesc* argument : arguments_) arguments.push_back(argument->substitute(context));
    return owner->member(uninstantiated_)->instantiate(arguments);
}

} // namespace aotc
