// What the program can make at run time, and what its shared code can meet there (docs/shared-code.md). Discovery
// finds it (template_finder.h), and all the code that it mentions is among the late roots.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace aotc {

class MethodDesc;
class TypeDesc;
struct Symbol;

// All that the types of one shape have in common.
struct Template {
    // What a virtual call runs on them. A *family* is the shape of a slot.
    struct Answer {
        const MethodDesc* family;
        const TypeDesc* owner; // of the slot: one of the shape's supertypes
        const Symbol* code;    // in a context of the type's leaves, and then those of the call's generic arguments
    };

    bool is_constructed = false; // there may be objects of those that the build did not construct
    bool has_statics = false;    // shared code uses them
    // For the families that shared code calls; if it is constructed, for all that are called.
    std::vector<Answer> answers;
    const Symbol* finalizer = nullptr;
    const Symbol* static_constructor = nullptr;
};

struct Templates {
    // An object of a constructed template, seen as one of its supertypes.
    struct View {
        const TypeDesc* shape;
        const TypeDesc* supertype;
    };
    // A constructed template that may answer a slot.
    struct Answerer {
        const TypeDesc* shape;
        // Its one answer, if that is the same for all the slots of the family.
        const Symbol* sole_code;
    };

    // Those of exact types have only answers, and take precedence over those of their shapes.
    llvm::MapVector<const TypeDesc*, Template> by_type;
    llvm::DenseMap<const TypeDesc*, std::vector<View>> views; // by the shape of the supertype
    llvm::SetVector<const TypeDesc*> with_shared_statics;     // the exact types whose statics shared code may use
    llvm::DenseSet<const MethodDesc*> shared_families;        // those that it calls

    // The template of the type's shape, or null.
    [[nodiscard]] const Template* find(const TypeDesc* type) const;
    // Whether objects may be made of it at run time, although the build may not construct it.
    [[nodiscard]] bool can_construct(const TypeDesc* type) const;
    // Whether an object that a template gave its vtable may be an instance of the type.
    [[nodiscard]] bool may_have_instance(const TypeDesc* type, bool is_constructed) const;
    [[nodiscard]] llvm::SmallVector<Answerer, 4> answerers(const MethodDesc* slot) const;
};

} // namespace aotc
