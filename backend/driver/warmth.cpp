// Nothing says which parts of the user's code and packages are hot, so all that likely paths reach are warm. Within the
// class library the guess is carried from call to call: each branch on the way cools it, and each loop warms it again.
// That leaves out the library's long tail of lazy initialization, fallbacks and rare formats. Outside CoreLib and its
// companions it cools half as fast: a program has those assemblies because it uses them, and parsers branch a lot.
#include "backend/driver/warmth.h"

#include "frontend/types/type_system.h"
#include "frontend/types/virtuals.h"
#include "opt/analysis/weights.h"

#include <llvm/Support/Path.h>

#include <cmath>
#include <queue>

namespace aotc {
namespace {

// How much less often a method runs than the user's code that leads to it. Whole steps make the search end, and give
// the same answer in any order.
using Chill = int;
constexpr double kStepsPerHalving = 4;
constexpr Chill kLeastCold = 28;
constexpr Chill kMostChill = 100;
constexpr Chill kDelegateChill = 16; // cold code may make the delegate that warm code calls

Chill chill_of(double frequency) { return Chill(std::lround(-kStepsPerHalving * std::log2(frequency))); }

struct CallSite {
    const MethodDesc* method;
    bool is_virtual;
    Chill chill;
};

using CallSites = llvm::SmallVector<CallSite, 0>;

CallSites likely_calls(const Function& function) {
    constexpr double kRarest = 1e-9;
    const auto calls = [](const Inst& inst) {
        return inst.op == Op::Call || inst.op == Op::CallVirtual || inst.op == Op::VirtualTarget;
    };
    const SideTable<Block, bool> is_rare = rare_blocks(function);
    std::optional<BlockWeights> weights;
    CallSites sites;
    for (uint32_t index = 1; index < function.value_limit(); ++index) {
        const Inst& inst = function[Value(index)];
        if (!calls(inst) || is_rare[inst.block]) continue;
        if (inst.block != Function::kEntry && !weights) weights = block_weights(function);
        const double weight = inst.block == Function::kEntry ? 1 : (*weights)[inst.block].per_call();
        const bool is_virtual = inst.op != Op::Call;
        sites.push_back({is_virtual ? slot_of(inst.method()) : inst.method(), is_virtual, chill_of(weight + kRarest)});
    }
    return sites;
}

class Search {
public:
    Search(Compilation& compilation, const Reachable& discovered)
        : jobs_(compilation.jobs), discovered_(discovered), runtime_(compilation.runtime),
          core_folder_(llvm::sys::path::parent_path(runtime_.types.core_library()->path())),
          pack_folder_(llvm::sys::path::parent_path(core_folder_)) {
        std::vector<std::pair<const MethodJob*, Node*>> nodes;
        methods_.reserve(jobs_.size());
        for (const MethodJob& job : jobs_) nodes.emplace_back(&job, &methods_[job.method]);
        compilation.workers.for_each(nodes.size(), [&](size_t index) {
            const auto [job, node] = nodes[index];
            node->calls = likely_calls(*job->imported.ir);
            if (lies_in(job->method, core_folder_)) return;
            for (CallSite& call : node->calls) call.chill = std::min(call.chill, call.chill / 2);
        });
    }

    llvm::DenseSet<const MethodDesc*> run() {
        add_roots();
        while (!unvisited_.empty()) {
            const auto [chill, node] = unvisited_.top();
            unvisited_.pop();
            if (chill == node->chill) visit(*node);
        }
        llvm::DenseSet<const MethodDesc*> warm;
        for (const auto& [method, node] : methods_)
            if (node.chill < kLeastCold) warm.insert(method);
        return warm;
    }

private:
    struct Node {
        CallSites calls;
        Chill chill = kMostChill + 1; // not reached
    };
    using Visit = std::pair<Chill, const Node*>;

    void add_roots() {
        for (const Export& entry : runtime_.exports())
            if (!entry.method->is_synthetic()) reach(entry.method, kDelegateChill); // not start-up
        for (const MethodDesc* helper : runtime_.late_helpers()) reach(helper, 0);
        for (const MethodJob& job : jobs_) {
            if (job.method->assembly() == runtime_.types.entry_assembly()) reach(job.method, 0);
            for (const Need& need : job.needs)
                if (need.kind == Need::Kind::Address && is_code(need.symbol()))
                    reach(need.symbol()->method, kDelegateChill);
        }
    }

    static bool is_code(const Symbol* symbol) {
        return symbol->kind == SymbolKind::Method || symbol->kind == SymbolKind::UnboxingStub;
    }

    static bool lies_in(const MethodDesc* method, std::string_view folder) {
        return !method->assembly() || method->assembly()->path().starts_with(folder);
    }

    void reach(const MethodDesc* method, Chill chill) {
        const Summary& summary = jobs_[method].imported.summary;
        if (!summary.returns && !summary.has_loop) return; // it only throws
        chill = lies_in(method, pack_folder_) ? std::clamp(chill, 0, kMostChill) : 0;
        Node& node = methods_.find(method)->second;
        if (chill < node.chill) unvisited_.emplace(node.chill = chill, &node);
    }

    void visit(const Node& node) {
        for (const CallSite& call : node.calls) {
            const Chill chill = node.chill + call.chill;
            if (!call.is_virtual) {
                reach(call.method, chill);
                continue;
            }
            const auto [slot, is_new] = slots_.try_emplace(call.method, chill);
            if (!is_new && slot->second <= chill) continue;
            slot->second = chill;
            const llvm::ArrayRef<Receiver> receivers = discovered_.receivers(call.method);
            for (const Receiver& receiver : receivers)
                reach(receiver.target, chill + chill_of(1 / std::sqrt(double(receivers.size()))));
        }
    }

    MethodJobs& jobs_;
    const Reachable& discovered_;
    Runtime& runtime_;
    const llvm::StringRef core_folder_;
    const llvm::StringRef pack_folder_;
    llvm::DenseMap<const MethodDesc*, Node> methods_;
    llvm::DenseMap<const MethodDesc*, Chill> slots_;
    std::priority_queue<Visit, std::vector<Visit>, std::greater<>> unvisited_;
};

} // namespace

llvm::DenseSet<const MethodDesc*> guess_warm_methods(Compilation& compilation, const Reachable& discovered) {
    return Search(compilation, discovered).run();
}

} // namespace aotc
