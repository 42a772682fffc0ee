#include "opt/import/share.h"

#include "frontend/errors.h"
#include "frontend/il/supplied/shared_code.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/canonical.h"
#include "frontend/types/type_system.h"
#include "opt/ir/rewrite_uses.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr std::string_view kLookUp = "LookUp";

bool has_canonical_type(const Inst& inst) { return inst.subject && inst.type_desc()->is_canonical(); }

bool varies_with_context(const Symbol& symbol) {
    return symbol.is_recipe() || (symbol.type && symbol.type->is_canonical()) ||
           (symbol.method && is_canonical(symbol.method)) ||
           (symbol.kind == SymbolKind::FieldHandle && symbol.field->owner()->is_canonical());
}

// An exception clause can name only a fixed type.
void filter_catch(Function& function, Block handler) {
    const Block from = function[handler].predecessors[0];
    RegionData& region = function.regions[index_of(function[handler].region)];
    region.kind = RegionKind::FilteredCatch;
    Inst& entry = function[function[handler].insts[0]];
    const void* caught = std::exchange(entry.subject, nullptr);

    Builder builder(function, function.add_block(function.add_region(RegionKind::Filter, region.parent)));
    const Value exception = builder.append({.op = Op::HandlerEntry, .type = Type::Ref, .flags = kNotNull});
    builder.append({.op = Op::EndFilter},
                   builder.append({.op = Op::IsInstance, .type = Type::I32, .subject = caught}, exception));
    auto& edges = function[from].successors;
    Edge* edge = llvm::find_if(edges, [&](const Edge& each) { return each.to == handler; });
    edge->probability /= 2;
    edges.insert(edge, {builder.block, edge->probability});
    function[builder.block].predecessors.push_back(from);
}

class Sharer {
public:
    explicit Sharer(Function& function) : function_(function), runtime_(*function.runtime), builder_(function) {}

    void run() {
        for (const Block block : function_.reverse_post_order())
            if (const Inst& first = function_[function_[block].insts[0]];
                first.op == Op::HandlerEntry && has_canonical_type(first))
                filter_catch(function_, block);
        const auto stays = [&](Value value) {
            function_[value].flags &= ~kTail; // the context may not fit in the caller's arguments
            return !replace(value);
        };
        rewrite_uses(builder_, function_.reverse_post_order(),
                     {.begin = [&] { context_ = take_context(); },
                      .operand = [&](Value operand) { return resolve(operand); },
                      .stays = stays});
        if (!uses_statics_) return;
        // An area that was looked up may be one that other code names.
        for (uint32_t index = 1; index < function_.value_limit(); ++index)
            if (Inst& inst = function_[Value(index)]; inst.place == Place::Static) inst.place = Place::Unknown;
    }

private:
    Value take_context() {
        if (il::is_shared_entry(function_.method))
            return builder_.append({.op = Op::CallNative, .type = Type::I64},
                                   function_.address(runtime_.symbols.external("RhGetCurrentThunkContext")));
        function_.parameters.push_back(Type::I64);
        return builder_.append({.op = Op::Param, .type = Type::I64, .number = std::ssize(function_.parameters) - 1});
    }

    Value call(std::string_view helper, Type result, llvm::ArrayRef<Value> arguments, uint8_t flags = 0) {
        const MethodDesc* method = il::support_method(runtime_.types, "SharedCode", helper);
        return builder_.append({.op = Op::Call, .type = result, .flags = flags, .subject = method}, arguments);
    }

    Value look_up(const Symbol* recipe) {
        const auto index = int64_t(indexes_.try_emplace(recipe, indexes_.size()).first->second);
        return call(kLookUp, Type::I64, {context_, builder_.i32(index), function_.address(recipe)});
    }

    template <class Subject> Value look_up(SymbolKind kind, const Subject* subject) {
        uses_statics_ |= kind == SymbolKind::StaticsRecipe;
        return look_up(runtime_.symbols.get(kind, subject));
    }

    // An Address is in no block, so it is looked up at each use.
    Value resolve(Value operand) {
        const Inst& inst = function_[operand];
        if (inst.op != Op::Address || !varies_with_context(*inst.symbol())) return operand;
        const Value address = look_up_address(*inst.symbol());
        return inst.number == 0 ? address : builder_.offset(address, inst.number);
    }

    Value look_up_address(const Symbol& symbol) {
        using enum SymbolKind;
        switch (symbol.kind) {
        case MethodTable: return look_up(TypeRecipe, symbol.type);
        case Constructible: return look_up(ConstructibleRecipe, symbol.type);
        case RuntimeType:
            return builder_.append({.op = Op::TypeObject, .type = Type::Ref, .flags = kNotNull},
                                   look_up(ConstructibleRecipe, symbol.type));
        case PlainStatics: return call("PlainStatics", Type::I64, look_up(StaticsRecipe, symbol.type));
        case Method: return look_up(CodeRecipe, symbol.method);
        case UnboxingStub: return look_up(BoxedCodeRecipe, symbol.method);
        case MethodHandle: return look_up(MethodHandleRecipe, symbol.method);
        case FieldHandle: return look_up(FieldHandleRecipe, symbol.field);
        case SlotRecipe: return look_up(&symbol);
        default: throw InputError("shared code cannot use " + symbol.name());
        }
    }

    Value virtual_target(Value user) {
        return call("TargetOfObject", Type::I64,
                    {look_up(SymbolKind::SlotRecipe, function_[user].method()), function_.operand(user, 0)});
    }

    // False if the instruction stays, although it may have changed.
    bool replace(Value value) {
        Inst& inst = function_[value];
        if (inst.op == Op::Call && is_canonical(inst.method())) {
            function_.add_operand(value, look_up(SymbolKind::ContextRecipe, inst.method()));
            inst.subject = shape_of(inst.method());
        } else if (inst.op == Op::CallVirtual && is_canonical(inst.method())) {
            function_.add_operand(value, virtual_target(value));
            inst.op = Op::CallIndirect;
            inst.subject = nullptr;
        } else if (const Value replacement = build(value); replacement != Value::None) {
            inst.type == Type::Void ? function_.remove(value) : function_.replace(value, replacement);
            return true;
        }
        return false;
    }

    Value build(Value value) {
        using enum SymbolKind;
        const Inst& inst = function_[value];
        if (inst.op == Op::VirtualTarget) return is_canonical(inst.method()) ? virtual_target(value) : Value::None;
        constexpr Op kTyped[] = {Op::New,       Op::NewArray,  Op::IsInstance,   Op::CheckCast,
                                 Op::InitClass, Op::GcStatics, Op::ThreadStatics};
        if (!llvm::is_contained(kTyped, inst.op) || !has_canonical_type(inst)) return Value::None;
        const TypeDesc* type = inst.type_desc();
        const auto cast = [&](Helper helper) {
            return builder_.call(helper, Type::Ref, {look_up(TypeRecipe, type), function_.operand(value, 0)});
        };
        switch (inst.op) {
        case Op::New: return call("New", Type::Ref, look_up(ConstructibleRecipe, type), kNotNull);
        case Op::NewArray:
            return call("NewArray", Type::Ref, {look_up(ConstructibleRecipe, type), function_.operand(value, 0)},
                        kNotNull);
        case Op::IsInstance: return builder_.compare(Condition::Ne, cast(Helper::IsInstanceOfAny), builder_.null());
        case Op::CheckCast: return cast(Helper::CheckCastAny);
        case Op::InitClass: return call("Initialize", Type::Void, look_up(StaticsRecipe, type));
        default:
            return call(inst.op == Op::GcStatics ? "GcStatics" : "ThreadStatics", Type::ByRef,
                        look_up(StaticsRecipe, type), kNotNull);
        }
    }

    Function& function_;
    Runtime& runtime_;
    Builder builder_;
    Value context_ = Value::None;
    llvm::DenseMap<const Symbol*, size_t> indexes_;
    bool uses_statics_ = false;
};

} // namespace

void share(Function& function) { Sharer(function).run(); }

const Symbol* recipe_behind(const Function& function, Value value) {
    const Inst& inst = function[value];
    if (inst.op != Op::Call || inst.method()->name() != kLookUp || !inst.method()->owner()->is("Aotc", "SharedCode"))
        return nullptr;
    return function[function.operand(value, 2)].symbol();
}

} // namespace aotc
