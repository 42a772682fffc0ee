// Recipes, as Aotc.Recipe in aotc/templates.cs reads them: trees that say how to get something from the leaves of a
// context. The tables of the templates are made of the same nodes.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

struct RecipeNode {
    // clang-format off
    enum class Kind : uint8_t {
        List, Known, Leaf, Instantiation, Array, Pointer, ByRef, Constructible, Statics, Context, Code, Slot, Handle
    };
    // clang-format on
    Kind kind = Kind::List;
    int32_t number = 0;
    Label target = Label::None;
    std::vector<Label> parts;

    [[nodiscard]] Chunk encode() const;
    Label add_to(ImageBuilder& image) const;
};

void define_recipe(ImageBuilder& image, const Symbol* symbol);

Label recipe_for(ImageBuilder& image, const TypeDesc* type);
// For a recipe or any other symbol; Label::None for none.
Label recipe_for(ImageBuilder& image, const Symbol* symbol);
// What stands for a family of slots at run time.
Label family_label(ImageBuilder& image, const MethodDesc* family);

// A distance, or 0 for Label::None.
void put_distance(Chunk& out, Label target);

} // namespace aotc
