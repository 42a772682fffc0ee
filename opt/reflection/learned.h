// What training saw the program reflect over. Each record is one line of fields that tabs separate, with types named as
// Type.GetType takes them; aotc/reflection_recorder.cs writes them, and docs/profiles.md defines them. The program may
// have changed since, so a record that names nothing is ignored.
#pragma once

#include "opt/reflection/generics.h"
#include "opt/reflection/keeper.h"

#include <llvm/ADT/StringMap.h>

namespace aotc::reflection {

class Learned {
public:
    Learned(TypeSystem& types, Keeper& keeper) : types_(types), keeper_(keeper) {}

    void add(llvm::ArrayRef<std::string> records);

    // The run loaded many types for its code's sake. These keep those that reflection may have made.
    void keep_instantiations_of(const TypeDesc* definition);
    void keep_arrays();

    [[nodiscard]] bool has_any() const { return has_any_; }

private:
    void add(llvm::ArrayRef<llvm::StringRef> fields);
    const TypeDesc* type(llvm::StringRef name);

    TypeSystem& types_;
    Keeper& keeper_;
    bool has_any_ = false;
    llvm::StringMap<const TypeDesc*> parsed_;
    llvm::DenseMap<const TypeDesc*, std::vector<const TypeDesc*>> instantiations_; // by definition
    std::vector<const TypeDesc*> arrays_;
};

} // namespace aotc::reflection
