// The fields that only ever hold null or objects of one type, though they are declared to hold more: an interface that
// is always given the same implementation, or an array that is never an array of a subtype.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace aotc {

class FieldDesc;
class FieldUses;
class Function;
class MethodDesc;
class TypeDesc;
class Workers;

class FieldTypes {
public:
    FieldTypes() = default;
    // `bodies` are the imported IR of the whole program, while it still has its static constructors.
    FieldTypes(llvm::ArrayRef<Function*> bodies, const FieldUses& uses,
               const llvm::DenseSet<const MethodDesc*>& called_unseen, Workers& workers);

    // Null if there may be several.
    [[nodiscard]] const TypeDesc* of(const FieldDesc* field) const { return types_.lookup(field); }

private:
    llvm::DenseMap<const FieldDesc*, const TypeDesc*> types_;
};

} // namespace aotc
