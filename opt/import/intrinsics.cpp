#include "opt/import/intrinsics.h"

#include "frontend/il/body.h"
#include "frontend/il/supplied.h"
#include "frontend/il/supplied/shared_code.h"
#include "frontend/runtime/vectors.h"
#include "opt/import/import.h"
#include "opt/import/vector_site.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aotc::import {
namespace {

const Intrinsic* find_intrinsic(const MethodDesc* method) {
    using Key = std::pair<llvm::StringRef, llvm::StringRef>;
    static const auto index = [] {
        llvm::DenseMap<Key, const Intrinsic*> rows;
        for (const auto table : {memory_intrinsics(), number_intrinsics(), type_intrinsics()})
            for (const Intrinsic& row : table) rows[{llvm::StringRef(row.type).rsplit('.').second, row.name}] = &row;
        return rows;
    }();

    // The type loader has its own copy of MethodTable.
    const TypeDesc* owner = method->owner();
    const bool in_pack = owner->assembly() == owner->system().core_library() ||
                         (owner->name() == "MethodTable" && owner->assembly()->name() == "System.Private.TypeLoader");
    if (!in_pack || method->is_synthetic()) return nullptr;
    const Intrinsic* row = index.lookup({owner->name(), method->name()});
    return row && llvm::StringRef(row->type).rsplit('.').first == llvm::StringRef(owner->name_space()) ? row : nullptr;
}

// What the function returns, if it only jumps and passes constants through slots.
std::optional<int64_t> constant_result(const Function& function) {
    llvm::SmallDenseMap<Value, Value> held; // by a slot's address, or by an instruction
    const auto known = [&](Value value) { return function[value].op == Op::Const ? value : held.lookup(value); };
    const auto is_boolean = [&](Value value) { return uint64_t(function.constant_bits(value).value_or(-1)) <= 1; };
    for (const Block block : function.reverse_post_order()) {
        for (const Value value : function[block].insts) {
            const Inst& inst = function[value];
            const auto operands = function.operands(value);
            const bool in_slot = !operands.empty() && function[operands[0]].op == Op::SlotAddress;
            if (inst.op == Op::Return) return function.constant_bits(known(operands[0]));
            if (inst.op == Op::Store && in_slot && inst.access() == Access::I32 && inst.number == 0)
                held[operands[0]] = known(operands[1]);
            else if (inst.op == Op::Load && in_slot && inst.access() == Access::I32 && inst.number == 0)
                held[value] = held.lookup(operands[0]);
            else if (inst.op == Op::Extend && is_boolean(known(operands[0])))
                held[value] = known(operands[0]);
            else if (inst.op != Op::Jump)
                return std::nullopt;
        }
    }
    return std::nullopt;
}

// The class library hides its tests of types, switches and hardware behind small static getters. Waiting for the
// inliner to see through them would be too late: reachability would have pulled in the dead branches.
std::optional<int64_t> constant_getter(Runtime& runtime, const MethodDesc* method) {
    constexpr uint32_t kLongestGetter = 512; // bytes of IL
    constexpr unsigned kDeepest = 4;
    thread_local unsigned depth = 0;

    const Signature& signature = method->signature();
    const TypeKind result = signature.result->kind();
    if (signature.has_this || !signature.parameters.empty() ||
        (result != TypeKind::Boolean && result != TypeKind::I4) ||
        !(method->name().starts_with("get_") || method->is_generic()) || !method->has_il() ||
        method->is_no_inlining() || depth == kDeepest || il::code_size(method) > kLongestGetter)
        return std::nullopt;
    try {
        const llvm::SaveAndRestore nested(depth, depth + 1);
        return constant_result(import_method(runtime, method));
    } catch (const InputError&) {
        return std::nullopt; // it is reported when the getter itself is imported
    }
}

// The runtime leaves what the CPU has in `g_cpuFeatures`.
Value is_supported(Emitter& e, const InstructionSet& set) {
    if ((set.feature & ~e.runtime.target.required_cpu_features) == 0) return e.i32(1);
    const Value features = e.load(Access::I32, {.base = e.external("g_cpuFeatures"), .place = Place::Immutable});
    return e.compare(Condition::Ne, e.binary(Op::And, features, e.i32(set.feature)), e.i32(0));
}

// The other methods of an instruction set have real IL, or are P/Invokes.
bool is_instruction(const MethodDesc* method) {
    return method->is_public() && method->is_static() && method->name() != "CpuId";
}

Expansion expand_vectors(const Site& site) {
    const TypeDesc* owner = site.method->owner();
    if (owner->assembly() != site.e.types.core_library() || site.method->is_synthetic()) return std::nullopt;
    const InstructionSet* set = find_instruction_set(site.e.runtime.target, owner);
    if (!set) return expand_portable(site);
    if (site.method->name() == "get_IsSupported") return is_supported(site.e, *set);
    if (!is_instruction(site.method)) return std::nullopt;
    if (Expansion result = set->family == "Arm" ? expand_arm(site) : expand_x86(site)) return result;
    throw InputError("aotc does not know the hardware intrinsic " + site.method->full_name());
}

} // namespace

std::optional<Operand> expand_intrinsic(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments) {
    if (const Intrinsic* row = find_intrinsic(method)) return row->expand({e, method, arguments});
    if (Expansion vectors = expand_vectors({e, method, arguments})) return vectors;

    std::optional<int64_t> known = il::known_result(e.runtime, method);
    if (!known) {
        if (!method->signature().parameters.empty() || method->is_abstract()) return std::nullopt;
        if (const std::optional<std::u16string> text = il::resource_string(e.runtime, method)) return e.string(*text);
        if (const MethodDesc* pinvoke = il::pinvoke_of_cell_accessor(method))
            return e.address(SymbolKind::PInvokeCell, pinvoke);
        if (il::gives_template_table(method))
            return e.function.address(e.runtime.symbols.get(SymbolKind::TemplateTable));
        known = constant_getter(e.runtime, method);
    }
    if (!known) return std::nullopt;
    return e.function.constant(type_of(scalar_access(method->signature().result).value_or(Access::I32)), *known);
}

bool is_always_expanded(const Runtime& runtime, const MethodDesc* method) {
    if (find_instruction_set(runtime.target, method->owner())) return is_instruction(method);
    const Intrinsic* row = find_intrinsic(method);
    return row && row->when == Intrinsic::When::Always;
}

} // namespace aotc::import
