// Checks in four steps, each relying on those before it: the blocks and their edges, the regions, that definitions
// dominate uses, and the types. It works out dominance for itself, so that a fault in opt/analysis cannot hide another.
#include "opt/ir/verifier.h"

#include "frontend/errors.h"
#include "frontend/runtime/symbol.h"
#include "opt/ir/notation.h"
#include "opt/ir/printer.h"
#include "opt/ir/vectors.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace aotc {
namespace {

constexpr double kProbabilityTolerance = 0.005;

bool is_pointer(Type type) { return type == Type::I64 || is_gc(type); }
bool is_number(Type type) { return is_integer(type) || is_float(type); }
bool is_catch(RegionKind kind) { return kind == RegionKind::Catch || kind == RegionKind::FilteredCatch; }

bool is_well_typed_sum(Op op, Type type, Type a, Type b) {
    if (type == Type::ByRef) return is_pointer(a) && b == Type::I64;
    if (op == Op::Sub && type == Type::I64 && is_gc(b)) return is_pointer(a);
    // The difference of two pointers, of which the second has turned out to be an I64.
    if (op == Op::Sub && type == Type::I64 && is_gc(a)) return b == Type::I64;
    return is_number(type) && a == type && b == type;
}

bool is_well_typed_vector_op(const Inst& inst, Type a, Type b, Type c) {
    const auto lane = Lane(inst.detail);
    const Type element = type_of(access_of(lane));
    const bool has_place = has_lanes(a) && uint64_t(inst.number) < size_of(a) / size_of(lane);
    switch (inst.op) {
    case Op::Broadcast: return has_lanes(inst.type) && a == element;
    case Op::GetLane: return has_place && inst.type == element;
    case Op::SetLane: return has_place && inst.type == a && b == element;
    case Op::VectorShl:
    case Op::VectorShr: return has_lanes(a) && inst.type == a && b == Type::I32;
    case Op::SignBits:
    case Op::AnySet: return has_lanes(a);
    default: return has_lanes(a) && inst.type == a && (b == a || b == Type::Void) && (c == a || c == Type::Void);
    }
}

// For the ops that compute a value from their operands alone; nothing for the others.
std::optional<bool> is_well_typed_computation(const Inst& inst, Type a, Type b, Type c) {
    const Type type = inst.type;
    if (is_vector_op(inst.op)) return is_well_typed_vector_op(inst, a, b, c);
    switch (inst.op) {
    case Op::Add:
    case Op::Sub: return is_well_typed_sum(inst.op, type, a, b);
    case Op::Mul:
    case Op::Div: return is_number(type) && a == type && b == type;
    case Op::MulHigh:
    case Op::UMulHigh: return type == Type::I64 && a == type && b == type;
    case Op::UDiv:
    case Op::Rem:
    case Op::URem:
    case Op::And:
    case Op::Or:
    case Op::Xor: return is_integer(type) && a == type && b == type;
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::RotateLeft: return is_integer(type) && a == type && b == Type::I32;
    case Op::Neg: return is_number(type) && a == type;
    case Op::Not:
    case Op::ByteSwap:
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return is_integer(type) && a == type;
    case Op::Abs:
    case Op::Sqrt:
    case Op::Floor:
    case Op::Ceiling:
    case Op::Truncate:
    case Op::Round: return is_float(type) && a == type;
    case Op::Compare: return (is_number(a) && a == b) || (is_pointer(a) && is_pointer(b));
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows:
    case Op::UMulOverflows: return is_integer(a) && a == b;
    case Op::Select: return a == Type::I32 && is_usable_as(b, type) && is_usable_as(c, type);
    case Op::Extend: return a == Type::I32 && is_small(inst.access());
    case Op::SignExtend:
    case Op::ZeroExtend: return a == Type::I32;
    case Op::Narrow: return a == Type::I64;
    case Op::IntToFloat:
    case Op::UIntToFloat: return is_float(type) && is_integer(a);
    case Op::FloatToInt:
    case Op::FloatToUInt: return is_integer(type) && is_float(a);
    case Op::FloatResize: return is_float(type) && is_float(a) && a != type;
    case Op::BitCast: return is_number(type) && is_number(a) && a != type && size_of(a) == size_of(type);
    case Op::Expose: return is_pointer(a) && is_pointer(type);
    default: return std::nullopt;
    }
}

// For the remaining ops with a fixed number of operands.
bool has_well_typed_operands(const Inst& inst, Type a, Type b, Type c) {
    switch (inst.op) {
    case Op::Load:
    case Op::Zero:
    case Op::CheckNull: return is_pointer(a);
    case Op::Store: return is_pointer(a) && is_usable_as(b, type_of(inst.access()));
    case Op::Copy: return is_pointer(a) && is_pointer(b);
    case Op::Exchange:
    case Op::ExchangeAdd: return is_pointer(a) && is_integer(inst.type) && b == inst.type;
    case Op::CompareExchange: return is_pointer(a) && is_integer(inst.type) && b == inst.type && c == inst.type;
    case Op::CheckBounds: return is_integer(a) && a == b;
    case Op::StackAlloc:
    case Op::NewArray:
    case Op::TypeObject: return a == Type::I64;
    case Op::VirtualTarget:
    case Op::IsInstance:
    case Op::CheckCast:
    case Op::Throw: return a == Type::Ref;
    case Op::CheckArrayStore: return a == Type::Ref && b == Type::Ref;
    case Op::ThrowIf:
    case Op::Branch:
    case Op::Switch:
    case Op::EndFilter: return a == Type::I32;
    default: return true;
    }
}

class Verifier {
public:
    explicit Verifier(const Function& function)
        : function_(function), position_(function.value_limit()), is_entered_(function.regions.size()) {}

    void run();

private:
    void expect(bool holds, const char* rule) const {
        if (!holds) [[unlikely]]
            fail(rule);
    }
    [[noreturn]] void fail(const char* rule) const;
    template <typename Check> void for_each_block(Check check);
    template <typename Check> void for_each_inst(Check check);

    void check_slots() const;
    void check_edges() const;
    void check_successor_count() const;
    void check_placement(size_t position);
    void check_parameters() const;

    [[nodiscard]] RegionKind kind(Region region) const { return function_.regions[index_of(region)].kind; }
    [[nodiscard]] Region parent(Region region) const { return function_.regions[index_of(region)].parent; }
    [[nodiscard]] Region funclet(Region region) const;
    [[nodiscard]] bool leaves_only_tries(Region from, Region to) const;
    void check_regions();
    void check_enter_try();

    void find_dominators();
    void check_operands() const;
    void check_floating(const Inst& inst) const;
    void check_types() const;

    const Function& function_;
    std::vector<Block> order_;
    SideTable<Block, bool> is_reachable_;
    SideTable<Block, llvm::BitVector> dominators_;
    SideTable<Value, uint32_t> position_; // in its block, from 1
    SideTable<Region, bool> is_entered_;
    Block block_ = Block::None; // where the check stands
    Value value_ = Value::None;
};

void Verifier::fail(const char* rule) const {
    std::string message = llvm::formatv("malformed IR: {0}", rule);
    if (block_ != Block::None) message += llvm::formatv(", in b{0}", index_of(block_));
    if (value_ != Value::None) message += " at `" + to_string(function_, value_) + "`";
    throw CompilerBug(message);
}

template <typename Check> void Verifier::for_each_block(Check check) {
    for (const Block block : order_) {
        block_ = block;
        value_ = Value::None;
        check();
    }
}

template <typename Check> void Verifier::for_each_inst(Check check) {
    for_each_block([&] {
        for (const auto [position, value] : llvm::enumerate(function_[block_].insts)) {
            value_ = value;
            check(position);
        }
    });
}

void Verifier::run() {
    check_slots();
    expect(function_[Function::kEntry].predecessors.empty(), "the entry block has a predecessor");
    expect(function_[Function::kEntry].region == Region::None, "the entry block is in a region");
    order_ = function_.reverse_post_order();
    for (const Block block : order_) is_reachable_[block] = true;
    for (const Block block : function_.all_blocks()) {
        block_ = block;
        expect(is_reachable_[block_] != function_[block_].insts.empty(), "a block is empty if and only if unreachable");
    }
    for_each_inst([&](size_t position) { check_placement(position); });
    for_each_block([&] { check_edges(); });
    block_ = Function::kEntry;
    check_parameters();
    for_each_block([&] { check_regions(); });
    find_dominators();
    for_each_inst([&](size_t) {
        check_operands();
        check_types();
    });
}

void Verifier::check_slots() const {
    for (const SlotData& slot : function_.slots)
        for (const GcWord word : slot.gc_words)
            expect(is_gc(word.type) && word.offset % kPointerSize == 0 && word.offset + kPointerSize <= slot.size,
                   "a slot's GC word must be an aligned reference inside it");
}

void Verifier::check_placement(size_t position) {
    const auto& insts = function_[block_].insts;
    const Inst& inst = function_[value_];
    const Op before = position == 0 ? Op::Removed : function_[insts[position - 1]].op;
    expect(!inst.is_gone(), "the function has not been swept");
    expect(!inst.has(effect::Floats), "a floating value is in a block");
    expect(inst.block == block_, "an instruction names another block as its own");
    expect(std::exchange(position_[value_], position + 1) == 0, "an instruction is listed twice");
    expect(inst.has(effect::Terminates) == (position + 1 == insts.size()), "a block ends with its one terminator");
    expect(inst.frame < function_.frames.size(), "no such inline frame");
    if (inst.op == Op::Phi) expect(position == 0 || before == Op::Phi, "phis come first");
    if (inst.op == Op::Param)
        expect(block_ == Function::kEntry && position < function_.parameters.size(), "a Param is out of place");
    if (inst.op == Op::HandlerEntry) {
        const auto& from = function_[block_].predecessors;
        expect(position == 0 && from.size() == 1 && is_reachable_[from[0]] &&
                   function_[function_.terminator(from[0])].op == Op::EnterTry &&
                   function_[from[0]].successors[0].to != block_,
               "a HandlerEntry starts a block that only a handler edge reaches");
    }
    if (inst.op == Op::Result) {
        expect(is_call(before) || before == Op::Result, "a Result directly follows its call");
        const Value call = is_call(before) ? insts[position - 1] : function_.operands(insts[position - 1]).front();
        expect(function_.operands(value_) == llvm::ArrayRef(call), "a Result directly follows its call");
    }
}

void Verifier::check_parameters() const {
    const auto& insts = function_[Function::kEntry].insts;
    for (const auto [index, type] : llvm::enumerate(function_.parameters)) {
        const Inst& inst = function_[insts[index]]; // the terminator stops this before the end
        expect(inst.op == Op::Param && size_t(inst.number) == index && inst.type == type,
               "the entry block starts with a Param for each parameter");
    }
}

void Verifier::check_edges() const {
    const BlockData& data = function_[block_];
    check_successor_count();
    double total = 0;
    llvm::SmallDenseSet<uint32_t, 4> seen;
    for (const Edge edge : data.successors) {
        expect(seen.insert(index_of(edge.to)).second, "a successor is listed twice");
        expect(llvm::count(function_[edge.to].predecessors, block_) == 1, "a successor lists its predecessor once");
        expect(edge.probability >= 0, "a probability is negative or not a number");
        total += edge.probability;
    }
    expect(data.successors.empty() || std::abs(total - 1) <= kProbabilityTolerance, "probabilities must sum to 1");
    for (const Block from : data.predecessors)
        expect(is_reachable_[from] &&
                   llvm::any_of(function_[from].successors, [&](Edge edge) { return edge.to == block_; }),
               "a predecessor is unreachable or has no edge to the block");
}

void Verifier::check_successor_count() const {
    const Inst& last = function_[function_.terminator(block_)];
    const size_t count = function_[block_].successors.size();
    switch (last.op) {
    case Op::Jump:
    case Op::LeaveCatch: return expect(count == 1, "this terminator has one successor");
    case Op::Branch: return expect(count == 2, "a Branch has two successors");
    case Op::EnterTry: return expect(count >= 2, "a try has a body and a handler");
    case Op::Switch: {
        expect(size_t(last.number) < function_.switch_tables.size(), "no such switch table");
        const SwitchTable& table = function_.switch_tables[last.number];
        return expect(table.otherwise < count && llvm::all_of(
                                                     table.cases, [&](uint32_t to) { return to < count; }),
                      "a switch table names a successor that is not there");
    }
    default: return expect(count == 0, "this terminator has no successor");
    }
}

Region Verifier::funclet(Region region) const {
    while (kind(region) == RegionKind::Try) region = parent(region);
    return region;
}

bool Verifier::leaves_only_tries(Region from, Region to) const {
    while (from != to && kind(from) == RegionKind::Try) from = parent(from);
    return from == to;
}

void Verifier::check_regions() {
    const BlockData& data = function_[block_];
    expect(index_of(data.region) < function_.regions.size(), "no such region");
    value_ = function_.terminator(block_);
    const Region home = funclet(data.region);
    switch (function_[value_].op) {
    case Op::EnterTry: return check_enter_try();
    case Op::Return: return expect(home == Region::None, "a handler cannot return");
    case Op::EndFault: return expect(kind(home) == RegionKind::Fault, "EndFault is outside a fault handler");
    case Op::EndFilter: return expect(kind(home) == RegionKind::Filter, "EndFilter is outside a filter");
    case Op::Rethrow: return expect(home != Region::None, "Rethrow is outside a handler");
    case Op::LeaveCatch:
        expect(is_catch(kind(home)), "LeaveCatch is outside a catch");
        return expect(leaves_only_tries(parent(home), function_[data.successors[0].to].region),
                      "LeaveCatch enters a region or leaves a second handler");
    default:
        for (const Edge edge : data.successors)
            expect(leaves_only_tries(data.region, function_[edge.to].region),
                   "an ordinary edge enters a region or leaves a handler");
    }
}

void Verifier::check_enter_try() {
    const BlockData& data = function_[block_];
    const auto region = Region(function_[value_].number);
    expect(index_of(region) < function_.regions.size() && kind(region) == RegionKind::Try, "no such try region");
    expect(parent(region) == data.region, "an EnterTry stands in the parent of its region");
    expect(function_[data.successors[0].to].region == region, "a try's body starts in its region");
    expect(!std::exchange(is_entered_[region], true), "a region is entered in two places");
    bool follows_filter = false;
    for (const Edge edge : llvm::drop_begin(data.successors)) {
        const Region handler = function_[edge.to].region;
        expect(function_[function_[edge.to].insts.front()].op == Op::HandlerEntry, "a handler lacks its HandlerEntry");
        expect(kind(handler) >= RegionKind::Catch && parent(handler) == data.region,
               "a handler has a region of its own, beside its try");
        expect(!std::exchange(is_entered_[handler], true), "a region is entered in two places");
        expect(follows_filter == (kind(handler) == RegionKind::FilteredCatch), "a filter comes just before its catch");
        follows_filter = kind(handler) == RegionKind::Filter;
    }
    expect(!follows_filter, "a filter comes just before its catch");
}

// Straight from the definition: a block is dominated by itself and by whatever dominates all its predecessors.
void Verifier::find_dominators() {
    for (const Block block : order_) dominators_[block].resize(function_.block_limit(), block != Function::kEntry);
    dominators_[Function::kEntry].set(index_of(Function::kEntry));
    llvm::BitVector shared;
    for (bool changed = true; changed;) {
        changed = false;
        for (const Block block : llvm::drop_begin(order_)) {
            shared = dominators_[block];
            for (const Block from : function_[block].predecessors) shared &= dominators_[from];
            shared.set(index_of(block));
            changed |= shared != dominators_[block];
            dominators_[block] = shared;
        }
    }
}

void Verifier::check_operands() const {
    const Inst& inst = function_[value_];
    const llvm::ArrayRef<Value> operands = function_.operands(value_);
    const auto& predecessors = function_[block_].predecessors;
    const size_t wanted = inst.op == Op::Phi ? predecessors.size() : info(inst.op).operands;
    expect(operands.size() == wanted || (inst.op != Op::Phi && wanted == effect::Any), "wrong number of operands");
    for (const auto [index, operand] : llvm::enumerate(operands)) {
        expect(operand != Value::None && index_of(operand) < function_.value_limit(), "an operand is no value");
        const Inst& definition = function_[operand];
        expect(definition.op != Op::Forward, "the function has not been swept");
        expect(definition.type != Type::Void, "an operand has no value");
        if (definition.has(effect::Floats)) {
            check_floating(definition);
            continue;
        }
        expect(position_[operand] != 0, "an operand is in no block");
        const Block used_in = inst.op == Op::Phi ? predecessors[index] : block_;
        const bool is_later =
            inst.op != Op::Phi && definition.block == block_ && position_[operand] >= position_[value_];
        expect(dominators_[used_in].test(index_of(definition.block)) && !is_later,
               "a definition does not dominate its use");
    }
}

void Verifier::check_floating(const Inst& inst) const {
    if (inst.op == Op::Const) expect(is_number(inst.type) || inst.number == 0, "the only constant of this type is 0");
    if (inst.op == Op::SlotAddress) expect(index_of(inst.slot()) < function_.slots.size(), "no such slot");
    if (inst.op == Op::Address)
        expect(inst.symbol() != nullptr &&
                   inst.type == (inst.symbol()->is_object() && inst.number == 0 ? Type::Ref : Type::I64),
               "only the Address of a frozen object is a Ref");
}

void Verifier::check_types() const {
    const Inst& inst = function_[value_];
    llvm::SmallVector<Type, 8> types;
    for (const Value operand : function_.operands(value_)) types.push_back(function_[operand].type);
    const auto details = notation::details(inst.op);
    expect(details.empty() || inst.detail < details.size(), "no such detail");
    const Type implied = notation::implied_type(inst.op, inst.detail);
    expect(implied == Type::Void || inst.type == implied, "this op has another type");
    const bool may_lack_subject = notation::subject_of(inst.op) == notation::Subject::None ||
                                  notation::is_access(inst.op) || inst.op == Op::HandlerEntry ||
                                  inst.op == Op::CheckArrayStore;
    expect(inst.subject != nullptr || may_lack_subject || function_.method == nullptr, "the subject is missing");

    switch (inst.op) {
    case Op::Phi:
        return expect(llvm::all_of(types, [&](Type type) { return is_usable_as(type, inst.type); }),
                      "wrong operand type");
    case Op::Return:
        return expect(std::ranges::equal(types, function_.results, is_usable_as), "the results are not the function's");
    case Op::CallVirtual: return expect(!types.empty() && types.front() == Type::Ref, "the receiver must be a Ref");
    case Op::CallIndirect:
    case Op::CallNative: return expect(!types.empty() && types.back() == Type::I64, "the target must be an I64");
    case Op::HandlerEntry:
        return expect(inst.type == (kind(function_[block_].region) == RegionKind::Fault ? Type::Void : Type::Ref),
                      "only a fault handler gets no exception");
    default: break;
    }
    types.resize(3, Type::Void);
    const std::optional<bool> computes = is_well_typed_computation(inst, types[0], types[1], types[2]);
    expect(computes ? *computes : has_well_typed_operands(inst, types[0], types[1], types[2]), "wrong operand type");
    const bool has_value = computes || implied != Type::Void || inst.op == Op::Param || inst.op == Op::Result;
    expect(inst.op == Op::Call || is_machine(inst.op) || has_value == (inst.type != Type::Void),
           "this op has another type");
}

} // namespace

void verify(const Function& function) { Verifier(function).run(); }

} // namespace aotc
