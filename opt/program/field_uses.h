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
struct Templates;

class FieldUses {
public:
    // Takes the notes out of the imported IR of all that was discovered.
    FieldUses(llvm::ArrayRef<Function*> bodies, const Reachable& discovered, Workers& workers);

    static bool is_followed(const FieldDesc* field);
    // An instance field is the same in all instantiations, because shared code may serve any of them.
    static const FieldDesc* identity_of(const FieldDesc* field);

    // Any of FieldUse.
    [[nodiscard]] uint16_t of(const FieldDesc* field) const;
    // Whether it keeps the value that its initializer left.
    [[nodiscard]] bool is_constant(const FieldDesc* field) const { return !(of(field) & kChanged); }
    [[nodiscard]] bool is_always_zero(const FieldDesc* field) const;
    // Whether every access to it names it.
    [[nodiscard]] bool is_direct(const FieldDesc* field) const;
    // Whether it never changes once any code but its initializer can see it.
    [[nodiscard]] bool is_stable(const FieldDesc* field) const;
    // Whether shared code may use the type's statics, which it finds only at run time.
    [[nodiscard]] bool are_statics_shared(const TypeDesc* type) const;

private:
    void add(const FieldDesc* field, uint16_t uses) { uses_[identity_of(field)] |= uses; }
    void add_reflection(const Reachable& discovered);
    void add_overlays(llvm::ArrayRef<FieldNotes::Pun> puns);

    llvm::DenseMap<const FieldDesc*, uint16_t> uses_;
    const Templates* templates_;
    llvm::DenseSet<const TypeDesc*> with_objects_; // of their own or of derived classes
    llvm::DenseMap<uint32_t, uint16_t> overlaid_;  // the uses that any object may get, by offset
};

} // namespace aotc
