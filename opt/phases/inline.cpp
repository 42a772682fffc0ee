// Chooses the calls to inline.
//
// A call's benefit is its overhead plus what its arguments would fold away (opt/program/summary.h), times how often it
// runs. Its cost is the growth of the caller. Calls are taken best first while benefit per byte exceeds the threshold
// and the caller is within its budget; those that do not make it grow are always taken. Callees have mostly been
// optimized already, with their own callees in them, and the calls that they bring along are judged in the next round.
// There may be no next round, so those that cost nothing are taken at once.
#include "frontend/types/type_system.h"
#include "opt/analysis/weights.h"
#include "opt/ir/known.h"
#include "opt/options.h"
#include "opt/phases/inline_splice.h"
#include "opt/phases/program_phases.h"
#include "opt/program/summary.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <tuple>

namespace aotc {
namespace {

// Sizes and benefits are in estimated bytes of code.
constexpr uint32_t kLargestCaller = 24000; // even with AggressiveInlining
constexpr int32_t kFreeGrowth = 6;         // a call costs its caller this much in spills and moves
constexpr int32_t kColdAggressiveGrowth = 30;
constexpr double kCallBenefit = 40;
constexpr double kValueBenefit = 4;     // of each argument and result
constexpr double kDispatchBenefit = 40; // the call becomes direct, and may be inlined
constexpr double kRareCodeCost = 0.4;
constexpr double kOutstandingMerit = 30; // times the threshold: such a call may double the budget
constexpr unsigned kDeepestFreeCalls = 4;

// A call that training made this often, for each instruction that it executed, is as important as one on the main path
// of a warm method without a profile.
constexpr double kOrdinaryCallRate = 1.3e-6;
constexpr double kMostImportance = 400;

struct Policy {
    double importance;      // of a call that runs once for each call of the method
    double heaviest_weight; // beyond this, weights are guesses, or say nothing of the whole program
    uint32_t budget_factor; // the caller may grow to this many times its imported size...
    uint32_t budget_extra;  // ...and this much more
};

constexpr Policy kPolicies[] = {
    /* None */ {0, 0, 1, 0},
    /* Small */ {0.15, 1, 1, 100},
    /* Normal */ {1, 12, 2, 900},
    /* Full */ {1, 12, 4, 4000},
};

using enum InlineReason;

struct Site : InlineDecision {
    Value call;
    const Function* body;

    [[nodiscard]] bool is_mandatory() const { return reason < Profitable; } // whatever the threshold and the budget
};

class Chooser {
public:
    Chooser(const Function& function, const Surroundings& surroundings)
        : function_(function), surroundings_(surroundings), policy_(kPolicies[size_t(surroundings.effort)]) {}

    // Among the calls from `first` on.
    llvm::SmallVector<Site, 8> choose_free(uint32_t first) {
        llvm::SmallVector<Site, 8> sites;
        for (uint32_t index = first; index < function_.value_limit(); ++index) {
            if (function_[Value(index)].op != Op::Call) continue;
            const Site site = measure(Value(index));
            if (site.reason != NoGrowth) continue;
            sites.push_back(site);
            report(site);
        }
        return sites;
    }

    llvm::SmallVector<Site, 8> choose() {
        llvm::SmallVector<Site, 8> sites;
        int64_t size = 0;
        for (const Block block : function_.all_blocks()) {
            for (const Value value : function_[block].insts) {
                size += estimated_size(function_, value);
                if (function_[value].op != Op::Call) continue;
                const Site site = judge(value);
                is_inlined(site.reason) ? sites.push_back(site) : report(site);
            }
        }
        std::ranges::sort(sites, {}, [](const Site& site) {
            return std::tuple(!site.is_mandatory(), ~Weight(site.merit).rank(), site.call);
        });

        // What is mandatory counts as the caller's own code.
        int64_t budget = int64_t(surroundings_.imported_size) * policy_.budget_factor + policy_.budget_extra;
        for (Site& site : sites) {
            if (site.reason != NoGrowth && size + site.growth > limit_for(site, budget)) site.reason = OverBudget;
            if (site.is_mandatory()) budget += std::max(site.growth, 0);
            if (is_inlined(site.reason)) size += site.growth;
            report(site);
        }
        llvm::erase_if(sites, [](const Site& site) { return !is_inlined(site.reason); });
        return sites;
    }

private:
    // Earlier rounds may have spent the budget on calls that matter far less than those that they brought to light.
    int64_t limit_for(const Site& site, int64_t budget) const {
        if (site.is_mandatory()) return kLargestCaller;
        if (site.merit < kOutstandingMerit * surroundings_.options.inline_threshold) return budget;
        return std::min<int64_t>(budget * 2, std::max<int64_t>(budget, kLargestCaller));
    }

    // All that does not depend on how often the call runs. Unprofitable if the rest does.
    Site measure(Value call) {
        const Inst& inst = function_[call];
        const Callee callee = surroundings_.callee(inst.method());
        Site site{{inst.method(), function_.frames[inst.frame].method, inst.il_offset}, call, callee.body};
        if (const std::optional<InlineReason> obstacle = obstacle_at(call, callee)) {
            site.reason = *obstacle;
            return site;
        }

        const Summary& summary = callee.summary;
        const uint32_t gain = argument_gain(call, summary);
        // Some of the gain is code that goes, and some is only speed.
        site.growth =
            int32_t(summary.size - std::min(gain, summary.size) / 2) - int32_t(estimated_size(function_, call));
        const auto values = double(callee.body->parameters.size() + callee.body->results.size());
        site.benefit = kCallBenefit + kValueBenefit * values + gain + specialization(call, summary);
        if (site.growth <= kFreeGrowth && !surroundings_.options.stress.inlining) site.reason = NoGrowth;
        return site;
    }

    Site judge(Value call) {
        Site site = measure(call);
        if (site.reason != Unprofitable) return site;
        const Inst& inst = function_[call];
        if (const Stress::Seed seed = surroundings_.options.stress.inlining) {
            if (combine_hashes(*seed + inst.il_offset, inst.method()->stable_hash()) % 3 == 0) site.reason = Profitable;
            return site;
        }

        const Summary& summary = surroundings_.callee(inst.method()).summary;
        const Weight weight = importance(significance(function_.goal, weight_of(inst.block)));
        const double cost =
            std::max(site.growth - summary.rare_size * (1 - kRareCodeCost), site.growth * kRareCodeCost);
        const Weight merit = weight * (site.benefit / cost);
        site.merit = merit.per_call();
        const bool is_cold = weight.is_cold() || surroundings_.effort == Effort::Small;
        if (inst.method()->is_aggressive_inlining() && (!is_cold || site.growth <= kColdAggressiveGrowth))
            site.reason = Aggressive;
        else
            site.reason = Weight(surroundings_.options.inline_threshold).exceeds(merit) ? Unprofitable : Profitable;
        return site;
    }

    void report(Site site) {
        if (!surroundings_.decisions) return;
        site.frequency = weight_of(function_[site.call].block).per_call();
        surroundings_.decisions->insert_or_assign(index_of(site.call), InlineDecision(site));
    }

    // The profile can only add to it, since real runs may do what training did not.
    Weight importance(Weight weight) const {
        const double local = policy_.importance * std::min(weight.per_call(), policy_.heaviest_weight);
        if (surroundings_.effort < Effort::Normal) return Weight(local);
        const double measured = weight.per_call() * surroundings_.call_rate / kOrdinaryCallRate;
        return Weight(std::max(local, std::min(measured, kMostImportance)));
    }

    std::optional<InlineReason> obstacle_at(Value call, const Callee& callee) const {
        const Inst& inst = function_[call];
        if (const auto obstacle = inline_obstacle(inst.method(), callee.summary, surroundings_.options))
            return obstacle;
        if (!callee.body) return Forbidden;
        if (callee.summary.has_try && function_.is_in_filter(inst.block)) return TryInFilter;

        // A function pointer may have been called with another signature than its method's.
        const Function& body = *callee.body;
        const auto argument_fits = [&](Value argument, Type type) {
            return is_usable_as(function_[argument].type, type);
        };
        if (!std::ranges::equal(function_.operands(call), body.parameters, argument_fits) ||
            (inst.type != Type::Void && (body.results.empty() || !is_usable_as(body.results[0], inst.type))))
            return OtherSignature;

        for (uint32_t frame = inst.frame;; frame = function_.frames[frame].caller) {
            if (function_.frames[frame].method == body.method) return Recursive;
            if (frame == 0) return std::nullopt;
        }
    }

    uint32_t argument_gain(Value call, const Summary& summary) const {
        uint32_t gain = 0;
        for (const auto [argument, gains] : llvm::zip_equal(function_.operands(call), summary.parameters)) {
            const Inst& inst = function_[argument];
            if (inst.op == Op::SlotAddress)
                gain += gains.stack_slot;
            else if (inst.type == Type::Ref && exact_type(function_, argument))
                gain += gains.known_object;
            else if (inst.has(effect::Floats))
                gain += gains.constant;
        }
        return gain;
    }

    // What a copy of the callee saves at run time by knowing which objects it is given.
    double specialization(Value call, const Summary& summary) const {
        double benefit = 0;
        for (const auto [argument, gains] : llvm::zip_equal(function_.operands(call), summary.parameters))
            if (gains.dispatches && exact_type(function_, argument)) benefit += kDispatchBenefit * gains.dispatches;
        return benefit;
    }

    Weight weight_of(Block block) {
        if (block == Function::kEntry) return Weight(1);
        if (!weights_) weights_ = block_weights(function_);
        return (*weights_)[block];
    }

    const Function& function_;
    const Surroundings& surroundings_;
    const Policy& policy_;
    std::optional<BlockWeights> weights_;
};

void splice_all(Function& function, llvm::ArrayRef<Site> sites) {
    SideTable<Value, const Function*> callees(function.value_limit());
    llvm::SmallVector<bool, 64> has_site(function.block_limit());
    for (const Site& site : sites) {
        callees[site.call] = site.body;
        has_site[index_of(function[site.call].block)] = true;
    }
    for (uint32_t index = 1; index < has_site.size(); ++index) {
        if (!has_site[index]) continue;
        expand_block(function, Block(index), [&](Builder& builder, InstGroup group) {
            if (const Function* callee = callees[group[0]]) splice(builder, group, *callee);
        });
    }
    function.sweep();
}

} // namespace

std::optional<InlineReason> inline_obstacle(const MethodDesc* method, const Summary& summary,
                                            const CodeOptions& options) {
    if (method->is_no_inlining() || method->is_no_optimization() || method->is_static_constructor()) return Forbidden;
    // The IR takes the static areas to have always been there. So their making stays apart from the code that follows
    // it, which could otherwise share an address that was read too early.
    if (method->name() == "InitializeGlobalTablesForModule" && method->owner()->name() == "StartupCodeHelpers")
        return Forbidden;
    if (!summary.returns) return NeverReturns;
    if (summary.needs_own_frame) return NeedsOwnFrame;
    if (!method->is_aggressive_inlining() && summary.il_size > options.inline_il_limit) return TooMuchIl;
    return std::nullopt;
}

Changes inline_calls(Function& function, const Surroundings& surroundings) {
    llvm::SmallVector<Site, 8> sites = Chooser(function, surroundings).choose();
    if (sites.empty()) return {};
    for (unsigned depth = 0; !sites.empty(); ++depth) {
        const uint32_t first_new = function.value_limit();
        splice_all(function, sites);
        if (depth == kDeepestFreeCalls) break;
        sites = Chooser(function, surroundings).choose_free(first_new);
    }
    return change::Everything;
}

} // namespace aotc
