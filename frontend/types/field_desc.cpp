// A field's type, place and initial data.
#include "frontend/types/field_desc.h"

#include "frontend/types/names.h"
#include "frontend/types/signature_reader.h"

namespace aotc {

// `definition` is null when this is the definition.
FieldDesc::FieldDesc(const TypeDesc* owner, uint32_t index, const FieldDesc* definition)
    : owner_(owner), definition_(definition ? definition : this),
      hash_(combine_hashes(hash_name(owner->stable_hash(), "field"), index)), index_(index) {
    const metadata::Module& module = assembly()->module();
    token_ = {metadata::Table::Field, *module.fields_of(owner->token().row()).begin() + index};
    metadata::FieldRow row = module.field(token_.row());
    name_ = row.name;
    flags_ = row.flags;
    is_thread_static_ = is_in_static_area() && has_attribute("System", "ThreadStaticAttribute");
}

const TypeDesc* FieldDesc::type() const {
    return type_.get([&] {
        if (definition_ != this) return definition_->type()->substitute(owner_->context());
        return SignatureReader(*assembly(), assembly()->module().field(token_.row()).signature).field();
    });
}

bool FieldDesc::has_attribute(std::string_view name_space, std::string_view name) const {
    return assembly()->module().find_attribute(token_, name_space, name) != 0;
}

uint32_t FieldDesc::offset() const {
    if (!is_static()) return owner_->layout().offsets[index_];
    require(is_in_static_area(), "a literal or RVA field has no offset");
    return owner_->static_layout().offsets[index_];
}

StaticArea FieldDesc::static_area() const {
    if (is_thread_static_) return StaticArea::Thread;
    return type()->contains_gc_pointers() ? StaticArea::Gc : StaticArea::Plain;
}

metadata::Bytes FieldDesc::rva_data() const {
    const metadata::Module& module = assembly()->module();
    std::optional<uint32_t> rva = module.rva_of(token_.row());
    if (!rva || type()->contains_gc_pointers()) module.fail("the field " + full_name() + " has no valid initial data");
    return module.at_rva(*rva, type()->size());
}

std::optional<metadata::ConstantRow> FieldDesc::constant() const { return assembly()->module().constant_of(token_); }

} // namespace aotc
