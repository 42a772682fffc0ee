// Casts. The whole program is known, so a type with one instance is tested by comparing MethodTables, and others by
// their codes (opt/program/cast_codes.h). A type without a code is tested by a few comparisons, or in CoreLib's
// TypeCast; the types that training saw most then come first, whether they are instances or not. TypeCast also gets the
// objects whose types are made at run time or have a say in their casts.
#include "frontend/runtime/object_layout.h"
#include "frontend/types/type_system.h"
#include "opt/ir/known.h"
#include "opt/phases/expand.h"
#include "opt/phases/lower.h"
#include "opt/program/program.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr size_t kMostComparisons = 4;
constexpr float kNullProbability = 0.1F;
constexpr float kMatchProbability = 0.7F;

constexpr size_t kMostGuesses = 3;

struct Guess {
    const TypeDesc* type;
    bool fits;
    float probability; // among the objects that earlier guesses leave
};

struct CastPlan {
    llvm::SmallVector<Guess, kMostGuesses> guesses; // before the rest
    llvm::SmallVector<const TypeDesc*, kMostComparisons> compared;
    std::optional<CastCodes::Code> code; // in place of those two
    bool is_complete = false;            // no object of any other type is an instance
    Helper test = Helper::IsInstanceOfClass;
    Helper check = Helper::CheckCastClass;
};

// Whether an array of no other element type converts to a vector of this one.
bool stands_alone(const TypeDesc* element) {
    if (element->is_reference_type()) return element->is_sealed() && !has_lenient_casts(element);
    const TypeKind kind = element->underlying()->kind();
    return kind == TypeKind::Struct || kind == TypeKind::R4 || kind == TypeKind::R8;
}

CastPlan plan_cast(const Program& program, const TypeDesc* type) {
    CastPlan plan;
    if (has_lenient_casts(type))
        plan = {.test = Helper::IsInstanceOfAny, .check = Helper::CheckCastAny};
    else if (type->is_interface())
        plan = {.test = Helper::IsInstanceOfInterface, .check = Helper::CheckCastInterface};

    const llvm::ArrayRef<const TypeDesc*> instances = program.hierarchy.instances_of(type);
    if (type->is_array()) {
        plan.compared.push_back(type);
        plan.is_complete = type->is_vector() && stands_alone(type->element());
    } else if (instances.size() <= kMostComparisons) {
        llvm::copy_if(instances, std::back_inserter(plan.compared),
                      [&](const TypeDesc* each) { return decide_cast(each, type) == true; });
        plan.is_complete = !has_lenient_casts(type) && plan.compared.size() == instances.size();
    } else if (llvm::is_contained(instances, type)) {
        plan.compared.push_back(type);
    }
    if (plan.is_complete && plan.compared.size() <= 1) return plan;
    plan.code = program.casts.code_of(type);
    if (!plan.code) return plan;
    plan.compared.clear();
    plan.is_complete = !has_lenient_casts(type) &&
                       llvm::all_of(instances, [&](const TypeDesc* each) { return decide_cast(each, type) == true; });
    return plan;
}

void add_guesses(CastPlan& plan, const Program& program, const TypeDesc* type, llvm::ArrayRef<LikelyValue> likely) {
    constexpr float kLeastProbability = 0.3F;
    constexpr float kLeastShare = 0.02F;
    if (plan.code || (plan.is_complete && plan.compared.size() <= 1)) return;
    float left = 0;
    for (const LikelyValue& value : likely) left += value.share;
    for (const LikelyValue& value : likely.take_front(kMostGuesses)) {
        const float probability = std::min(value.share / left, 1 - kAlmostNever);
        if (value.share < kLeastShare || probability < kLeastProbability) return;
        const std::optional<bool> fits = decide_cast(value.type, type);
        if (!fits || !program.reachable.is_constructed(value.type)) continue;
        plan.guesses.push_back({value.type, *fits, probability});
        llvm::erase(plan.compared, value.type);
        left = std::max(left - value.share, kLeastShare);
    }
}

Value compare_with_null(Builder& builder, Condition condition, Value object) {
    return builder.compare(condition, object, builder.null());
}

Value has_table(Builder& builder, Value table, const TypeDesc* type) {
    return builder.compare(Condition::Eq, table, builder.function.method_table(type));
}

Value code_byte(Builder& builder, Value table, uint8_t byte) {
    return builder.load(Access::U8, {table, layout::kVirtualSlots + byte, Place::Immutable});
}

Value has_code(Builder& builder, Value table, CastCodes::Code code) {
    return builder.compare(Condition::Eq, code_byte(builder, table, code.byte), builder.i32(code.value));
}

} // namespace

Value lower_is_instance(Builder& builder, const Program& program, Value object, const TypeDesc* type,
                        llvm::ArrayRef<LikelyValue> likely) {
    if (type->is_object()) return compare_with_null(builder, Condition::Ne, object);
    CastPlan plan = plan_cast(program, type);
    if (plan.is_complete && !plan.code && plan.compared.empty()) return builder.i32(0);
    add_guesses(plan, program, type, likely);

    Join done(builder);
    const auto ask_helper = [&] {
        const Value cast = builder.call(plan.test, Type::Ref, {builder.function.method_table(type), object});
        return done.finish(compare_with_null(builder, Condition::Ne, cast), Type::I32)[0];
    };
    if (!plan.code && plan.compared.empty() && plan.guesses.empty()) return ask_helper();

    done.arrive_if(compare_with_null(builder, Condition::Eq, object), kNullProbability, builder.i32(0));
    const Value table = builder.method_table_of(object);
    if (plan.code) {
        const Value matches = has_code(builder, table, *plan.code);
        if (plan.is_complete) return done.finish(matches, Type::I32)[0];
        done.arrive_if(matches, 0.5F, builder.i32(1));
        const Value tells_all = code_byte(builder, table, CastCodes::kCompleteByte);
        done.arrive_if(builder.compare(Condition::Ne, tells_all, builder.i32(0)), 1 - kAlmostNever, builder.i32(0));
        return ask_helper();
    }
    for (const Guess& guess : plan.guesses)
        done.arrive_if(has_table(builder, table, guess.type), guess.probability, builder.i32(guess.fits));
    if (plan.is_complete && plan.compared.empty()) return done.finish(builder.i32(0), Type::I32)[0];
    const TypeDesc* last = plan.is_complete ? plan.compared.pop_back_val() : nullptr;
    for (const TypeDesc* instance : plan.compared)
        done.arrive_if(has_table(builder, table, instance), 0.5F, builder.i32(1));
    return last ? done.finish(has_table(builder, table, last), Type::I32)[0] : ask_helper();
}

void lower_check_cast(Builder& builder, const Program& program, Value object, const TypeDesc* type,
                      llvm::ArrayRef<LikelyValue> likely) {
    if (type->is_object()) return;
    CastPlan plan = plan_cast(program, type);
    add_guesses(plan, program, type, likely);
    const bool compares = plan.code || !plan.compared.empty() || !plan.guesses.empty();
    Join done(builder);
    if (plan.is_complete || compares)
        done.arrive_if(compare_with_null(builder, Condition::Eq, object), kNullProbability);
    if (compares) {
        const Value table = builder.method_table_of(object);
        if (plan.code) done.arrive_if(has_code(builder, table, *plan.code), 1 - kAlmostNever);
        for (const Guess& guess : plan.guesses)
            if (guess.fits) done.arrive_if(has_table(builder, table, guess.type), guess.probability);
        for (const TypeDesc* instance : plan.compared) {
            const bool is_last_chance = instance == plan.compared.back() && (plan.is_complete || type->is_array());
            done.arrive_if(has_table(builder, table, instance), is_last_chance ? 1 - kAlmostNever : kMatchProbability);
        }
    }
    builder.call(plan.check, Type::Ref, {builder.function.method_table(type), object});
    if (plan.is_complete) builder.end_unreachable(); // the helper has thrown
    done.finish();
}

void lower_check_array_store(Builder& builder, const Program& program, Value array, Value object,
                             const TypeDesc* element) {
    constexpr float kExactProbability = 0.9F;
    const TypeDesc* any_object = builder.function.runtime->types.well_known(WellKnown::Object);

    Join done(builder);
    const Value array_table = builder.method_table_of(array);
    if (element && program.reachable.is_constructed(element->vector_type())) {
        done.arrive_if(has_table(builder, array_table, element->vector_type()), 1 - kAlmostNever);
    } else {
        done.arrive_if(compare_with_null(builder, Condition::Eq, object), kNullProbability);
        const Value actual = builder.load(Access::I64, {array_table, layout::kRelatedType, Place::Immutable});
        done.arrive_if(builder.compare(Condition::Eq, actual, builder.method_table_of(object)), kExactProbability);
        done.arrive_if(has_table(builder, actual, any_object), kExactProbability);
    }
    builder.call(Helper::CheckArrayStore, Type::Void, {array, object});
    done.finish();
}

} // namespace aotc
