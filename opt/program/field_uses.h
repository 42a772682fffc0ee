// What the whole program does with each static, and with each field of a class.
#pragma once

#include "opt/ir/field_notes.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace aotc {

class Function;
class Workers;
struct Reachable;

class FieldUses {
public:
    // Takes the notes out of the imported IR of all that was discovered.
    FieldUses(llvm::ArrayRef<Function*> bodies, const Reachable& discovered, Workers& workers);

    // Any of FieldUse.
    [[nodiscard]] uint8_t of(const FieldDesc* field) const;
    // Whether it keeps the value that its initializer left.
    [[nodiscard]] bool is_constant(const FieldDesc* field) const { return !(of(field) & kChanged); }
    [[nodiscard]] llvm::ArrayRef<const FieldDesc*> read_statics() const { return read_statics_; }

private:
    void add(const FieldDesc* field, uint8_t uses);
    void add_reflection(const Reachable& discovered);
    void add_overlays(const Reachable& discovered, const llvm::DenseSet<const TypeDesc*>& puns);

    llvm::DenseMap<const FieldDesc*, uint8_t> uses_;
    std::vector<const FieldDesc*> read_statics_;
    llvm::DenseSet<uint32_t> overlaid_offsets_; // at which any object may be changed
};

} // namespace aotc
