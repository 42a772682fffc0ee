// What the branches, switches and guards of a function say about its values, and where each of those facts holds.
// It only records; Prover draws the conclusions. Facts stay true when guards are removed or tests decided.
#pragma once

#include "opt/analysis/dominators.h"

namespace aotc {

// Just before an instruction of a block, or on an edge out of it.
struct Point {
    Block block = Block::None;
    uint32_t index = 0;
    Block to = Block::None;

    bool operator==(const Point&) const = default;
    static Point on_edge(Block from, Block to) { return {from, UINT32_MAX, to}; }
};

// `value + offset`, which may wrap, stands in the `condition` to `other`.
struct Relation {
    Condition condition;
    Value other;
    int64_t offset = 0;
};

struct TypeFact {
    enum class Kind : uint8_t { Exactly, Instance, InstanceOrNull, NotInstance };

    Kind kind;
    const TypeDesc* type;
};

class Facts {
public:
    Facts(Function& function, const Dominators& dominators);

    // Both give the latest facts first, and only so many.
    [[nodiscard]] llvm::SmallVector<Relation, 8> relations(Value value, Point at) const;
    [[nodiscard]] llvm::SmallVector<TypeFact, 4> types(Value object, Point at) const;

    // Whether something is known of the value on the edge that is not known at the start of the block that it leads to.
    [[nodiscard]] bool tells_more(Value value, Point edge) const;

private:
    struct Source {
        Point point;
        bool rules_target = false; // an edge that is the only way into its target, other than from below that
    };

    // The facts about each value, linked from the latest.
    template <typename Fact> struct Chains {
        struct Link {
            Fact fact;
            Source source;
            uint32_t previous;
        };

        llvm::SmallVector<Link, 0> links; // numbered from 1
        SideTable<Value, uint32_t> latest;
    };

    template <typename Fact> void record(Chains<Fact>& chains, Value value, Fact fact);
    template <typename List, typename Fact> List collect(const Chains<Fact>& chains, Value value, Point at) const;
    [[nodiscard]] bool holds(const Source& source, Point at) const;

    void read_instruction(Value value);
    void read_edges(Block block);
    void read_switch(Block block);
    void stand_on_edge(Block from, Block to);
    void assume(Value test, bool outcome, unsigned depth = 0);
    void assume_comparison(Condition condition, Value a, Value b);
    void relate(Value value, Condition condition, Value other);
    void relate(Value value, Condition condition, int64_t constant);
    void relate_to_zero(Value value, Condition condition);

    Function& function_;
    const Dominators& dominators_;
    Value zeros_[size_t(Type::ByRef) + 1] = {}; // by type, once needed
    Source source_;                             // of the facts being recorded
    Chains<Relation> relations_;
    Chains<TypeFact> types_;
};

} // namespace aotc
