// Vectorizes the counted loops that have a plan (vector_plan.h). A loop of vectors goes first, if there are enough
// trips and no store would reach a later trip's data too soon; the original does the rest.
#include "opt/phases/phases.h"

#include "frontend/runtime/runtime.h"
#include "opt/phases/loop_prologue.h"
#include "opt/phases/vector_plan.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr size_t kMostBlocks = 8;

class Vectorizer {
public:
    Vectorizer(VectorPlan& plan, LoopTrips& trips, const FlatBody& body)
        : plan_(plan), trips_(trips), survey_(trips.survey), function_(trips.function), loop_(trips.loop), body_(body) {
    }

    void build(const Counter& counter) {
        constexpr float kHasEnough = 0.95F;
        const float trips = function_.profiled_calls ? float(trips_.usual_trips()) : float(plan_.lanes * 8);
        LoopPrologue prologue(trips_, make_preheader(function_, loop_.header, survey_.entries(loop_)));
        Builder& before = prologue.builder;
        const Value count = before.offset(prologue.count_passes(counter), 1);
        prologue.require(before.compare(Condition::AboveEq, count, before.i64(plan_.lanes)), kHasEnough);
        test_streams(prologue, count);
        const Value total = before.binary(Op::And, count, before.i64(-int64_t(plan_.lanes)));

        Builder inside = before;
        inside.block = before.new_block();
        Builder after = inside;
        after.block = before.new_block();
        VectorBody vectors(body_, inside, before, plan_.type, plan_.lanes);
        const Value done = add_phi(inside.block, before.i64(0));
        for (Carried& carried : plan_.carried) add_phis(prologue, inside.block, vectors, carried);
        build_trips(prologue, inside, vectors, done);
        for (Carried& carried : plan_.carried) finish(prologue, inside, after, vectors, carried, total);
        const Value further = inside.offset(done, plan_.lanes);
        function_.add_operand(done, further);
        before.jump(inside.block);
        inside.branch(inside.compare(Condition::Ne, further, total), inside.block, after.block,
                      1 - float(plan_.lanes) / trips);
        rejoin(counter, after, after.compare(Condition::Ne, total, count));
        function_.remove_unreachable_blocks();
        function_.sweep();
    }

private:
    using Kind = Carried::Kind;

    Value add_phi(Block block, Value initial) {
        const Value phi = function_.add_phi(block, function_[initial].type);
        function_.add_operand(phi, initial);
        return phi;
    }

    // The first trip is sure to make each access, so its addresses are good.
    void test_streams(LoopPrologue& prologue, Value count) {
        Builder& builder = prologue.builder;
        for (Stream& stream : plan_.streams) {
            const bool is_signed = stream.element.extension == Op::SignExtend;
            if (function_[stream.access].place != Place::Element)
                prologue.require_narrow(prologue.after(stream.element.index, builder.offset(count, -1), is_signed),
                                        is_signed);
            stream.start = prologue.first(function_.operand(stream.access, 0));
        }
        for (const auto [first, second] : plan_.overlaps) {
            const Stream *earlier = &plan_.streams[first], *later = &plan_.streams[second];
            const auto bytes = [&](const Stream* stream) {
                return builder.binary(Op::Mul, count, builder.i64(stream->stride));
            };
            const Value difference = builder.emit({.op = Op::Sub, .type = Type::I64}, {later->start, earlier->start});
            const Value apart =
                builder.offset(difference, function_[later->access].number - function_[earlier->access].number);
            // Streams that keep their distance need only be apart by one vector's trips, and only in one direction.
            const bool keeps_distance = earlier->stride == later->stride;
            const Value lead = keeps_distance ? builder.i64(-1) : bytes(later);
            const Value reach = keeps_distance ? builder.i64(plan_.lanes * earlier->stride) : bytes(earlier);
            const Value shifted = builder.binary(Op::Add, apart, lead);
            prologue.require(builder.compare(Condition::AboveEq, shifted, builder.binary(Op::Add, reach, lead)));
        }
    }

    void add_phis(LoopPrologue& prologue, Block block, VectorBody& vectors, Carried& carried) {
        const Value initial = prologue.first(carried.phi);
        if (carried.kind == Kind::InOrder) carried.phis.push_back(add_phi(block, initial));
        if (carried.kind == Kind::InOrder || carried.kind == Kind::Counter) return;
        const Vectors before{prologue.builder, plan_.type, lane_of(access_of(function_[initial].type))};
        const Value neutral = carried.kind == Kind::Extreme ? before(Op::Broadcast, initial)
                                                            : before.all(carried.combine == Op::And ? UINT64_MAX : 0);
        for (uint32_t part = 0; part < vectors.count_parts(size_of(before.lane)); ++part)
            carried.phis.push_back(add_phi(block, neutral));
        vectors.define(carried.phi, carried.phis);
    }

    Value count_on(LoopPrologue& prologue, Builder& builder, const Carried& carried, Value trips) {
        const Value way =
            builder.binary(Op::Mul, builder.unary(Op::Narrow, Type::I32, trips), builder.i32(carried.step));
        return builder.binary(Op::Add, prologue.first(carried.phi), way);
    }

    void build_trips(LoopPrologue& prologue, Builder& builder, VectorBody& vectors, Value done) {
        for (const Carried& carried : plan_.carried)
            if (carried.kind == Kind::Counter && plan_.data.contains(carried.phi))
                vectors.define_counter(carried.phi, count_on(prologue, builder, carried, done), carried.step);
        for (const Stream& stream : plan_.streams) {
            const Inst& inst = function_[stream.access];
            const Value address =
                builder.binary(Op::Add, stream.start, builder.binary(Op::Mul, done, builder.i64(stream.stride)));
            const auto location = [&](size_t part) {
                return Location{address, inst.number + int64_t(part * size_of(plan_.type)),
                                inst.place == Place::Element ? inst.place : Place::Unknown};
            };
            VectorBody::Parts parts;
            if (stream.is_store) {
                parts = vectors.get(body_.operand(stream.access, 1), stream.stride);
                for (const auto [part, vector] : llvm::enumerate(parts))
                    builder.store(access_of(plan_.type), location(part), vector);
            } else {
                while (parts.size() < vectors.count_parts(stream.stride))
                    parts.push_back(builder.load(access_of(plan_.type), location(parts.size())));
                vectors.define(stream.access, parts);
            }
        }
    }

    void finish(LoopPrologue& prologue, Builder& inside, Builder& after, VectorBody& vectors, Carried& carried,
                Value total) {
        if (carried.kind == Kind::Counter) {
            carried.outcome = count_on(prologue, after, carried, total);
            return;
        }
        const bool is_in_order = carried.kind == Kind::InOrder;
        const VectorBody::Parts parts = vectors.get(is_in_order ? carried.term(body_) : carried.next);
        const Vectors lanes{is_in_order ? inside : after, plan_.type, lane_of(access_of(function_[carried.phi].type))};
        carried.outcome = is_in_order ? carried.phis[0] : prologue.first(carried.phi);
        for (const Value part : parts)
            for (uint32_t place = 0; place < lanes.count(); ++place)
                carried.outcome = take_in(lanes.builder, carried, lanes.get(part, place));
        for (const auto [index, phi] : llvm::enumerate(carried.phis))
            function_.add_operand(phi, is_in_order ? carried.outcome : parts[index]);
    }

    // One more lane, by the loop's own instructions.
    Value take_in(Builder& builder, const Carried& carried, Value lane) {
        if (carried.kind == Kind::Associative) return builder.binary(carried.combine, carried.outcome, lane);
        const auto input = [&](Value user, size_t index) {
            return body_.operand(user, index) == carried.phi ? carried.outcome : lane;
        };
        const Value next = carried.next;
        if (carried.kind == Kind::InOrder) return builder.binary(function_[next].op, input(next, 0), input(next, 1));
        const Value test = body_.operand(next, 0);
        return builder.select(builder.compare(function_[test].condition(), input(test, 0), input(test, 1)),
                              input(next, 1), input(next, 2));
    }

    // Leads on to the original loop, or past it if no trip is left.
    void rejoin(const Counter& counter, Builder& after, Value has_more) {
        const Block exit = function_.split_edge(counter.block, counter.exit.outside);
        llvm::SmallVector<Value, 4> merged;
        for (const Carried& carried : plan_.carried) {
            merged.push_back(add_phi(exit, trips_.next_of(carried.phi)));
            function_.add_operand(merged.back(), carried.outcome);
        }
        for (const auto [user, index, which] : plan_.outside_uses) function_.operands(user)[index] = merged[which];
        for (const Carried& carried : plan_.carried) function_.add_operand(carried.phi, carried.outcome);
        after.branch(has_more, loop_.header, exit, 1 - 1 / float(plan_.lanes));
        for (Edge& edge : function_[counter.block].successors)
            edge.probability = edge.to == exit ? 2 / float(plan_.lanes + 1) : 1 - 2 / float(plan_.lanes + 1);
    }

    VectorPlan& plan_;
    LoopTrips& trips_;
    LoopSurvey& survey_;
    Function& function_;
    const Loop& loop_;
    const FlatBody& body_;
};

bool vectorize(LoopSurvey& survey, const Loop& loop) {
    if (loop.latches.size() != 1 || loop.blocks.size() > kMostBlocks) return false;
    LoopTrips trips(survey, loop);
    const std::optional<Counter> counter = trips.find_counter();
    if (!counter || counter->block != loop.latches[0] || !survey.is_outside(loop, counter->limit)) return false;
    std::optional<VectorPlan> plan = find_streams(trips);
    if (!plan) return false;
    const FlatBody body(trips);
    if (!complete_plan(*plan, trips, body)) return false;
    Vectorizer(*plan, trips, body).build(*counter);
    return true;
}

} // namespace

Changes vectorize_loops(Function& function) {
    const bool changed = function.runtime->target.widest_vector != 0 && change_hot_loops(function, vectorize);
    return (change::Loops | change::Flow | change::Values | change::Uses).when(changed);
}

} // namespace aotc
