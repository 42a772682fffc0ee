// What callees do with the addresses that they are given. It is found from the imported IR of all that a call can lead
// to, and so holds for any optimized form.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

namespace aotc {

class Function;
class MethodDesc;
class Workers;
struct Inst;
struct Reachable;

// With a bit for each argument.
struct AddressUses {
    static constexpr size_t kMostArguments = 32;

    uint32_t kept = UINT32_MAX; // it may outlast the call: it is stored, returned or handed to unknown code
    uint32_t written = UINT32_MAX;

    [[nodiscard]] bool keeps(size_t argument) const { return argument >= kMostArguments || (kept >> argument & 1U); }
    [[nodiscard]] bool writes(size_t argument) const { return keeps(argument) || (written >> argument & 1U); }
    bool operator==(const AddressUses&) const = default;
};

class Borrowing {
public:
    Borrowing() = default; // knows nothing
    Borrowing(llvm::ArrayRef<Function*> bodies, const Reachable& discovered, Workers& workers);

    [[nodiscard]] AddressUses of(const Inst& call) const;

private:
    using Callee = std::pair<const MethodDesc*, unsigned>; // with the op, as a slot is a method too

    llvm::DenseMap<Callee, AddressUses> callees_;
};

} // namespace aotc
