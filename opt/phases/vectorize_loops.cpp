// Vectorization of counted loops that walk memory upwards, have no guard left and no other exit. A loop of vectors goes
// first, if there are enough trips and no store would reach a later trip's data too soon; the original does the rest.
// Results are exact: integers are reduced in any order, and floats one lane after another.
#include "opt/phases/phases.h"

#include "frontend/runtime/runtime.h"
#include "opt/phases/loop_prologue.h"
#include "opt/phases/vector_body.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace aotc {
namespace {

constexpr size_t kMostBlocks = 8;
constexpr size_t kMostValues = 96;
constexpr size_t kMostOverlapTests = 10;
constexpr unsigned kCostOfDivision = 8;
constexpr unsigned kCostOfTakingLane = 3;

// A load or a store that moves on by its own size with each trip.
struct Stream {
    Value access;
    Element element;
    Value start = Value::None;
};

// What becomes of a phi of the header.
struct Carried {
    enum class Kind : uint8_t { Counter, InOrder, Associative, Extreme };

    Value phi;
    Value next;
    Kind kind = Kind::Counter;
    int64_t step = 0;
    Op combine = Op::Add;
    VectorBody::Parts phis; // that stand for it in the loop of vectors
    Value outcome = Value::None;
};

class Vectorizer {
public:
    Vectorizer(LoopSurvey& survey, const Loop& loop)
        : trips_(survey, loop), survey_(survey), function_(survey.function), loop_(loop),
          type_(function_.runtime->target.widest_vector == size_of(Type::V256) ? Type::V256 : Type::V128) {}

    bool run() {
        const std::optional<Counter> counter = trips_.find_counter();
        if (!counter || counter->block != loop_.latches[0] || !survey_.is_outside(loop_, counter->limit)) return false;
        if (!find_streams()) return false;
        const FlatBody body(trips_);
        body_ = &body;
        const bool pays = find_carried() && find_outside_uses() && find_data() && find_overlaps() && is_profitable();
        if (pays) build(*counter);
        return pays;
    }

private:
    using Kind = Carried::Kind;

    [[nodiscard]] bool is_store(const Stream& stream) const { return function_[stream.access].op == Op::Store; }
    [[nodiscard]] uint32_t stride(const Stream& stream) const { return size_of(function_[stream.access].access()); }

    bool find_streams() {
        for (const Block block : loop_.blocks) {
            for (const Edge edge : function_[block].successors)
                if (!survey_.loops.contains(loop_, edge.to) && block != loop_.latches[0]) return false;
            for (const Value value : function_[block].insts) {
                const Inst& inst = function_[value];
                if (inst.op == Op::Load || inst.op == Op::Store) {
                    if (!is_on_every_trip(survey_.dominators, loop_, block) || !add_stream(value)) return false;
                } else if (inst.op != Op::Phi && inst.op != Op::Jump && inst.op != Op::Branch &&
                           (is_call(inst.op) ||
                            inst.has(~(effect::Commutes | effect::StaysBelowGuards) & UINT16_MAX))) {
                    return false;
                }
            }
        }
        return true;
    }

    bool add_stream(Value access) {
        const Inst& inst = function_[access];
        const Type type = type_of(inst.access());
        const std::optional<Element> element = trips_.element_of(access);
        if ((inst.flags & kVolatile) || (!is_integer(type) && !is_float(type)) || !element) return false;
        streams_.push_back({access, *element});
        return trips_.constant_step(element->index) == 1;
    }

    bool find_carried() {
        for (const Value phi : function_.phis(loop_.header)) {
            Carried carried{phi, body_->meaning(trips_.next_of(phi))};
            if (const std::optional<int64_t> step = trips_.constant_step(phi))
                carried.step = *step;
            else if (!is_reduction(carried))
                return false;
            carried_.push_back(carried);
        }
        return true;
    }

    bool depends_on(Value value, Value phi) {
        if (value == phi) return true;
        if (body_->is_uniform(value) || function_[value].op == Op::Phi) return false;
        if (const auto known = dependences_.find({value, phi}); known != dependences_.end()) return known->second;
        const bool depends =
            llvm::any_of(body_->operands(value), [&](Value operand) { return depends_on(operand, phi); });
        return dependences_[{value, phi}] = depends;
    }

    bool is_reduction(Carried& carried) {
        const Value phi = carried.phi;
        const Type type = function_[phi].type;
        if (is_float(type)) {
            carried.kind = Kind::InOrder;
            const Op op = function_[carried.next].op;
            return op >= Op::Add && op <= Op::Mul && llvm::count(body_->operands(carried.next), phi) == 1 &&
                   !depends_on(term_of(carried), phi);
        }
        if (!is_integer(type)) return false;
        carried.kind = Kind::Extreme;
        if (is_extreme(carried)) return true;
        carried.kind = Kind::Associative;
        for (const Op op : {Op::Add, Op::Or, Op::Xor, Op::And}) {
            carried.combine = op;
            if (accumulates(carried.next, carried)) return true;
        }
        return false;
    }

    // What a reduction in order takes in on each trip.
    [[nodiscard]] Value term_of(const Carried& carried) const {
        return body_->operand(carried.next, body_->operand(carried.next, 0) == carried.phi ? 1 : 0);
    }

    // Whether it is the phi, combined once or more with things that do not depend on that.
    bool accumulates(Value value, const Carried& carried) {
        if (value == carried.phi) return true;
        const Op op = function_[value].op;
        if (!depends_on(value, carried.phi)) return false;
        const llvm::SmallVector<Value, 3> operands = body_->operands(value);
        if (op == Op::Select)
            return !depends_on(operands[0], carried.phi) && accumulates(operands[1], carried) &&
                   accumulates(operands[2], carried);
        if (op != carried.combine && (op != Op::Sub || carried.combine != Op::Add)) return false;
        const size_t side = op != Op::Sub && depends_on(operands[1], carried.phi) ? 1 : 0;
        return !depends_on(operands[1 - side], carried.phi) && accumulates(operands[side], carried);
    }

    // A choice between the phi and another value by their order: a least or a greatest.
    bool is_extreme(const Carried& carried) {
        if (function_[carried.next].op != Op::Select || !depends_on(carried.next, carried.phi)) return false;
        const llvm::SmallVector<Value, 3> choice = body_->operands(carried.next);
        const Inst& test = function_[choice[0]];
        if (test.op != Op::Compare || test.condition() == Condition::Eq || test.condition() == Condition::Ne)
            return false;
        const llvm::SmallVector<Value, 3> compared = body_->operands(choice[0]);
        const size_t side = compared[0] == carried.phi ? 0 : 1;
        return compared[side] == carried.phi && !depends_on(compared[1 - side], carried.phi) &&
               std::is_permutation(compared.begin(), compared.end(), choice.begin() + 1);
    }

    // After the loop, only the phis' next values may be used.
    bool find_outside_uses() {
        for (const Block block : survey_.dominators.reverse_post_order()) {
            if (survey_.loops.contains(loop_, block)) continue;
            for (const Value user : function_[block].insts) {
                for (const auto [index, value] : llvm::enumerate(function_.operands(user))) {
                    if (survey_.is_outside(loop_, value)) continue;
                    const auto* carried =
                        llvm::find_if(carried_, [&](const Carried& one) { return trips_.next_of(one.phi) == value; });
                    if (carried == carried_.end()) return false;
                    outside_uses_.emplace_back(user, index, carried - carried_.begin());
                }
            }
        }
        return true;
    }

    // Collects what must become vectors. A partial reduction means nothing to any value but its own next one.
    bool find_data() {
        const auto is_clear = [&](Value root, Value own) {
            return llvm::none_of(carried_, [&](const Carried& carried) {
                return carried.kind != Kind::Counter && carried.phi != own && depends_on(root, carried.phi);
            });
        };
        uint32_t smallest = sizeof(double);
        for (const Stream& stream : streams_) {
            smallest = std::min(smallest, stride(stream));
            if (!is_store(stream)) continue;
            data_.insert(body_->operand(stream.access, 1));
            if (!is_clear(body_->operand(stream.access, 1), Value::None)) return false;
        }
        for (const Carried& carried : carried_) {
            if (carried.kind == Kind::Counter) continue;
            data_.insert(carried.kind == Kind::InOrder ? term_of(carried) : carried.next);
            if (!is_clear(carried.next, carried.phi)) return false;
        }
        for (size_t index = 0; index < data_.size() && index < kMostValues; ++index) {
            const Value value = data_[index];
            const Inst& inst = function_[value];
            const bool is_given = !body_->is_uniform(value) && (inst.op == Op::Load || inst.op == Op::Phi);
            if (!is_given && !body_->has_vector_form(value)) return false;
            const bool is_shift = inst.op >= Op::Shl && inst.op <= Op::UShr;
            if (inst.op != Op::Compare || body_->is_uniform(value)) smallest = std::min(smallest, size_of(inst.type));
            if (inst.op == Op::Extend && !body_->is_uniform(value))
                smallest = std::min(smallest, size_of(inst.access()));
            if (is_given || body_->is_uniform(value)) continue;
            const auto operands = body_->operands(value);
            data_.insert(operands.begin(), operands.end() - is_shift);
        }
        // A test is a mask as wide as its operands, unless it is also used as a number.
        for (const Value value : data_)
            if (function_[value].op == Op::Compare && is_used_as_number(value))
                smallest = std::min(smallest, size_of(Type::I32));
        lanes_ = size_of(type_) / smallest;
        return !data_.empty() && data_.size() <= kMostValues;
    }

    bool is_used_as_number(Value test) {
        return llvm::any_of(data_, [&](Value user) {
            if (body_->is_uniform(user) || function_[user].op == Op::Phi) return false;
            return llvm::is_contained(llvm::drop_begin(body_->operands(user), function_[user].op == Op::Select), test);
        });
    }

    bool find_overlaps() {
        for (const auto [index, later] : llvm::enumerate(streams_)) {
            for (const Stream& earlier : llvm::ArrayRef(streams_).take_front(index)) {
                if (!is_store(earlier) && !is_store(later)) continue;
                const Extent a = survey_.aliasing.extent_of(earlier.access);
                const Extent b = survey_.aliasing.extent_of(later.access);
                const bool is_safe =
                    a.base == b.base ? a.size == b.size && b.offset <= a.offset : !survey_.aliasing.may_overlap(a, b);
                // As for a[i + 1] = a[i] + x, where the test would always fail.
                const int64_t lead = trips_.distance(earlier.element, later.element).value_or(0);
                if (lead > 0 && lead < lanes_) return false;
                if (!is_safe) overlaps_.emplace_back(&earlier, &later);
            }
        }
        return overlaps_.size() <= kMostOverlapTests;
    }

    // In instructions for as many trips as there are lanes.
    bool is_profitable() {
        unsigned scalar = 2 + streams_.size();
        unsigned vector = 2;
        const auto count_parts = [&](uint32_t size) { return std::max(lanes_ * size / size_of(type_), 1U); };
        for (const Stream& stream : streams_) vector += count_parts(stride(stream));
        for (const Value value : data_) {
            const Inst& inst = function_[value];
            if (body_->is_uniform(value) || inst.op == Op::Load || inst.op == Op::Phi) continue;
            const bool divides = inst.op == Op::Div || inst.op == Op::Sqrt;
            const bool is_several = inst.op == Op::Select || inst.op == Op::IntToFloat || inst.op == Op::FloatToInt;
            scalar += divides ? kCostOfDivision : 1;
            vector += count_parts(size_of(inst.type)) * (divides ? 2 * kCostOfDivision : is_several ? 3 : 1);
        }
        // A chain of floats takes as long either way, so only much other work makes it pay.
        for (const Carried& carried : carried_)
            vector += carried.kind == Kind::InOrder ? lanes_ * kCostOfTakingLane : 0;
        const bool has_enough_trips = !function_.profiled_calls || trips_.usual_trips() >= 2 * lanes_;
        return has_enough_trips && vector * 3 <= scalar * lanes_ * 2;
    }

    void build(const Counter& counter) {
        constexpr float kHasEnough = 0.95F;
        const float trips = function_.profiled_calls ? float(trips_.usual_trips()) : float(lanes_ * 8);
        LoopPrologue prologue(trips_, make_preheader(function_, loop_.header, survey_.entries(loop_)));
        Builder& before = prologue.builder;
        const Value count = before.offset(prologue.count_passes(counter), 1);
        prologue.require(before.compare(Condition::AboveEq, count, before.i64(lanes_)), kHasEnough);
        test_streams(prologue, count);
        const Value total = before.binary(Op::And, count, before.i64(-int64_t(lanes_)));

        Builder inside = before;
        inside.block = before.new_block();
        Builder after = inside;
        after.block = before.new_block();
        VectorBody vectors(*body_, inside, before, type_, lanes_);
        const Value done = add_phi(inside.block, before.i64(0));
        for (Carried& carried : carried_) add_phis(prologue, inside.block, vectors, carried);
        build_trips(prologue, inside, vectors, done);
        for (Carried& carried : carried_) finish(prologue, inside, after, vectors, carried, total);
        const Value further = inside.offset(done, lanes_);
        function_.add_operand(done, further);
        before.jump(inside.block);
        inside.branch(inside.compare(Condition::Ne, further, total), inside.block, after.block,
                      1 - float(lanes_) / trips);
        rejoin(counter, after, after.compare(Condition::Ne, total, count));
        function_.remove_unreachable_blocks();
        function_.sweep();
    }

    Value add_phi(Block block, Value initial) {
        const Value phi = function_.add_phi(block, function_[initial].type);
        function_.add_operand(phi, initial);
        return phi;
    }

    // The first trip is sure to make each access, so its addresses are good.
    void test_streams(LoopPrologue& prologue, Value count) {
        Builder& builder = prologue.builder;
        for (Stream& stream : streams_) {
            const bool is_signed = stream.element.extension == Op::SignExtend;
            if (function_[stream.access].place != Place::Element)
                prologue.require_narrow(prologue.after(stream.element.index, builder.offset(count, -1), is_signed),
                                        is_signed);
            stream.start = prologue.first(function_.operand(stream.access, 0));
        }
        for (const auto [earlier, later] : overlaps_) {
            const auto bytes = [&](const Stream* stream) {
                return builder.binary(Op::Mul, count, builder.i64(stride(*stream)));
            };
            const Value difference = builder.emit({.op = Op::Sub, .type = Type::I64}, {later->start, earlier->start});
            const Value apart =
                builder.offset(difference, function_[later->access].number - function_[earlier->access].number);
            // Streams that keep their distance need only be apart by one vector's trips, and only in one direction.
            const bool keeps_distance = stride(*earlier) == stride(*later);
            const Value lead = keeps_distance ? builder.i64(-1) : bytes(later);
            const Value reach = keeps_distance ? builder.i64(lanes_ * stride(*earlier)) : bytes(earlier);
            const Value shifted = builder.binary(Op::Add, apart, lead);
            prologue.require(builder.compare(Condition::AboveEq, shifted, builder.binary(Op::Add, reach, lead)));
        }
    }

    void add_phis(LoopPrologue& prologue, Block block, VectorBody& vectors, Carried& carried) {
        const Value initial = prologue.first(carried.phi);
        if (carried.kind == Kind::InOrder) carried.phis.push_back(add_phi(block, initial));
        if (carried.kind == Kind::InOrder || carried.kind == Kind::Counter) return;
        const Vectors before{prologue.builder, type_, lane_of(access_of(function_[initial].type))};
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
        for (const Carried& carried : carried_)
            if (carried.kind == Kind::Counter && data_.contains(carried.phi))
                vectors.define_counter(carried.phi, count_on(prologue, builder, carried, done), carried.step);
        for (const Stream& stream : streams_) {
            const Inst& inst = function_[stream.access];
            const Value address =
                builder.binary(Op::Add, stream.start, builder.binary(Op::Mul, done, builder.i64(stride(stream))));
            const auto location = [&](size_t part) {
                return Location{address, inst.number + int64_t(part * size_of(type_)),
                                inst.place == Place::Element ? inst.place : Place::Unknown};
            };
            VectorBody::Parts parts;
            if (is_store(stream)) {
                parts = vectors.get(body_->operand(stream.access, 1), stride(stream));
                for (const auto [part, vector] : llvm::enumerate(parts))
                    builder.store(access_of(type_), location(part), vector);
            } else {
                while (parts.size() < vectors.count_parts(stride(stream)))
                    parts.push_back(builder.load(access_of(type_), location(parts.size())));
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
        const VectorBody::Parts parts = vectors.get(is_in_order ? term_of(carried) : carried.next);
        const Vectors lanes{is_in_order ? inside : after, type_, lane_of(access_of(function_[carried.phi].type))};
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
            return body_->operand(user, index) == carried.phi ? carried.outcome : lane;
        };
        const Value next = carried.next;
        if (carried.kind == Kind::InOrder) return builder.binary(function_[next].op, input(next, 0), input(next, 1));
        const Value test = body_->operand(next, 0);
        return builder.select(builder.compare(function_[test].condition(), input(test, 0), input(test, 1)),
                              input(next, 1), input(next, 2));
    }

    // Leads on to the original loop, or past it if no trip is left.
    void rejoin(const Counter& counter, Builder& after, Value has_more) {
        const Block exit = function_.split_edge(counter.block, counter.exit.outside);
        llvm::SmallVector<Value, 4> merged;
        for (const Carried& carried : carried_) {
            merged.push_back(add_phi(exit, trips_.next_of(carried.phi)));
            function_.add_operand(merged.back(), carried.outcome);
        }
        for (const auto [user, index, which] : outside_uses_) function_.operands(user)[index] = merged[which];
        for (const Carried& carried : carried_) function_.add_operand(carried.phi, carried.outcome);
        after.branch(has_more, loop_.header, exit, 1 - 1 / float(lanes_));
        for (Edge& edge : function_[counter.block].successors)
            edge.probability = edge.to == exit ? 2 / float(lanes_ + 1) : 1 - 2 / float(lanes_ + 1);
    }

    LoopTrips trips_;
    LoopSurvey& survey_;
    Function& function_;
    const Loop& loop_;
    const Type type_;
    const FlatBody* body_ = nullptr;
    uint32_t lanes_ = 0;
    llvm::SmallVector<Stream, 8> streams_; // in the order of a trip
    llvm::SmallVector<Carried, 4> carried_;
    llvm::SmallSetVector<Value, 32> data_;
    llvm::SmallVector<std::pair<const Stream*, const Stream*>, 8> overlaps_;
    llvm::SmallVector<std::tuple<Value, size_t, size_t>, 4> outside_uses_; // a user, its operand, and which is carried
    llvm::DenseMap<std::pair<Value, Value>, bool> dependences_;
};

bool vectorize(LoopSurvey& survey, const Loop& loop) {
    return loop.latches.size() == 1 && loop.blocks.size() <= kMostBlocks && Vectorizer(survey, loop).run();
}

} // namespace

Changes vectorize_loops(Function& function) {
    const bool changed = function.runtime->target.widest_vector != 0 && change_hot_loops(function, vectorize);
    return (change::Loops | change::Flow | change::Values | change::Uses).when(changed);
}

} // namespace aotc
