#include "backend/image/templates.h"

#include "backend/image/member_maps.h"
#include "backend/image/method_table.h"
#include "backend/image/recipes.h"
#include "frontend/il/supplied/shared_code.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/types/canonical.h"
#include "opt/program/templates.h"
#include "opt/reflection/reflected.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr size_t kMostHooks = 16;

class TableWriter {
public:
    explicit TableWriter(ImageBuilder& image)
        : image_(image), program_(image.program), templates_(*program_.reachable.templates) {}

    void write(Chunk& out) {
        for (const il::Hook& hook : il::hooks())
            out.pointer(hook.hook.empty() ? Label::None : code_if_compiled("ReflectionHooks", hook.hook));
        out.bytes.resize(kMostHooks * kPointerSize);
        const bool has_gc_statics = !program_.reachable.with_gc_statics.empty();
        for (const Label label :
             {image_.type_manager, has_gc_statics ? image_.address(SymbolKind::GcStatics) : Label::None,
              code_if_compiled("SharedCode", "RunFinalizer"), add_templates(),
              image_.types_for_builder = image_.object.new_label(), add_statics(), add_methods(), add_fields()})
            put_distance(out, label);
    }

private:
    Label code_if_compiled(std::string_view type, std::string_view name) {
        const MethodDesc* method = il::support_method(image_.runtime.types, type, name);
        return program_.reachable.has_code(method) ? image_.address(SymbolKind::Method, method) : Label::None;
    }

    Label add(int32_t number, Label target, std::vector<Label> parts) {
        return RecipeNode{RecipeNode::Kind::List, number, target, std::move(parts)}.add_to(image_);
    }
    Label add_list(std::vector<Label> parts) { return add(0, Label::None, std::move(parts)); }

    Label add_templates() {
        std::vector<Label> list;
        for (const auto& [type, its] : templates_.by_type) list.push_back(add_template(type, its));
        return add_list(std::move(list));
    }

    Label add_template(const TypeDesc* type, const Template& its) {
        // That of an exact type has only its answers.
        const bool is_shape = type->is_canonical();
        const TableOutline outline = is_shape ? outline_method_table(type, its.is_constructed) : TableOutline();
        const llvm::ArrayRef<const Symbol*> vtable = is_shape ? program_.dispatch.vtable(type) : std::nullopt;
        const Chunk gc_desc = encode_gc_desc(outline.gc_desc);
        std::vector<Label> interfaces;
        for (const TypeDesc* interface : outline.interfaces) interfaces.push_back(recipe_for(image_, interface));

        Chunk out;
        out.u32(outline.flags);
        out.u32(outline.base_size);
        out.u32(uint32_t(vtable.size()));
        out.u32(uint32_t(outline.gc_desc.size()));
        out.u32(its.has_statics ? type->statics(StaticArea::Plain).size : ~uint32_t(0));
        for (const Label label :
             {gc_desc.size() == 0 ? Label::None : image_.object.add_labelled(Section::ReadOnly, 8, gc_desc),
              add_layout(type, its, StaticArea::Gc), add_layout(type, its, StaticArea::Thread),
              recipe_for(image_, type), outline.related ? recipe_for(image_, outline.related) : Label::None,
              add_list(std::move(interfaces)), add_slots(vtable), add_answers(its, vtable),
              recipe_for(image_, its.finalizer), recipe_for(image_, its.static_constructor)})
            put_distance(out, label);
        return image_.object.add_labelled(Section::ReadOnly, 4, out);
    }

    Label add_layout(const TypeDesc* type, const Template& its, StaticArea area) {
        const bool has_area = its.has_statics && type->statics(area).size != 0;
        return has_area ? add_layout_table(image_, StaticBlock(type, area)) : Label::None;
    }

    Label add_slots(llvm::ArrayRef<const Symbol*> vtable) {
        std::vector<Label> list;
        for (const auto [index, code] : llvm::enumerate(vtable))
            if (code) list.push_back(add(int32_t(index), Label::None, {recipe_for(image_, code)}));
        return add_list(std::move(list));
    }

    // Only those that are searched at run time.
    Label add_answers(const Template& its, llvm::ArrayRef<const Symbol*> vtable) {
        llvm::SmallDenseSet<const MethodDesc*> in_vtable;
        for (const Symbol* code : vtable)
            if (code && code->kind == SymbolKind::SlotRecipe) in_vtable.insert(shape_of(code->method));
        std::vector<Label> list;
        for (const auto [family, owner, code] : its.answers)
            if (templates_.shared_families.contains(family) || in_vtable.contains(family))
                list.push_back(
                    add(0, family_label(image_, family), {recipe_for(image_, owner), recipe_for(image_, code)}));
        return add_list(std::move(list));
    }

    Label add_statics() {
        const TypeDesc* anchor = image_.runtime.types.get_type(kSupportAssembly, "Aotc", "ThreadAreas");
        const bool has_anchor = llvm::is_contained(program_.reachable.with_thread_statics, anchor);
        std::vector<Label> list;
        for (const TypeDesc* type : templates_.with_shared_statics) {
            const auto offset = [&](const StaticBlock& block, StaticArea area, const TypeDesc* owner) {
                return int32_t(owner->statics(area).size == 0 ? 0 : block.offset_of(owner));
            };
            const int32_t distance = has_anchor ? offset(program_.thread_statics, StaticArea::Thread, type) -
                                                      offset(program_.thread_statics, StaticArea::Thread, anchor)
                                                : 0;
            list.push_back(add(offset(program_.gc_statics, StaticArea::Gc, type),
                               image_.address(SymbolKind::PlainStatics, type),
                               {recipe_for(image_, type), add(distance, Label::None, {})}));
        }
        return add_list(std::move(list));
    }

    Label add_methods() {
        std::vector<Label> list;
        for (const Reflected::Invocation& invocation : program_.reachable.reflected->invocations)
            if (is_canonical(invocation.method))
                list.push_back(add(0, image_.address(SymbolKind::Method, invocation.thunk),
                                   {image_.address(SymbolKind::MethodHandleRecipe, invocation.method),
                                    recipe_for(image_, invocation.code)}));
        return add_list(std::move(list));
    }

    Label add_fields() {
        std::vector<Label> list;
        for (const FieldDesc* field : program_.reachable.reflected->accessible_fields)
            if (field->owner()->is_canonical())
                list.push_back(add(int32_t(field->offset() << 8 | field_access_flags(field)), Label::None,
                                   {image_.address(SymbolKind::FieldHandleRecipe, field)}));
        return add_list(std::move(list));
    }

    ImageBuilder& image_;
    const Program& program_;
    const Templates& templates_;
};

} // namespace

void define_template_table(ImageBuilder& image, const Symbol* symbol) {
    require(il::hooks().size() <= kMostHooks, "the TemplateTable has no room for all the hooks");
    Chunk out;
    if (image.program.reachable.templates)
        TableWriter(image).write(out);
    else
        out.zeros(kMostHooks * kPointerSize);
    image.define(symbol, Section::Relocated, 8, out);
}

void list_types_for_builder(ImageBuilder& image) {
    if (image.types_for_builder == Label::None) return;
    const Templates& templates = *image.program.reachable.templates;
    RecipeNode list;
    for (const ImageBuilder::WrittenType& written : image.types) {
        const TypeDesc* type = written.type;
        // The builder asks after IEnumerable<S> before it makes an S[].
        const bool may_be_sought =
            type->element() || (type->is_instantiation() &&
                                (templates.find(type) || type->is("System.Collections.Generic", "IEnumerable`1")));
        if (may_be_sought && !templates.by_type.empty()) list.parts.push_back(image.method_table(type));
    }
    image.object.bind(image.types_for_builder, image.object.add(Section::ReadOnly, 4, list.encode()));
}

bool is_latent(const ImageBuilder& image, const TypeDesc* type) {
    const Reachable& reachable = image.program.reachable;
    return reachable.templates && (type->is_instantiation() || type->is_array()) &&
           reachable.templates->can_construct(type) && !reachable.is_constructed(type);
}

const MethodDesc* shared_finalizer(const ImageBuilder& image) {
    return il::support_method(image.runtime.types, "SharedCode", "RunFinalizer");
}

} // namespace aotc
