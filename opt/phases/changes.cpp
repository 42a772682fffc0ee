#include "opt/phases/changes.h"

#include "opt/ir/function.h"

namespace aotc {

Changes removal_of(const Inst& old) {
    return change::Uses | change::Guards.when(old.has(effect::Throws)) |
           change::Memory.when(old.has(effect::Reads | effect::Writes | effect::Allocates));
}

Changes change_of(const Function& function, Value value, const Inst& old) {
    const Inst& now = function[function.resolve(value)];
    if (now.op == Op::Removed) return removal_of(old);
    return removal_of(old) | change::Values | change::Constants.when(now.has(effect::Floats)) |
           change::Types.when(now.type == Type::Ref) | change::Memory.when(now.op == Op::SlotAddress) |
           change::Calls.when(now.op == Op::Call && is_call(old.op));
}

std::string to_string(Changes changes) {
    constexpr std::string_view kNames[] = {"flow graph",   "loops",  "constants", "types", "memory facts",
                                           "direct calls", "values", "guards",    "uses",  "weights"};
    std::string text;
    for (unsigned index = 0; index < std::size(kNames); ++index)
        if (changes & Changes::kind(index)) text.append(text.empty() ? "" : ", ").append(kNames[index]);
    return text;
}

} // namespace aotc
