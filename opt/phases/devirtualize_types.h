// What is known of the types of a function's objects: from where they come, from the declarations of fields, parameters
// and results, and from the casts that dominate the point of asking.
#pragma once

#include "opt/analysis/dominators.h"

#include <optional>

namespace aotc {

struct Surroundings;

// The object is null or an instance of `type`, unless that is null.
struct TypeBound {
    const TypeDesc* type = nullptr;
    bool is_exact = false;
};

class ObjectTypes {
public:
    ObjectTypes(const Function& function, const Surroundings& surroundings)
        : function_(function), surroundings_(surroundings) {}

    // Must be shown the instructions in reverse post-order, each after the questions that are asked where it stands.
    void learn_from(Value value);
    [[nodiscard]] TypeBound bound(Value object, Block where);

private:
    struct Cast {
        Block block; // it has succeeded in all that this dominates
        const TypeDesc* type;
    };

    [[nodiscard]] TypeBound from_definition(Value object, unsigned depth) const;
    [[nodiscard]] TypeBound common_bound(llvm::ArrayRef<Value> objects, unsigned depth) const;
    [[nodiscard]] TypeBound of_element(Value address, unsigned depth) const;
    [[nodiscard]] const TypeDesc* declared_parameter_type(size_t index) const;

    const Function& function_;
    const Surroundings& surroundings_;
    llvm::SmallDenseMap<uint32_t, llvm::SmallVector<Cast, 1>> casts_; // by object
    std::optional<Dominators> dominators_;
};

} // namespace aotc
