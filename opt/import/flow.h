// Turns IL's branches and exception clauses into blocks and regions, and carries the evaluation stack along the edges.
//
// Blocks are made when an edge first leads to them, so code behind a test that folded is never read. A stretch of IL
// is imported within a scope: the method, a try, a handler, or one of the copies of a `finally` that stand on the
// normal paths out of its try.
#pragma once

#include "frontend/il/reader.h"
#include "opt/import/emitter.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>

#include <deque>
#include <map>

namespace aotc::import {

// What one pass over a body tells before it is imported.
struct Outline {
    explicit Outline(const il::Body& body);

    llvm::BitVector starts_block; // by offset
    llvm::BitVector is_join;      // more than one edge leads there
    llvm::BitVector in_loop;
    llvm::BitVector is_left_to;
    llvm::SmallVector<uint32_t, 2> rethrows;
    llvm::SmallDenseSet<uint32_t, 4> changed_arguments; // stored to, or their address taken
};

using Stack = llvm::SmallVector<Operand, 8>;

// The type of a stack entry, by offset and depth, where a later edge brought a wider one than the first.
using Widenings = std::map<std::pair<uint32_t, size_t>, Type>;

class Flow {
public:
    Flow(Emitter& e, const il::Body& body, const Outline& outline, Stack& stack, Widenings& widenings);

    // The block that holds the first instruction.
    Block start();
    // Moves the emitter and the stack to a block that is still to be imported, and returns its offset.
    std::optional<uint32_t> next_block();
    // Whether the import must be done again, with the widenings that it found.
    [[nodiscard]] bool is_void() const { return widened_; }

    // Each of these ends the current block.
    void jump(uint32_t target);
    void branch(Value test, uint32_t if_true, uint32_t if_false);
    void switch_on(Value value, const il::Instruction& instruction);
    void leave(uint32_t target);
    void end_finally();
    void end_filter(Value accepts);
    void rethrow();

    [[nodiscard]] bool is_protected_or_handler() const { return scope_->parent != nullptr; }

private:
    // The clauses of one try.
    struct Try {
        uint32_t begin, end;
        llvm::SmallVector<const il::ExceptionClause*, 2> clauses;
    };

    struct Arrival {
        Block block = Block::None;
        llvm::SmallVector<Operand, 0> stack;
        llvm::SmallVector<Location, 0> homes; // of the entries, at a join
    };

    struct Scope {
        RegionKind kind; // Body also for handler code that runs outside a funclet
        Scope* parent;
        Region region;
        uint32_t begin, end;
        const Try* protection = nullptr;
        Block after_finally = Block::None;
        std::map<uint32_t, Arrival> arrivals;
        std::map<uint32_t, Block> exits; // by the target of a `leave`

        [[nodiscard]] bool contains(uint32_t offset) const { return begin <= offset && offset < end; }
    };

    void group_clauses();
    Scope& add_scope(RegionKind kind, Scope* parent, Region region, uint32_t begin, uint32_t end);
    Block arrive(Scope& scope, uint32_t offset);
    void carry_stack(Arrival& arrival, uint32_t offset, bool is_first);
    const Try* try_entered_at(const Scope& scope, uint32_t offset) const;
    void enter_try(const Try& protection, uint32_t offset);
    void add_handler(Block from, RegionKind kind, const il::ExceptionClause& clause);
    Block exit_to(Scope& scope, uint32_t target);

    Emitter& e_;
    const il::Body& body_;
    const Outline& outline_;
    Stack& stack_;
    Widenings& widenings_;
    bool widened_ = false;
    std::vector<Try> tries_; // outer ones first
    std::deque<Scope> scopes_;
    Scope* scope_;
    llvm::SmallVector<std::pair<Scope*, uint32_t>, 16> pending_;
};

} // namespace aotc::import
