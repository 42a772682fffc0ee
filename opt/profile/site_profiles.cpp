#include "opt/profile/site_profiles.h"

#include "frontend/profile/names.h"
#include "frontend/runtime/symbol.h"
#include "frontend/types/type_system.h"
#include "opt/profile/il_blocks.h"
#include "opt/program/reachable.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>

namespace aotc {
namespace {

using profile::SiteKind;

// Of several things with one name, the first wins.
template <typename T> class NameIndex {
public:
    void add(const std::string& name, const T* thing) {
        exact_.try_emplace(name, thing);
        if (const std::string plain = profile::without_ordinals(name); plain != name)
            renumbered_.try_emplace(plain, thing);
    }

    const T* find(const std::string& name) const {
        const T* found = exact_.lookup(name);
        return found ? found : renumbered_.lookup(profile::without_ordinals(name));
    }

private:
    llvm::StringMap<const T*> exact_, renumbered_;
};

class Resolver {
public:
    explicit Resolver(const Reachable& reachable) {
        for (const TypeDesc* type : reachable.constructed) types_.add(type->full_name(), type);
        for (const MethodDesc* method : indirect_targets(reachable)) {
            const std::string name = method->full_name();
            methods_.add(name, method);
            methods_.add(name.substr(0, name.find('(')), method); // the JIT gives no parameters
        }
    }

    llvm::SmallVector<LikelyValue, 2> resolve(profile::SiteCounts& site) const {
        llvm::sort(site.seen,
                   [](const auto& a, const auto& b) { return std::tie(b.count, a.name) < std::tie(a.count, b.name); });
        double listed = 0;
        for (const profile::Observation& observation : site.seen) listed += observation.count;

        llvm::SmallVector<LikelyValue, 2> values;
        for (const auto& [name, count] : site.seen) {
            LikelyValue value{.share = float(count / std::max(site.total, listed))};
            if (identify(value, site.kind, name)) values.push_back(value);
        }
        return values;
    }

private:
    bool identify(LikelyValue& value, SiteKind kind, const std::string& name) const {
        if (kind == SiteKind::Length) return llvm::to_integer(name, value.length, 10);
        if (kind == SiteKind::Target)
            value.method = methods_.find(name);
        else
            value.type = types_.find(name);
        return value.method || value.type;
    }

    NameIndex<TypeDesc> types_;
    NameIndex<MethodDesc> methods_;
};

} // namespace

void SiteProfiles::add(const MethodDesc* method, std::vector<profile::SiteCounts> sites) {
    const std::scoped_lock lock(mutex_);
    if (!sites.empty()) unresolved_[method] = std::move(sites);
}

void SiteProfiles::resolve_names(const Reachable& reachable) {
    if (unresolved_.empty()) return;
    const Resolver resolver(reachable);
    for (auto& [method, sites] : unresolved_)
        for (profile::SiteCounts& site : sites)
            values_[{method, site.offset, uint32_t(site.kind)}] = resolver.resolve(site);
    unresolved_.shrink_and_clear();
}

llvm::ArrayRef<LikelyValue> SiteProfiles::at(const Function& function, Value site) const {
    const Inst& inst = function[site];
    const std::optional<SiteKind> kind = values_.empty() ? std::nullopt : site_kind(inst);
    if (!kind) return {};
    const auto found = values_.find({function.frames[inst.frame].method, inst.il_offset, uint32_t(*kind)});
    return found == values_.end() ? llvm::ArrayRef<LikelyValue>() : found->second;
}

std::vector<const MethodDesc*> indirect_targets(const Reachable& reachable) {
    std::vector<const MethodDesc*> targets;
    for (const Symbol* symbol : reachable.symbols)
        if (symbol->kind == SymbolKind::Method) targets.push_back(symbol->method);
    for (const CalledSlot& called : reachable.slots)
        for (const Receiver& receiver : called.receivers)
            if (!receiver.target->owner()->is_value_type()) targets.push_back(receiver.target);
    llvm::sort(targets, ByStableHash());
    targets.erase(llvm::unique(targets), targets.end());
    return targets;
}

} // namespace aotc
