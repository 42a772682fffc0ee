#include "opt/program/templates.h"

#include "frontend/types/canonical.h"
#include "frontend/types/type_system.h"
#include "opt/program/hierarchy.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

// The two have one shape.
bool may_convert(const TypeDesc* from, const TypeDesc* to) { return has_lenient_casts(to) || may_be_same(from, to); }

} // namespace

const Template* Templates::find(const TypeDesc* type) const {
    const auto* found = by_type.find(shape_of(type));
    return found != by_type.end() && found->first->is_canonical() ? &found->second : nullptr;
}

bool Templates::can_construct(const TypeDesc* type) const {
    const Template* found = find(type);
    return found && found->is_constructed;
}

bool Templates::may_have_instance(const TypeDesc* type, bool is_constructed) const {
    const auto found = views.find(shape_of(type));
    return found != views.end() && llvm::any_of(found->second, [&](const View& view) {
               // No second MethodTable is ever made for a type.
               const bool is_itself = is_constructed && view.supertype == view.shape && !has_lenient_casts(type);
               return !is_itself && may_convert(view.supertype, type);
           });
}

llvm::SmallVector<Templates::Answerer, 4> Templates::answerers(const MethodDesc* slot) const {
    llvm::SmallVector<Answerer, 4> answerers;
    const auto found = views.find(shape_of(slot->owner()));
    if (found == views.end()) return answerers;
    const MethodDesc* family = shape_of(slot);
    for (const auto [shape, supertype] : found->second) {
        if (!may_convert(supertype, slot->owner()) || (!answerers.empty() && answerers.back().shape == shape)) continue;
        llvm::SmallVector<const Symbol*, 2> codes;
        for (const Template::Answer& answer : by_type.find(shape)->second.answers)
            if (answer.family == family) codes.push_back(answer.code);
        if (codes.empty()) continue;
        answerers.push_back({shape, codes.size() == 1 && leaves_of(slot->arguments()).empty() ? codes[0] : nullptr});
    }
    return answerers;
}

} // namespace aotc
