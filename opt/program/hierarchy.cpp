#include "opt/program/hierarchy.h"

#include "frontend/runtime/dispatch.h"
#include "frontend/types/casting.h"
#include "frontend/types/type_system.h"
#include "opt/program/reachable.h"
#include "opt/program/templates.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <mutex>

namespace aotc {
namespace {

constexpr TypeFamily kDynamicCasters = 0;

// Equal for any two generic arguments that a conversion may exchange.
uint64_t interchangeable_key(const TypeDesc* argument) {
    if (argument->is_reference_type()) return 0;
    return argument->underlying()->is_primitive() ? argument->underlying()->size() : argument->stable_hash();
}

TypeFamily family_of(const TypeDesc* type) {
    if (type->is_array()) return family_of(type->base());
    uint64_t hash = type->stable_hash();
    if (has_lenient_casts(type)) {
        hash = type->definition()->stable_hash();
        for (const TypeDesc* argument : type->arguments()) hash = combine_hashes(hash, interchangeable_key(argument));
    }
    return hash >> 1; // DenseMap reserves the highest keys
}

} // namespace

llvm::SmallVector<TypeFamily, 2> families_of(const TypeDesc* type) {
    if (type->is_interface()) return {family_of(type), kDynamicCasters};
    return {family_of(type)};
}

llvm::SmallVector<TypeFamily, 16> families_above(const TypeDesc* type) {
    llvm::SmallVector<TypeFamily, 16> families;
    for (const TypeDesc* base = type; base; base = base->base()) families.push_back(family_of(base));
    if (casts_dynamically(type))
        families.push_back(kDynamicCasters);
    else
        for (const TypeDesc* interface : type->interfaces()) families.push_back(family_of(interface));
    llvm::sort(families);
    families.erase(std::unique(families.begin(), families.end()), families.end());
    return families;
}

bool can_have_objects(const TypeDesc* type) {
    if (type->is_open() || type->is_generic_definition()) return false;
    if (type->is_array()) return true;
    return type->is_named() && !type->is_void() && !type->is_interface() && !type->is_abstract() &&
           !type->is_byref_like() && !type->is_nullable();
}

bool has_lenient_casts(const TypeDesc* type) {
    constexpr std::string_view kGeneric = "System.Collections.Generic";
    return type->is_array() || type->has_variance() || type->is(kGeneric, "IList`1") ||
           type->is(kGeneric, "ICollection`1") || type->is("System", "SZGenericArrayEnumerator`1");
}

Hierarchy::Hierarchy(llvm::ArrayRef<const TypeDesc*> constructed) {
    for (const TypeDesc* type : constructed)
        if (can_have_objects(type))
            for (const TypeFamily family : families_above(type)) below_[family].push_back(type);
}

Hierarchy::Hierarchy(const Reachable& reachable) : Hierarchy(reachable.constructed) {
    templates_ = reachable.templates;
}

bool Hierarchy::is_open(const TypeDesc* type) const {
    if (!templates_) return false;
    if (type->is_canonical()) return true;
    const auto family = below_.find(family_of(type));
    return templates_->may_have_instance(type, family != below_.end() && llvm::is_contained(family->second, type));
}

llvm::ArrayRef<const TypeDesc*> Hierarchy::instances_of(const TypeDesc* type) const {
    if (type->is_nullable()) type = type->arguments()[0];
    {
        const std::shared_lock lock(mutex_);
        if (const auto known = instances_.find(type); known != instances_.end()) return known->second;
    }
    std::vector<const TypeDesc*> instances;
    for (const TypeFamily key : families_of(type))
        if (const auto family = below_.find(key); family != below_.end())
            llvm::copy_if(family->second, std::back_inserter(instances), [&](const TypeDesc* candidate) {
                return key == kDynamicCasters || can_cast(candidate, type);
            });
    if (is_open(type))
        for (const unsigned index : {0, 1}) {
            const TypeDesc* unknown = type->system().placeholder(index);
            instances.push_back(type->is_array() ? unknown->vector_type() : unknown);
        }
    const std::lock_guard lock(mutex_);
    return instances_.try_emplace(type, std::move(instances)).first->second;
}

} // namespace aotc
