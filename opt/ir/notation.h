// The words and shapes of the IR's text form, which the printer and the parser share. Each list is in enum order.
#pragma once

#include "opt/ir/inst.h"

#include <span>
#include <string_view>

namespace aotc::notation {

constexpr std::string_view kTypes[] = {"void", "i32", "i64", "f32", "f64", "v128", "v256", "ref", "byref"};
constexpr std::string_view kAccesses[] = {"i8",  "u8",  "i16",  "u16",  "i32", "i64",
                                          "f32", "f64", "v128", "v256", "ref", "byref"};
constexpr std::string_view kLanes[] = {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "half"};
constexpr std::string_view kImmediates[] = {"plain", "immediate"};
constexpr std::string_view kConditions[] = {"eq", "ne",    "lt",       "le",    "gt",
                                            "ge", "below", "below_eq", "above", "above_eq"};
constexpr std::string_view kFaults[] = {"null_reference", "index_out_of_range", "overflow", "divide_by_zero",
                                        "array_type_mismatch"};
constexpr std::string_view kFences[] = {"full", "acquire", "release"};
constexpr std::string_view kClearing[] = {"dirty", "cleared"};
constexpr std::string_view kPlaces[] = {"unknown", "field", "element", "static", "stack", "immutable"};
constexpr std::string_view kFlags[] = {"volatile", "no_barrier", "transition", "pure",
                                       "not_null", "guarded",    "tail"}; // by bit
constexpr std::string_view kRegionKinds[] = {"body", "try", "catch", "filtered_catch", "filter", "fault"};
constexpr std::string_view kSymbolKinds[] = {"external",
                                             "method",
                                             "unboxing_stub",
                                             "method_table",
                                             "constructible",
                                             "runtime_type",
                                             "string",
                                             "singleton",
                                             "plain_statics",
                                             "class_init_flag",
                                             "gc_statics",
                                             "thread_statics",
                                             "field_data",
                                             "method_handle",
                                             "field_handle",
                                             "pinvoke_cell",
                                             "type_recipe",
                                             "constructible_recipe",
                                             "statics_recipe",
                                             "context_recipe",
                                             "code_recipe",
                                             "boxed_code_recipe",
                                             "slot_recipe",
                                             "method_handle_recipe",
                                             "field_handle_recipe",
                                             "template_table",
                                             "counters",
                                             "profile_table"};

// Whether the op's address is its first operand plus `number`, and its detail an Access.
constexpr bool is_access(Op op) {
    return op == Op::Load || op == Op::Store || op == Op::Exchange || op == Op::ExchangeAdd ||
           op == Op::CompareExchange;
}

// The names of the op's details; none if it has no detail.
constexpr std::span<const std::string_view> details(Op op) {
    if (is_access(op) || op == Op::Extend) return kAccesses;
    if (is_vector_op(op)) return kLanes;
    if (is_machine(op)) return kImmediates;
    switch (op) {
    case Op::Compare: return kConditions;
    case Op::ThrowIf: return kFaults;
    case Op::Fence: return kFences;
    case Op::StackAlloc: return kClearing;
    default: return {};
    }
}

// The type that an instruction has when its text names none.
constexpr Type implied_type(Op op, uint8_t detail) {
    if (is_access(op) && op != Op::Store) return type_of(Access(detail));
    switch (op) {
    case Op::Compare:
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows:
    case Op::UMulOverflows:
    case Op::Extend:
    case Op::Narrow:
    case Op::SignBits:
    case Op::AnySet:
    case Op::IsInstance: return Type::I32;
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::StackAlloc:
    case Op::VirtualTarget:
    case Op::ThreadLocal: return Type::I64;
    case Op::New:
    case Op::NewArray:
    case Op::TryAllocate:
    case Op::TypeObject: return Type::Ref;
    case Op::GcStatics:
    case Op::ThreadStatics: return Type::ByRef;
    default: return Type::Void;
    }
}

enum class Subject : uint8_t { None, Symbol, Method, Type, Field };

constexpr Subject subject_of(Op op) {
    if (is_access(op)) return Subject::Field;
    if (is_machine(op) || op == Op::VectorConst) return Subject::Symbol;
    switch (op) {
    case Op::Address:
    case Op::TryAllocate:
    case Op::ThreadLocal: return Subject::Symbol;
    case Op::Call:
    case Op::CallVirtual:
    case Op::VirtualTarget: return Subject::Method;
    case Op::Copy:
    case Op::Zero:
    case Op::New:
    case Op::NewArray:
    case Op::IsInstance:
    case Op::CheckCast:
    case Op::CheckArrayStore:
    case Op::InitClass:
    case Op::GcStatics:
    case Op::ThreadStatics:
    case Op::HandlerEntry: return Subject::Type;
    default: return Subject::None;
    }
}

} // namespace aotc::notation
