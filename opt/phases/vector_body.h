// The body of a loop, for several trips at once. A value is as many vectors as its lanes fill, so values of different
// widths mix. Each is made when it is asked for, and only as wide as its user needs: a sum that is stored in a byte is
// a sum of bytes. Branches become selects.
#pragma once

#include "opt/ir/vectors.h"
#include "opt/phases/loop_trips.h"

#include <llvm/ADT/DenseSet.h>

namespace aotc {

// The loop's values with each phi of a merge read as a Select.
class FlatBody {
public:
    explicit FlatBody(LoopTrips& trips);

    [[nodiscard]] Value meaning(Value value) const { return selects_.contains(value) ? selects_.lookup(value) : value; }
    [[nodiscard]] Value operand(Value value, size_t index) const { return meaning(function_.operand(value, index)); }
    [[nodiscard]] llvm::SmallVector<Value, 3> operands(Value value) const;
    // Whether it is the same in all lanes, and there before the loop.
    [[nodiscard]] bool is_uniform(Value value) const {
        return !made_.contains(value) && trips_.survey.is_outside(trips_.loop, value);
    }
    // Whether VectorBody can make it, given its operands.
    [[nodiscard]] bool has_vector_form(Value value) const;

private:
    Value choose(Value phi, Block from);

    LoopTrips& trips_;
    Function& function_;
    llvm::SmallDenseMap<Value, Value, 4> selects_;
    llvm::SmallDenseSet<Value, 4> made_; // those Selects, which are in no block
};

class VectorBody {
public:
    using Parts = llvm::SmallVector<Value, 4>;

    // Uniform values are spread at the end of `before`.
    VectorBody(const FlatBody& body, Builder& builder, Builder& before, Type type, uint32_t lanes)
        : body_(body), function_(builder.function), builder_(builder), before_(before), type_(type), lanes_(lanes) {}

    [[nodiscard]] uint32_t count_parts(uint32_t size) const { return lanes_ * size / size_of(type_); }
    // Of a load, in lanes of its access, or of a phi.
    void define(Value value, Parts parts);
    // A phi that is `scalar` in the first lane.
    void define_counter(Value phi, Value scalar, int64_t step);
    // The lowest `size` bytes of the value in each lane. A float is only asked for whole.
    Parts get(Value value, uint32_t size);
    Parts get(Value value) { return get(value, size_of(function_[value].type)); }

    [[nodiscard]] Vectors vectors(Lane lane) const { return {builder_, type_, lane}; }

private:
    Parts make(Value value, uint32_t size);
    Parts spread(Value value, uint32_t size);
    Parts shift(Value value, uint32_t size);
    Parts select(Value value, uint32_t size);
    Parts convert(Value value);
    Parts mask(Value test, uint32_t size);
    Parts compare(Condition condition, Lane lane, const Parts& a, const Parts& b);
    Parts resize(Parts parts, Lane from, uint32_t size);
    Parts each(Op op, Lane lane, llvm::ArrayRef<Parts> operands, int64_t number = 0);
    Parts all(Lane lane, uint64_t bits) { return Parts(count_parts(size_of(lane)), vectors(lane).all(bits)); }

    const FlatBody& body_;
    Function& function_;
    Builder& builder_;
    Builder& before_;
    Type type_;
    uint32_t lanes_;
    llvm::SmallDenseMap<Value, Parts, 8> defined_;
    llvm::DenseMap<std::pair<Value, uint32_t>, Parts> made_;
};

} // namespace aotc
