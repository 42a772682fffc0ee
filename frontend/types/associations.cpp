#include "frontend/types/associations.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

bool Association::is_public() const {
    return llvm::any_of(accessors, [](const Accessor& accessor) { return accessor.method->is_public(); });
}

std::vector<Association> associations_of(const TypeDesc* type) {
    using metadata::Table;
    std::vector<Association> associations;
    if (!type->token()) return associations;
    const metadata::Module& module = type->assembly()->module();
    const auto add = [&](metadata::Token token, std::string_view name) {
        Association& association = associations.emplace_back(Association{token, name});
        for (const uint32_t row : module.semantics_of(token)) {
            const metadata::MethodSemanticsRow accessor = module.method_semantics(row);
            const MethodDesc* method = type->assembly()->resolve_method(accessor.method);
            if (method->owner() == type->definition())
                association.accessors.push_back({accessor.semantics, type->member(method)});
        }
    };
    for (const uint32_t row : module.properties_of(type->token().row()))
        add({Table::Property, row}, module.property(row).name);
    for (const uint32_t row : module.events_of(type->token().row())) add({Table::Event, row}, module.event(row).name);
    return associations;
}

} // namespace aotc
