#include "opt/program/summary.h"

#include "frontend/il/body.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/types/field_desc.h"
#include "opt/analysis/loop_shape.h"
#include "opt/analysis/weights.h"

#include <algorithm>

namespace aotc {
namespace {

constexpr uint32_t kArgumentSize = 3;
constexpr uint32_t kFoldedTestGain = 16; // the test, its branch and some of one side
constexpr uint32_t kDirectCallGain = 40; // it may be inlined in turn
constexpr uint32_t kSplitSlotGain = 20;  // the caller's own accesses go too
constexpr uint32_t kMostGain = 120;

uint32_t size_without_operands(const Inst& inst) {
    switch (inst.op) {
    case Op::Param:
    case Op::Result:
    case Op::Return:
    case Op::Narrow:
    case Op::Expose:
    case Op::KeepAlive:
    case Op::Count: // so that an instrumented program inlines as a plain one does
    case Op::Unreachable: return 0;
    case Op::Jump:
    case Op::Phi:
    case Op::CheckNull: return 1;
    case Op::Load:
    case Op::Branch: return 4;
    case Op::Store: return inst.access() == Access::Ref && inst.place != Place::Stack ? 12 : 5;
    case Op::Call:
    case Op::CallIndirect:
    case Op::CallNative:
    case Op::ThrowIf: return 5;
    case Op::CheckBounds:
    case Op::CallVirtual:
    case Op::VirtualTarget:
    case Op::GcStatics:
    case Op::Throw:
    case Op::Div:
    case Op::UDiv:
    case Op::Rem:
    case Op::URem: return 8;
    case Op::Zero:
    case Op::TypeObject:
    case Op::New:
    case Op::NewArray: return 14;
    case Op::Copy:
    case Op::IsInstance:
    case Op::InitClass:
    case Op::HandlerEntry: return 20;
    case Op::CheckCast:
    case Op::CheckArrayStore:
    case Op::ThreadStatics:
    case Op::Switch:
    case Op::EnterTry: return 30;
    default: return 3;
    }
}

void add_gain(uint16_t& total, uint32_t gain) { total = uint16_t(std::min(total + gain, kMostGain)); }

bool dispatches(const Inst& inst) {
    if (inst.op != Op::Load) return inst.op == Op::CallVirtual || inst.op == Op::VirtualTarget;
    return inst.field() ? inst.field()->owner()->is("System", "Delegate") && inst.type == Type::I64
                        : inst.place == Place::Immutable && inst.number == layout::kMethodTable;
}

class Summarizer {
public:
    explicit Summarizer(const Function& function) : function_(function), origin_(function.value_limit(), kNoParameter) {
        summary_.parameters.resize(function.parameters.size());
        summary_.il_size = function.method ? il::code_size(function.method) : 0;
        summary_.needs_own_frame = function.called_from_native;
        escapes_.resize(function.parameters.size());
    }

    Summary run() {
        const SideTable<Block, bool> is_rare = rare_blocks(function_);
        summary_.has_loop = may_have_loops(function_);
        for (const Block block : function_.all_blocks())
            for (const Value value : function_[block].insts) visit(value, is_rare[block]);
        for (size_t index = 0; index < escapes_.size(); ++index) {
            uint16_t& gain = summary_.parameters[index].stack_slot;
            if (escapes_[index])
                gain = 0;
            else
                add_gain(gain, kSplitSlotGain);
        }
        return std::move(summary_);
    }

private:
    static constexpr int kNoParameter = -1;

    void visit(Value value, bool is_rare) {
        const Inst& inst = function_[value];
        const uint32_t size = estimated_size(function_, value);
        summary_.size += size;
        if (is_rare) summary_.rare_size += size;
        if (inst.op == Op::Return) visit_return(value);
        summary_.has_try |= inst.op == Op::EnterTry;
        summary_.needs_own_frame |= inst.op == Op::StackAlloc || (inst.flags & kTransition);

        if (inst.op == Op::Param) origin_[value] = int(inst.number);
        const llvm::ArrayRef<Value> operands = function_.operands(value);
        for (size_t position = 0; position < operands.size(); ++position)
            if (const int parameter = origin_[operands[position]]; parameter != kNoParameter)
                visit_use(value, position, parameter);
    }

    void visit_return(Value value) {
        const bool is_first = !std::exchange(summary_.returns, true);
        if (function_.operands(value).empty()) return;
        const ValueFacts facts = ValueFacts::of(function_, function_.operand(value, 0));
        if (is_first)
            summary_.result = facts;
        else
            summary_.result.merge(facts);
    }

    void visit_use(Value user, size_t position, int parameter) {
        const Inst& inst = function_[user];
        const uint32_t size = estimated_size(function_, user);
        Summary::ParameterGains& gains = summary_.parameters[parameter];
        const auto others_are_constant = [&] {
            return llvm::count_if(function_.operands(user),
                                  [&](Value operand) { return !function_[operand].has(effect::Floats); }) == 1;
        };
        if (summary_.has_loop && position == 0 && dispatches(inst)) {
            if (!weights_) weights_ = block_weights(function_);
            add_gain(gains.dispatches, uint32_t(std::min<double>((*weights_)[inst.block].per_call(), kMostGain)));
        }
        switch (inst.op) {
        case Op::CheckNull: return;
        case Op::Load:
        case Op::Store:
            if (position != 0) break;
            add_gain(gains.known_object, size / 2);
            [[fallthrough]];
        case Op::Copy:
        case Op::Zero: return add_gain(gains.stack_slot, size);
        case Op::CallVirtual:
            if (position == 0) add_gain(gains.known_object, kDirectCallGain);
            break;
        case Op::CallIndirect: // of a delegate, perhaps
            if (position + 1 == function_.operands(user).size()) add_gain(gains.constant, kDirectCallGain);
            break;
        case Op::IsInstance:
        case Op::CheckCast: add_gain(gains.known_object, size); break;
        case Op::Branch:
        case Op::Switch: add_gain(gains.constant, size + kFoldedTestGain); break;
        case Op::Div:
        case Op::UDiv:
        case Op::Rem:
        case Op::URem:
            if (position == 1) add_gain(gains.constant, kDirectCallGain);
            break;
        default:
            if (inst.op == Op::Phi || inst.has(effect::Calls | effect::Terminates) || !others_are_constant()) break;
            origin_[user] = parameter;
            return add_gain(gains.constant, size);
        }
        escapes_[parameter] = true;
    }

    const Function& function_;
    Summary summary_;
    SideTable<Value, int> origin_; // the parameter of which a value is a pure function
    llvm::SmallVector<bool, 8> escapes_;
    std::optional<BlockWeights> weights_;
};

} // namespace

Summary summarize(const Function& function) { return Summarizer(function).run(); }

SideTable<Block, bool> rare_blocks(const Function& function) {
    SideTable<Block, bool> is_rare(function.block_limit(), true);
    is_rare[Block::None] = is_rare[Function::kEntry] = false;
    for (const Block block : function.all_blocks()) {
        if (is_rare[block]) continue;
        const auto& edges = function[block].successors;
        const double fair_shares = double(edges.size()) / 2; // each case of a large switch is unlikely, but not rare
        for (const Edge edge : edges)
            if (!(Weight(edge.probability) * fair_shares).is_cold()) is_rare[edge.to] = false;
    }
    return is_rare;
}

uint32_t estimated_size(const Function& function, Value value) {
    const Inst& inst = function[value];
    const uint32_t arguments = is_call(inst.op) ? function.operands(value).size() : 0;
    return size_without_operands(inst) + arguments * kArgumentSize;
}

} // namespace aotc
