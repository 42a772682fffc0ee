// The methods of System.Runtime.Intrinsics.X86 that move vectors to or from memory. Alignment is not checked, as the
// JIT does not once it optimizes.
#include "opt/import/x86_intrinsics.h"

namespace aotc::import::x86 {
namespace {

using enum Op;
using S = const VectorSite&;

Value read(S s, Access access, size_t pointer = 0) { return s.e.load(access, s.e.dereference(s.arguments[pointer])); }

Value write(S s, Access access, Value value) {
    s.e.store(access, s.e.dereference(s.arguments[0]), value);
    return Value::None;
}

Value load(S s, llvm::StringRef name) {
    const Access element = access_of(s.v.lane);
    if (name == "High" || name == "Low") return s.v.as(Lane::F64).set(s[0], name == "High", read(s, Access::F64, 1));
    if (name.starts_with("Scalar")) return s.v.set(s.v.zero(), 0, read(s, element));
    if (name.starts_with("AndDuplicate")) return s.v(Broadcast, read(s, element));
    return read(s, access_of(s.v.type));
}

Value store(S s, llvm::StringRef name) {
    if (name == "High" || name == "Low") return write(s, Access::F64, s.v.as(Lane::F64).get(s[1], name == "High"));
    if (name == "Scalar") return write(s, access_of(s.v.lane), s.v.get(s[1], 0));
    if (!name.ends_with("NonTemporal")) return write(s, access_of(s.v.type), s[1]);
    return instruction(s.e, MachineAccess, "MOVNTDQ", Type::Void,
                       {s.e.address_of(s.e.dereference(s.arguments[0])), s[1]});
}

// The scale is part of the instruction, so there is one for each that the argument may be.
Value gather(S s, bool is_masked) {
    const Vectors v = s.of_result();
    const size_t pointer = is_masked ? 1 : 0;
    const std::string name =
        spell("PGATHER|GATHER", v.lane) + spell("%", *lane_in(s.parameter(pointer + 1))) + spell("%|@", v.lane);
    const Value operands[] = {s[pointer], s[pointer + 1], is_masked ? s[0] : v.zero(),
                              is_masked ? s[3] : v.all(UINT64_MAX)};
    const Value scale = s[s.arguments.size() - 1];
    const Location result = s.e.temporary(s.result_type());
    Value is_other = s.e.i32(1);
    for (const int64_t choice : {1, 2, 4, 8}) {
        s.e.when(s.e.compare(Condition::Eq, scale, s.e.i32(choice)), 0.5F, [&] {
            s.e.store(access_of(v.type), result, instruction(s.e, MachineAccess, name, v.type, operands, choice));
        });
        is_other = s.e.binary(And, is_other, s.e.compare(Condition::Ne, scale, s.e.i32(choice)));
    }
    throw_out_of_range_if(s.e, is_other);
    return s.e.load(access_of(v.type), result);
}

} // namespace

VectorResult expand_memory(S s) {
    llvm::StringRef name = s.method->name();
    if (name.consume_front("Load")) return load(s, name);
    if (name.consume_front("Store")) return store(s, name);
    if (name.consume_front("Gather")) return gather(s, name.starts_with("Mask"));
    if (name.starts_with("BroadcastScalar") && !s.is_vector(0)) return s.v(Broadcast, read(s, access_of(s.v.lane)));
    if (name.starts_with("BroadcastVector128")) {
        const Value half = read(s, Access::V128);
        return s.v.as(Lane::Half).set(s.v.as(Lane::Half).set(s.v.zero(), 0, half), 1, half);
    }
    const std::string masked = spell("PMASKMOV%|MASKMOV@", s.v.lane);
    if (name == "MaskLoad") return instruction(s.e, MachineAccess, masked, s.v.type, {s[0], s[1]});
    if (name == "MaskStore") return instruction(s.e, MachineAccess, masked, Type::Void, {s[0], s[1], s[2]});
    if (name == "MaskMove") return instruction(s.e, MachineAccess, "MASKMOVDQU64", Type::Void, {s[2], s[0], s[1]});
    return std::nullopt;
}

} // namespace aotc::import::x86
