// A counter is a plain increment of a static, so racing threads may lose a few counts. A site has a countdown, and
// calls the writer with its value only when that runs out, which is ever more seldom as the site gets hot.
#include "opt/profile/instrument.h"

#include "frontend/il/body.h"
#include "frontend/il/supplied.h"
#include "frontend/il/supplied/synthetic.h"
#include "frontend/profile/names.h"
#include "frontend/profile/outline.h"
#include "frontend/runtime/runtime.h"
#include "opt/phases/expand.h"
#include "opt/phases/phases.h"
#include "opt/profile/counter_plan.h"
#include "opt/profile/il_blocks.h"
#include "opt/profile/lower_counts.h"

#include <map>

namespace aotc {
namespace {

using profile::SiteKind;

constexpr uint32_t kWordSize = 8;
constexpr uint32_t kHistogramSlots = 12;
constexpr uint32_t kHistogramSize = kWordSize * (4 + 2 * kHistogramSlots); // the countdown comes first
constexpr int32_t kNotInProfile = -1;
constexpr float kSampled = 0.005F;

// Runs `emit` with a builder just before the first instruction of the block that `is_place` accepts.
void insert(Function& function, Block block, bool (*is_place)(const Inst&), llvm::function_ref<void(Builder&)> emit) {
    bool is_done = false;
    expand_block(function, block, [&](Builder& builder, InstGroup group) {
        if (!is_done && is_place(function[group[0]])) {
            emit(builder);
            is_done = true;
        }
    });
}

bool may_follow_other_code(const Inst& inst) {
    return inst.op != Op::Param && inst.op != Op::Phi && inst.op != Op::HandlerEntry;
}

class Prober {
public:
    Prober(Function& function, const IlBlocks& blocks, const TypeDesc* writer)
        : function_(function), blocks_(blocks), writer_(writer),
          outline_(il::body_to_compile(*function.runtime, function.method)),
          storage_(function.runtime->symbols.get(SymbolKind::Counters, function.method)) {}

    MethodProbes run() {
        const MethodDesc* method = function_.method;
        probes_ = {.method = method,
                   .shape = {.definition = profile::definition_name(method),
                             .instantiation = profile::instantiation_name(method),
                             .il_hash = outline_.hash,
                             .is_own = method->assembly() == method->system().entry_assembly(),
                             .blocks = outline_.blocks}};
        const auto node_count = int32_t(function_.block_limit());
        const std::vector<PlannedEdge> edges = plan_counters(function_, blocks_.reverse_post_order());
        std::vector<int32_t> steps;
        for (const PlannedEdge& edge : edges) {
            steps.insert(steps.end(), {int32_t(edge.from), int32_t(edge.to), int32_t(edge.source), record(edge)});
            if (edge.source == PlannedEdge::Source::Counter) count(edge);
        }
        for (const Block block : blocks_.reverse_post_order()) sample_sites(block);

        const profile::MethodCounts& shape = probes_.shape;
        probes_.plan = {node_count, int32_t(edges.size()), int32_t(shape.edges.size()), int32_t(shape.sites.size())};
        llvm::append_range(probes_.plan, steps);
        for (const profile::SiteCounts& site : shape.sites) probes_.plan.push_back(site.kind != SiteKind::Length);
        return std::move(probes_);
    }

private:
    // Returns the index of the profile's edge that this one adds to.
    int32_t record(const PlannedEdge& edge) {
        if (edge.from == Block::None) return kNotInProfile;
        const auto offsets = blocks_.il_edge(edge.from, edge.to);
        if (!offsets) return kNotInProfile;
        const auto [known, is_new] = edge_indexes_.try_emplace(*offsets, int32_t(probes_.shape.edges.size()));
        if (is_new) probes_.shape.edges.push_back({offsets->first, offsets->second, 0});
        return known->second;
    }

    // One that runs just as often as the edge.
    Block block_for(const PlannedEdge& edge) {
        if (edge.from == Block::None) return edge.to;
        const Op ending = function_[function_.terminator(edge.from)].op;
        if (ending != Op::Branch && ending != Op::Switch) return edge.from;
        return function_[edge.to].predecessors.size() == 1 ? edge.to : function_.split_edge(edge.from, edge.to);
    }

    void count(const PlannedEdge& edge) {
        const Value counter = function_.address(storage_, probes_.allocate(kWordSize));
        insert(function_, block_for(edge), may_follow_other_code,
               [&](Builder& builder) { builder.append({.op = Op::Count}, counter); });
    }

    void sample_sites(Block block) {
        if (llvm::none_of(function_[block].insts, [&](Value value) { return site_kind(function_[value]); })) return;
        expand_block(function_, block, [&](Builder& builder, InstGroup group) {
            const Inst& inst = function_[group[0]];
            const std::optional<SiteKind> kind = site_kind(inst);
            const profile::Outline::Call* call = kind ? outline_.call_at(inst.il_offset) : nullptr;
            if (call) sample(builder, group[0], *kind, *call);
        });
    }

    void sample(Builder& builder, Value site, SiteKind kind, const profile::Outline::Call& call) {
        const bool is_object = kind == SiteKind::Receiver || kind == SiteKind::Cast;
        const Value value = is_object ? function_.operands(site).front() : function_.operands(site).back();
        if (function_[value].has(effect::Floats) || function_[value].type != (is_object ? Type::Ref : Type::I64))
            return;

        const auto [histogram, is_new] = histograms_.try_emplace({call.offset, kind});
        if (is_new) {
            histogram->second = probes_.allocate(kHistogramSize);
            probes_.shape.sites.push_back({call.offset, kind, call.signature});
            probes_.shape.sites.back().seen.resize(kHistogramSlots);
        }
        Join done(builder);
        const Location start{function_.address(storage_), histogram->second, Place::Static};
        const Value countdown = builder.offset(builder.load(Access::I64, start), -1);
        builder.store(Access::I64, start, countdown);
        done.arrive_if(builder.compare(Condition::Ge, countdown, builder.i64(0)), 1 - kSampled);
        builder.call(writer_->get_method(is_object ? "SampleType" : "Sample"), Type::Void,
                     {function_.address(storage_, histogram->second), value});
        done.finish();
    }

    Function& function_;
    const IlBlocks& blocks_;
    const TypeDesc* writer_;
    const profile::Outline outline_;
    const Symbol* storage_;
    MethodProbes probes_{};
    std::map<std::pair<uint32_t, uint32_t>, int32_t> edge_indexes_;
    std::map<std::pair<uint32_t, SiteKind>, uint32_t> histograms_; // the copies of a `finally` share theirs
};

} // namespace

Instrumentation::Instrumentation(Runtime& runtime, std::string default_path)
    : default_path(std::move(default_path)), writer_(runtime.types.get_type(kSupportAssembly, "Aotc", "ProfileWriter")),
      shutdown_(runtime.types.core_type("System", "Environment")->get_method("ShutdownCore")) {}

void Instrumentation::instrument(Function& function) {
    const IlBlocks blocks(function);
    if (!blocks.has_il() || function.method->assembly() == writer_->assembly()) return;
    if (function.profiled_calls.value_or(0) == 0) estimate_probabilities(function);
    MethodProbes probes = Prober(function, blocks, writer_).run();
    call_writer(function);

    const std::scoped_lock lock(mutex_);
    probes_[function.method] = std::move(probes);
}

void Instrumentation::lower(Function& function) {
    // The writer may have inlined some of CoreLib.
    if (function.method->assembly() == writer_->assembly()) return remove_counts(function);
    const auto own = probes_.find(function.method);
    lower_counts(function, own == probes_.end() ? nullptr : &own->second);
}

// A return from Main and Environment.Exit both end in ShutdownCore, which has run the program's handlers by its end.
void Instrumentation::call_writer(Function& function) const {
    if (il::kind_of(function.method) == il::Synthetic::Main) {
        const Value table = function.address(function.runtime->symbols.get(SymbolKind::ProfileTable));
        const char* start = function.runtime->product == Product::Program ? "Start" : "StartInLibrary";
        insert(function, Function::kEntry, may_follow_other_code,
               [&](Builder& builder) { builder.call(writer_->get_method(start), Type::Void, table); });
    } else if (function.method == shutdown_) {
        for (const Block block : function.reverse_post_order())
            insert(
                function, block, [](const Inst& inst) { return inst.op == Op::Return; },
                [&](Builder& builder) { builder.call(writer_->get_method("Finish"), Type::Void, {}); });
    }
}

std::vector<const MethodProbes*> Instrumentation::probes() const {
    std::vector<const MethodProbes*> all;
    for (const auto& entry : probes_) all.push_back(&entry.second);
    std::ranges::sort(all, ByStableHash(), &MethodProbes::method);
    return all;
}

} // namespace aotc
