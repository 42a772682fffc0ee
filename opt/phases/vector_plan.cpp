#include "opt/phases/vector_plan.h"

#include "frontend/runtime/runtime.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr size_t kMostValues = 96;
constexpr size_t kMostOverlapTests = 10;
constexpr unsigned kCostOfDivision = 8;
constexpr unsigned kCostOfTakingLane = 3;

std::optional<Stream> stream_of(LoopTrips& trips, Value access) {
    const Inst& inst = trips.function[access];
    const Type type = type_of(inst.access());
    const std::optional<Element> element = trips.element_of(access);
    if ((inst.flags & kVolatile) || (!is_integer(type) && !is_float(type)) || !element ||
        trips.constant_step(element->index) != 1)
        return std::nullopt;
    return Stream{access, *element, size_of(inst.access()), inst.op == Op::Store};
}

bool is_harmless(const Inst& inst) {
    return inst.op == Op::Phi || inst.op == Op::Jump || inst.op == Op::Branch ||
           (!is_call(inst.op) && !inst.has(~(effect::Commutes | effect::StaysBelowGuards) & UINT16_MAX));
}

class Planner {
public:
    Planner(VectorPlan& plan, LoopTrips& trips, const FlatBody& body)
        : plan_(plan), trips_(trips), survey_(trips.survey), function_(trips.function), loop_(trips.loop), body_(body) {
    }

    bool run() { return find_carried() && find_outside_uses() && find_data() && find_overlaps() && is_profitable(); }

private:
    using Kind = Carried::Kind;

    bool find_carried() {
        for (const Value phi : function_.phis(loop_.header)) {
            Carried carried{phi, body_.meaning(trips_.next_of(phi))};
            if (const std::optional<int64_t> step = trips_.constant_step(phi))
                carried.step = *step;
            else if (!is_reduction(carried))
                return false;
            plan_.carried.push_back(carried);
        }
        return true;
    }

    bool depends_on(Value value, Value phi) {
        if (value == phi) return true;
        if (body_.is_uniform(value) || function_[value].op == Op::Phi) return false;
        if (const auto known = dependences_.find({value, phi}); known != dependences_.end()) return known->second;
        const bool depends =
            llvm::any_of(body_.operands(value), [&](Value operand) { return depends_on(operand, phi); });
        return dependences_[{value, phi}] = depends;
    }

    bool is_reduction(Carried& carried) {
        const Value phi = carried.phi;
        const Type type = function_[phi].type;
        if (is_float(type)) {
            carried.kind = Kind::InOrder;
            const Op op = function_[carried.next].op;
            return op >= Op::Add && op <= Op::Mul && llvm::count(body_.operands(carried.next), phi) == 1 &&
                   !depends_on(carried.term(body_), phi);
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

    // Whether it is the phi, combined once or more with things that do not depend on that.
    bool accumulates(Value value, const Carried& carried) {
        if (value == carried.phi) return true;
        const Op op = function_[value].op;
        if (!depends_on(value, carried.phi)) return false;
        const llvm::SmallVector<Value, 3> operands = body_.operands(value);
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
        const llvm::SmallVector<Value, 3> choice = body_.operands(carried.next);
        const Inst& test = function_[choice[0]];
        if (test.op != Op::Compare || test.condition() == Condition::Eq || test.condition() == Condition::Ne)
            return false;
        const llvm::SmallVector<Value, 3> compared = body_.operands(choice[0]);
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
                    const auto* carried = llvm::find_if(
                        plan_.carried, [&](const Carried& one) { return trips_.next_of(one.phi) == value; });
                    if (carried == plan_.carried.end()) return false;
                    plan_.outside_uses.emplace_back(user, index, carried - plan_.carried.begin());
                }
            }
        }
        return true;
    }

    // Collects what must become vectors. A partial reduction means nothing to any value but its own next one.
    bool find_data() {
        const auto is_clear = [&](Value root, Value own) {
            return llvm::none_of(plan_.carried, [&](const Carried& carried) {
                return carried.kind != Kind::Counter && carried.phi != own && depends_on(root, carried.phi);
            });
        };
        uint32_t smallest = sizeof(double);
        for (const Stream& stream : plan_.streams) {
            smallest = std::min(smallest, stream.stride);
            if (!stream.is_store) continue;
            plan_.data.insert(body_.operand(stream.access, 1));
            if (!is_clear(body_.operand(stream.access, 1), Value::None)) return false;
        }
        for (const Carried& carried : plan_.carried) {
            if (carried.kind == Kind::Counter) continue;
            plan_.data.insert(carried.kind == Kind::InOrder ? carried.term(body_) : carried.next);
            if (!is_clear(carried.next, carried.phi)) return false;
        }
        for (size_t index = 0; index < plan_.data.size() && index < kMostValues; ++index) {
            const Value value = plan_.data[index];
            const Inst& inst = function_[value];
            const bool is_given = !body_.is_uniform(value) && (inst.op == Op::Load || inst.op == Op::Phi);
            if (!is_given && !body_.has_vector_form(value)) return false;
            const bool is_shift = inst.op >= Op::Shl && inst.op <= Op::UShr;
            if (inst.op != Op::Compare || body_.is_uniform(value)) smallest = std::min(smallest, size_of(inst.type));
            if (inst.op == Op::Extend && !body_.is_uniform(value))
                smallest = std::min(smallest, size_of(inst.access()));
            if (is_given || body_.is_uniform(value)) continue;
            const auto operands = body_.operands(value);
            plan_.data.insert(operands.begin(), operands.end() - is_shift);
        }
        // A test is a mask as wide as its operands, unless it is also used as a number.
        for (const Value value : plan_.data)
            if (function_[value].op == Op::Compare && is_used_as_number(value))
                smallest = std::min(smallest, size_of(Type::I32));
        plan_.lanes = size_of(plan_.type) / smallest;
        return !plan_.data.empty() && plan_.data.size() <= kMostValues;
    }

    bool is_used_as_number(Value test) {
        return llvm::any_of(plan_.data, [&](Value user) {
            if (body_.is_uniform(user) || function_[user].op == Op::Phi) return false;
            return llvm::is_contained(llvm::drop_begin(body_.operands(user), function_[user].op == Op::Select), test);
        });
    }

    bool find_overlaps() {
        for (const auto [index, later] : llvm::enumerate(plan_.streams)) {
            for (const Stream& earlier : llvm::ArrayRef(plan_.streams).take_front(index)) {
                if (!earlier.is_store && !later.is_store) continue;
                const Extent a = survey_.aliasing.extent_of(earlier.access);
                const Extent b = survey_.aliasing.extent_of(later.access);
                const bool is_safe =
                    a.base == b.base ? a.size == b.size && b.offset <= a.offset : !survey_.aliasing.may_overlap(a, b);
                // As for a[i + 1] = a[i] + x, where the test would always fail.
                const int64_t lead = trips_.distance(earlier.element, later.element).value_or(0);
                if (lead > 0 && lead < plan_.lanes) return false;
                if (!is_safe) plan_.overlaps.emplace_back(&earlier - plan_.streams.data(), index);
            }
        }
        return plan_.overlaps.size() <= kMostOverlapTests;
    }

    // In instructions for as many trips as there are lanes.
    bool is_profitable() {
        unsigned scalar = 2 + plan_.streams.size();
        unsigned vector = 2;
        const auto count_parts = [&](uint32_t size) { return std::max(plan_.lanes * size / size_of(plan_.type), 1U); };
        for (const Stream& stream : plan_.streams) vector += count_parts(stream.stride);
        for (const Value value : plan_.data) {
            const Inst& inst = function_[value];
            if (body_.is_uniform(value) || inst.op == Op::Load || inst.op == Op::Phi) continue;
            const bool divides = inst.op == Op::Div || inst.op == Op::Sqrt;
            const bool is_several = inst.op == Op::Select || inst.op == Op::IntToFloat || inst.op == Op::FloatToInt;
            scalar += divides ? kCostOfDivision : 1;
            vector += count_parts(size_of(inst.type)) * (divides ? 2 * kCostOfDivision : is_several ? 3 : 1);
        }
        // A chain of floats takes as long either way, so only much other work makes it pay.
        for (const Carried& carried : plan_.carried)
            vector += carried.kind == Kind::InOrder ? plan_.lanes * kCostOfTakingLane : 0;
        const bool has_enough_trips = !function_.profiled_calls || trips_.usual_trips() >= 2 * plan_.lanes;
        return has_enough_trips && vector * 3 <= scalar * plan_.lanes * 2;
    }

    VectorPlan& plan_;
    LoopTrips& trips_;
    LoopSurvey& survey_;
    Function& function_;
    const Loop& loop_;
    const FlatBody& body_;
    llvm::DenseMap<std::pair<Value, Value>, bool> dependences_;
};

} // namespace

std::optional<VectorPlan> find_streams(LoopTrips& trips) {
    const Function& function = trips.function;
    const Loop& loop = trips.loop;
    VectorPlan plan{function.runtime->target.widest_vector == size_of(Type::V256) ? Type::V256 : Type::V128};
    for (const Block block : loop.blocks) {
        for (const Edge edge : function[block].successors)
            if (!trips.survey.loops.contains(loop, edge.to) && block != loop.latches[0]) return std::nullopt;
        for (const Value value : function[block].insts) {
            if (const Inst& inst = function[value]; inst.op != Op::Load && inst.op != Op::Store) {
                if (is_harmless(inst)) continue;
                return std::nullopt;
            }
            const std::optional<Stream> stream =
                is_on_every_trip(trips.survey.dominators, loop, block) ? stream_of(trips, value) : std::nullopt;
            if (!stream) return std::nullopt;
            plan.streams.push_back(*stream);
        }
    }
    return plan;
}

bool complete_plan(VectorPlan& plan, LoopTrips& trips, const FlatBody& body) {
    return Planner(plan, trips, body).run();
}

} // namespace aotc
