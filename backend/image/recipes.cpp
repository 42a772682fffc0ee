#include "backend/image/recipes.h"

#include "frontend/errors.h"
#include "frontend/types/canonical.h"

namespace aotc {
namespace {

using Kind = RecipeNode::Kind;

constexpr uint32_t kNumberOffset = 4;

std::vector<Label> recipes_for(ImageBuilder& image, TypeList first, TypeList rest = {}) {
    std::vector<Label> labels;
    for (const TypeList list : {first, rest})
        for (const TypeDesc* type : list) labels.push_back(recipe_for(image, type));
    return labels;
}

RecipeNode type_node(ImageBuilder& image, const TypeDesc* type) {
    if (!type->is_canonical()) return {.kind = Kind::Known, .target = image.method_table(type)};
    if (type->is_placeholder()) return {Kind::Leaf, int32_t(type->parameter_index())};
    if (type->is_instantiation())
        return {Kind::Instantiation, 0, image.method_table(type->definition()), recipes_for(image, type->arguments())};
    // The optimizer and reflection alike treat such a pointer as a number.
    if (type->is_function_pointer()) return type_node(image, type->system().well_known(WellKnown::IntPtr));
    const Kind kind = type->is_array() ? Kind::Array : type->is_pointer() ? Kind::Pointer : Kind::ByRef;
    const auto rank = int32_t(type->kind() == TypeKind::MdArray ? type->rank() : 0);
    return {kind, rank, Label::None, recipes_for(image, type->element())};
}

RecipeNode node_of(ImageBuilder& image, const Symbol& recipe) {
    const MethodDesc* method = recipe.method;
    const auto node = [&](Kind kind, Label target, TypeList first, TypeList rest = {}) {
        return RecipeNode{kind, 0, target, recipes_for(image, first, rest)};
    };
    switch (recipe.kind) {
    case SymbolKind::TypeRecipe: return type_node(image, recipe.type);
    case SymbolKind::ConstructibleRecipe: return node(Kind::Constructible, Label::None, recipe.type);
    case SymbolKind::StaticsRecipe: return node(Kind::Statics, Label::None, recipe.type);
    case SymbolKind::ContextRecipe:
        return node(Kind::Context, image.address(SymbolKind::ContextRecipe, shape_of(method)), leaves_of(method));
    case SymbolKind::CodeRecipe:
    case SymbolKind::BoxedCodeRecipe:
        return node(Kind::Code, image.address(SymbolKind::Method, entry_of(recipe)), leaves_of(method));
    case SymbolKind::SlotRecipe:
        return node(Kind::Slot, family_label(image, shape_of(method)), method->owner(), leaves_of(method->arguments()));
    case SymbolKind::MethodHandleRecipe: return node(Kind::Handle, Label::None, method->owner(), method->arguments());
    case SymbolKind::FieldHandleRecipe: return node(Kind::Handle, Label::None, recipe.field->owner());
    default: bug(recipe.name() + " is no recipe");
    }
}

} // namespace

void put_distance(Chunk& out, Label target) { target == Label::None ? out.u32(0) : out.relative(target); }

Chunk RecipeNode::encode() const {
    Chunk out;
    out.u32(uint32_t(kind) | uint32_t(parts.size()) << 8);
    out.u32(uint32_t(number));
    put_distance(out, target);
    for (const Label part : parts) out.relative(part);
    return out;
}

Label RecipeNode::add_to(ImageBuilder& image) const {
    return image.object.add_labelled(Section::ReadOnly, 4, encode());
}

void define_recipe(ImageBuilder& image, const Symbol* symbol) {
    const Chunk out = node_of(image, *symbol).encode();
    const Spot place = image.object.add(Section::ReadOnly, 4, out);
    image.define(symbol, place, out.size());
    if (symbol->kind == SymbolKind::MethodHandleRecipe)
        image.token_uses.push_back({place + kNumberOffset, image.metadata.method(symbol->method)});
    if (symbol->kind == SymbolKind::FieldHandleRecipe)
        image.token_uses.push_back({place + kNumberOffset, image.metadata.field(symbol->field)});
}

Label recipe_for(ImageBuilder& image, const TypeDesc* type) { return image.address(SymbolKind::TypeRecipe, type); }

Label recipe_for(ImageBuilder& image, const Symbol* symbol) {
    if (!symbol) return Label::None;
    const Label address = image.address(symbol);
    return symbol->is_recipe() ? address : RecipeNode{.kind = Kind::Known, .target = address}.add_to(image);
}

Label family_label(ImageBuilder& image, const MethodDesc* family) {
    return image.address(SymbolKind::SlotRecipe, family);
}

} // namespace aotc
