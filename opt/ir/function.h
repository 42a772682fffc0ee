// A method in SSA form. Every value is a scalar: structs are scalars side by side, or bytes in a stack slot.
//
// Instructions and blocks are addressed by index, and a pass keeps its facts in side tables. A reference to an Inst, a
// BlockData or an operand list stays good while more are added. Replacing a value forwards its id, and reading operands
// follows the forwards, so no use lists are kept; `sweep` drops the remains at the end of a phase.
//
// Exceptions. A try region is entered only through its one EnterTry, and the edges to its handlers leave from there,
// standing for every point of the region that can throw. So a handler sees the SSA values from before the try and no
// others, and flow-graph algorithms need no special case. What the region changes for a handler goes through a stack
// slot, which the handler loads. A try is left by any ordinary edge, and a catch by LeaveCatch; a `finally` is a fault
// handler plus a copy on each normal path. Code that can throw must stay in its region.
#pragma once

#include "opt/ir/inst.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVector.h>

#include <memory>
#include <optional>
#include <tuple>
#include <vector>

namespace aotc {

class InitialState;
class MemoryFacts;
class Runtime;
struct FieldNotes;
enum class SymbolKind : uint8_t;

struct Edge {
    Block to;
    float probability; // those of one block sum to 1
};

// The probability of a path that a working program takes never, or once.
constexpr float kAlmostNever = 1e-4F;

struct BlockData {
    llvm::SmallVector<Value, 6> insts; // phis first, one terminator last
    llvm::SmallVector<Edge, 2> successors;
    llvm::SmallVector<Block, 2> predecessors; // in the order of the phis' operands
    Region region = Region::None;
    uint32_t il_offset = kNoIlOffset; // where it starts, if import made it for a block of the IL
};

enum class RegionKind : uint8_t { Body, Try, Catch, FilteredCatch, Filter, Fault };

struct RegionData {
    RegionKind kind = RegionKind::Body;
    Region parent = Region::None; // a handler's is that of its try
};

struct GcWord {
    uint32_t offset;
    Type type; // Ref or ByRef
};

struct SlotData {
    uint32_t size = 0;
    uint32_t alignment = 1;
    // The collector is told of these throughout the method, so the prologue clears them.
    llvm::SmallVector<GcWord, 1> gc_words;
    bool pins = false; // what it points to must not move: no store to it is ever dead
};

struct SwitchTable {
    std::vector<uint32_t> cases; // for each value from 0, the index of a successor
    uint32_t otherwise = 0;
};

// The compiled method itself (the first), or one inlined into `caller` at `il_offset`.
struct InlineFrame {
    const MethodDesc* method = nullptr;
    uint32_t caller = 0;
    uint32_t il_offset = kNoIlOffset;
};

// Facts about each value, block or slot of a function. It grows as ids beyond its end are written.
template <typename Id, typename T> class SideTable {
public:
    explicit SideTable(size_t size = 0, T initial = T()) : items_(size, initial), initial_(std::move(initial)) {}

    T& operator[](Id id) {
        if (index_of(id) >= items_.size()) [[unlikely]]
            items_.resize(index_of(id) + 1, initial_);
        return items_[index_of(id)];
    }
    const T& operator[](Id id) const { return index_of(id) < items_.size() ? items_[index_of(id)] : initial_; }

private:
    llvm::SmallVector<T, 0> items_;
    T initial_;
};

// An array that grows without moving its items.
template <typename T, uint32_t kPageSize> class Pages {
public:
    Pages() = default;
    Pages(const Pages& other) {
        pages_.reserve(other.pages_.size());
        while (size_ < other.size_) add(other[size_]);
    }
    Pages(Pages&& other) noexcept { *this = std::move(other); }
    Pages& operator=(Pages&& other) noexcept {
        std::swap(pages_, other.pages_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~Pages() {
        for (uint32_t index = 0; index < size_; ++index) std::destroy_at(&(*this)[index]);
        for (T* page : pages_) std::allocator<T>().deallocate(page, kPageSize);
    }

    T& operator[](uint32_t index) const { return pages_[index / kPageSize][index % kPageSize]; }
    [[nodiscard]] uint32_t size() const { return size_; }

    template <typename... Parts> uint32_t add(Parts&&... parts) {
        if (size_ % kPageSize == 0) pages_.push_back(std::allocator<T>().allocate(kPageSize));
        new (&(*this)[size_]) T{std::forward<Parts>(parts)...};
        return size_++;
    }

private:
    llvm::SmallVector<T*, 2> pages_;
    uint32_t size_ = 0;
};

// What the choices between faster and smaller code go by.
enum class Goal : uint8_t { Speed, Size };

class Function {
public:
    // The function starts with an empty entry block. Both arguments are null only in tests.
    Function(Runtime* runtime, const MethodDesc* method);

    Function(Function&&) = default;
    Function& operator=(Function&&) = default;

    // An exact copy, with the same ids.
    [[nodiscard]] Function copy() const { return *this; }
    // A dense copy of the reachable blocks, in reverse post-order, and of only the slots and floating values they use.
    [[nodiscard]] Function clone() const;

    Runtime* runtime;
    const MethodDesc* method;
    llvm::SmallVector<Type, 8> parameters;
    llvm::SmallVector<Type, 8> results;
    bool called_from_native = false;
    bool is_debuggable = false; // it marks its statements, and keeps its named variables in slots
    Goal goal = Goal::Speed;
    // How often training called it, for each IL instruction that training executed in all; absent if no profile knows
    // the method. Times a block's weight, it compares across methods. Absolute counts must never matter.
    std::optional<double> profiled_calls;
    // What import saw of fields and the instructions do not show; null if nothing, or once it has been read.
    std::shared_ptr<FieldNotes> field_notes;
    // What is true of memory in the whole program. Both are null until discovery has ended, and may stay so.
    const InitialState* initial_state = nullptr;
    const MemoryFacts* memory_facts = nullptr;
    std::vector<SlotData> slots;
    std::vector<SwitchTable> switch_tables;
    llvm::SmallVector<RegionData, 1> regions;
    llvm::SmallVector<InlineFrame, 1> frames;

    // Values

    Inst& operator[](Value value) { return values_[index_of(value)].inst; }
    const Inst& operator[](Value value) const { return values_[index_of(value)].inst; }
    [[nodiscard]] uint32_t value_limit() const { return values_.size(); }

    [[nodiscard]] Value resolve(Value value) const {
        while ((*this)[value].op == Op::Forward) value = values_[index_of(value)].operands[0];
        return value;
    }
    llvm::MutableArrayRef<Value> operands(Value value) {
        auto& list = values_[index_of(value)].operands;
        if (has_forwards_)
            for (Value& operand : list) operand = resolve(operand);
        return list;
    }
    // The function must have been swept since its last `replace`.
    [[nodiscard]] llvm::ArrayRef<Value> operands(Value value) const { return values_[index_of(value)].operands; }
    [[nodiscard]] Value operand(Value value, size_t index) const {
        return resolve(values_[index_of(value)].operands[index]);
    }
    void set_operands(Value value, llvm::ArrayRef<Value> operands);
    void add_operand(Value value, Value operand) { values_[index_of(value)].operands.push_back(operand); }

    // Makes a value and puts it in no block. Builder does both, and folds.
    Value create(const Inst& inst, llvm::ArrayRef<Value> operands = {});
    Value floating(const Inst& inst);
    Value constant(Type type, int64_t bits);
    Value float_constant(Type type, double value);
    Value address(const Symbol* symbol, int64_t offset = 0);
    Value address(SymbolKind kind, const TypeDesc* type);
    Value method_table(const TypeDesc* type);
    Value slot_address(Slot slot, int32_t offset = 0);
    Value add_phi(Block block, Type type); // without operands yet
    [[nodiscard]] std::optional<int64_t> constant_bits(Value value) const {
        return (*this)[value].op == Op::Const ? std::optional((*this)[value].number) : std::nullopt;
    }

    void replace(Value old, Value with);
    void remove(Value value);
    // Resolves every operand, and takes replaced and removed instructions out of their blocks.
    void sweep();

    // Blocks

    static constexpr Block kEntry = Block(1); // has no predecessor

    BlockData& operator[](Block block) { return blocks_[index_of(block)]; }
    const BlockData& operator[](Block block) const { return blocks_[index_of(block)]; }
    [[nodiscard]] uint32_t block_limit() const { return blocks_.size(); }
    // Those that there are now, by id, with the emptied ones.
    [[nodiscard]] llvm::iota_range<Block> all_blocks() const {
        return llvm::enum_seq(kEntry, Block(block_limit()), llvm::force_iteration_on_noniterable_enum);
    }
    [[nodiscard]] Value terminator(Block block) const { return (*this)[block].insts.back(); }
    // The phis at its start, without any that were replaced or removed.
    [[nodiscard]] llvm::SmallVector<Value, 8> phis(Block block) const;
    // The reachable blocks, each before its successors except along back edges.
    [[nodiscard]] std::vector<Block> reverse_post_order() const;

    Block add_block(Region region);
    Slot add_slot(SlotData slot);
    Region add_region(RegionKind kind, Region parent);
    [[nodiscard]] bool is_within(Region inner, Region outer) const;
    [[nodiscard]] bool is_in_filter(Block block) const;

    // Edges. Whoever adds a predecessor to a block with phis adds their operands too.

    void add_edge(Block from, Block to, float probability = 1);
    // Makes the edge to `old` lead to `to`, which is not yet a successor, and drops its operands from the phis of
    // `old`.
    void redirect_edge(Block from, Block old, Block to);
    // Takes all the edges out of `from`, with their phi operands.
    void remove_successors(Block from);
    // Ends the block with a Jump to `kept`, one of its successors, in place of its terminator and other edges.
    void keep_only_successor(Block from, Block kept);
    // Hands the edges out of `from` over to `to`, which has none; phis keep their operands.
    void move_successors(Block from, Block to);
    // Puts a block that only jumps on an ordinary edge, and returns it.
    Block split_edge(Block from, Block to);
    // Empties the blocks that the entry does not reach. Returns whether there were any.
    bool remove_unreachable_blocks();
    [[nodiscard]] size_t predecessor_index(Block block, Block predecessor) const;

private:
    struct Node {
        Inst inst;
        llvm::SmallVector<Value, 2> operands;
    };

    Function(const Function&) = default;

    void remove_predecessor(Block block, Block predecessor);
    Value& floating_entry(const Inst& inst);
    void index_floating_values();

    Pages<Node, 16> values_;
    Pages<BlockData, 4> blocks_;
    // A hash table of the floating values. It is made when first needed, as most kept functions are only read.
    llvm::SmallVector<Value, 0> floating_;
    uint32_t floating_room_ = 0; // how many more it takes before it grows
    bool has_forwards_ = false;
};

} // namespace aotc
