#include "backend/explain/retention.h"

#include "frontend/types/casting.h"
#include "frontend/types/type_system.h"
#include "frontend/types/virtuals.h"

namespace aotc {
namespace {

using Kind = Need::Kind;

const MethodDesc* method_of(const Need& need) {
    if (need.kind == Kind::Address) return need.symbol()->method;
    return need.kind == Kind::Call ? need.method() : nullptr;
}

const TypeDesc* type_of(const Need& need) {
    if (need.kind == Kind::Address) return need.symbol()->type;
    return need.kind == Kind::Call || need.kind == Kind::Slot ? nullptr : need.type();
}

// What the need does with its type.
std::string use_of(const Need& need) {
    switch (need.kind) {
    case Kind::Allocation: return "allocated by";
    case Kind::TypeTest: return "tested for by";
    case Kind::Catch: return "caught by";
    case Kind::ClassInit: return "initialized by";
    case Kind::Address: return need.symbol()->kind == SymbolKind::RuntimeType ? "shown to reflection by" : "used by";
    default: return "used by";
    }
}

bool is_made_of(const TypeDesc* type, const TypeDesc* part) {
    const auto leads_to_part = [&](const TypeDesc* inner) { return inner == part || is_made_of(inner, part); };
    return (type->element() && leads_to_part(type->element())) || llvm::any_of(type->arguments(), leads_to_part);
}

// The reason may have no code, or be kept by the very thing that it keeps, so a chain does not go on from here.
std::string kept_for_reflection(const Root& root) {
    return "kept for reflection" + (root.reason ? " by " + root.reason->full_name() : "");
}

// The inline frame of the instruction that has the need.
uint32_t frame_of(const Function& function, const Need& need) {
    for (uint32_t index = 1; index < function.value_limit(); ++index) {
        const Inst& inst = function[Value(index)];
        const bool is_virtual = inst.op == Op::CallVirtual || inst.op == Op::VirtualTarget;
        const bool allocates = inst.op == Op::New || inst.op == Op::NewArray;
        if ((is_virtual ? slot_of(inst.method()) : inst.subject) == need.subject &&
            is_virtual == (need.kind == Kind::Slot) && allocates == (need.kind == Kind::Allocation))
            return inst.frame;
    }
    return 0;
}

} // namespace

Retention::Retention(Compilation& compilation, const Reachable& discovered)
    : runtime_(compilation.runtime), jobs_(compilation.jobs) {
    const auto examine = [&](llvm::ArrayRef<ReachedMethod> wave) {
        std::vector<Needs> needs;
        for (const ReachedMethod& reached : wave) {
            nearest_first_.push_back(reached.method);
            needs.push_back(jobs_[reached.method].needs);
        }
        return needs;
    };
    needed_ = find_reachable(runtime_, compilation.workers, examine, &discovered);
    find_inlined();
}

void Retention::find_inlined() {
    const auto add = [&](const MethodDesc* method, Place place) {
        if (!program().has_code(method)) inlined_.insert({method, place});
    };
    const auto add_folded = [&](const MethodDesc* host) {
        for (const auto& [call, decision] : jobs_[host].inlining)
            if (aotc::is_inlined(decision.reason)) add(decision.callee, {host, std::nullopt});
    };
    for (const MethodDesc* host : nearest_first_)
        for (const auto [index, frame] : llvm::enumerate(jobs_[host].optimized.ir->frames))
            add(frame.method, {host, uint32_t(index)});
    llvm::for_each(nearest_first_, add_folded);
    for (size_t index = 0; index < inlined_.size(); ++index) add_folded((inlined_.begin() + ptrdiff_t(index))->first);
}

Retention::Chain Retention::chain(const MethodDesc* method) const {
    Chain chain;
    while (is_inlined(method)) {
        const auto [host, frame] = inlined_.lookup(method);
        add_frames(chain, "inlined into", host, frame ? jobs_[host].optimized.ir->frames[*frame].caller : 0);
        method = host;
    }
    add_callers(chain, method);
    return chain;
}

// The most telling use counts, and of those the nearest.
Retention::Chain Retention::chain(const TypeDesc* type) const {
    const std::function<bool(const Need&)> uses[] = {
        [&](const Need& need) { return need.kind == Kind::Allocation && need.type() == type; },
        [&](const Need& need) { return type_of(need) == type; },
        [&](const Need& need) { return type_of(need) && is_made_of(type_of(need), type); },
    };
    for (const auto& is_use : uses) {
        for (const MethodDesc* user : nearest_first_) {
            const Needs& needs = jobs_[user].needs;
            const auto need = llvm::find_if(needs, is_use);
            if (need == needs.end()) continue;
            Chain chain;
            if (type_of(*need) != type) chain.push_back("part of " + type_of(*need)->full_name());
            add_link(chain, {use_of(*need), &*need}, user);
            add_callers(chain, user);
            return chain;
        }
        if (const Root* root = reflection_root(is_use)) return {kept_for_reflection(*root)};
    }
    return {"needed by the runtime"};
}

Retention::Link Retention::link(const MethodDesc* from, const MethodDesc* to) const {
    const Needs& needs = jobs_[from].needs;
    for (const Need& need : needs)
        if (method_of(need) == to) return {need.kind == Kind::Call ? "called by" : "its address is taken by", &need};
    if (const Root* root = reflection_root(to); root && root->reason == from) return {"kept for reflection by"};
    if (std::optional<Link> found = virtual_link(from, to)) return *found;
    for (const Need& need : needs) {
        const TypeDesc* type = type_of(need);
        if (!type || !type->is_named() || type->is_open()) continue;
        if (type == to->owner() && to->is_static_constructor()) return {"run at the type's first use by", &need};
        if (derives_from(type, to->owner()) && type->finalizer() == to)
            return {"finalizes " + type->full_name() + ", which is " + use_of(need), &need};
        if (type == to->owner()) return {"a member of a type that is " + use_of(need), &need};
    }
    return {"needed by"};
}

// It takes both a call and an object, and `from` brought whichever came later.
std::optional<Retention::Link> Retention::virtual_link(const MethodDesc* from, const MethodDesc* to) const {
    std::optional<Link> indirect;
    for (const auto& [slot, receivers, is_open] : program().slots) {
        for (const auto& [type, target] : receivers) {
            if (target != to) continue;
            const std::string answers = "answers " + slot->full_name() + " for " + type->full_name();
            for (const Need& need : jobs_[from].needs) {
                if (need.kind == Kind::Slot && need.method() == slot) return Link{answers + ", as called by", &need};
                if (type_of(need) == type && need.kind != Kind::TypeTest)
                    return Link{answers + ", which is " + use_of(need), &need};
            }
            if (!indirect) indirect = Link{answers + ", which is needed by"};
        }
    }
    return indirect;
}

const Root* Retention::reflection_root(llvm::function_ref<bool(const Need&)> is_sought) const {
    if (!program().late_roots) return nullptr;
    const auto root = llvm::find_if(*program().late_roots, [&](const Root& root) { return is_sought(root.need); });
    return root == program().late_roots->end() ? nullptr : &*root;
}

const Root* Retention::reflection_root(const MethodDesc* method) const {
    return reflection_root([&](const Need& need) { return method_of(need) == method; });
}

void Retention::add_link(Chain& chain, const Link& link, const MethodDesc* from) const {
    add_frames(chain, link.how, from, link.need ? frame_of(*jobs_[from].optimized.ir, *link.need) : 0);
}

void Retention::add_frames(Chain& chain, std::string how, const MethodDesc* host, uint32_t frame) const {
    for (; frame != 0; how = "inlined into") {
        const InlineFrame& inlined = jobs_[host].optimized.ir->frames[frame];
        chain.push_back(how + ' ' + inlined.method->full_name());
        frame = inlined.caller;
    }
    chain.push_back(how + ' ' + host->full_name());
}

void Retention::add_callers(Chain& chain, const MethodDesc* method) const {
    for (; const MethodDesc* from = needed_.reached_from.lookup(method); method = from)
        add_link(chain, link(from, method), from);
    for (const auto& [name, exported] : runtime_.exports())
        if (exported == method && !method->is_synthetic() && method->assembly() == runtime_.types.entry_assembly())
            return chain.push_back("exported as " + name);
    if (const Root* root = reflection_root(method)) return chain.push_back(kept_for_reflection(*root));
    // Whatever made its type or called its slot was a root too.
    chain.emplace_back(method->is_virtual() ? "an override that the runtime or reflection may call"
                                            : "needed by the runtime");
}

} // namespace aotc
