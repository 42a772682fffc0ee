// Each map is keyed by the hash code of the member's exact owner. The pack would search by the canonical form of the
// owner, but aotc makes every type its own (see ConvertToCanon in frontend/il/supplied/intrinsics.cpp).
#include "backend/image/member_maps.h"

#include "backend/image/native_format.h"
#include "frontend/types/canonical.h"
#include "opt/reflection/reflected.h"

#include <llvm/ADT/SetVector.h>

namespace aotc {

namespace {

using native_format::Hashtable;
using Entry = llvm::SmallVector<uint32_t, 8>;

namespace invoke_flag {
constexpr uint32_t kVirtual = 1, kGenericMethod = 2, kDefaultConstructor = 8, kHasCode = 0x20;
}

namespace field_flag {
constexpr uint32_t kOffsetOnly = 0x20, kInitOnly = 0x80;
}

// By StaticArea: the low bits of a field's flags, and the tags in an instantiation's list of areas.
constexpr uint32_t kAreaFlags[] = {1, 2, 3};
constexpr uint32_t kAreaTags[] = {0x42, 0x43, 0x49};

// What leads the runtime to one static area of a type. The other two kinds are parts of the program's two blocks.
const Symbol* base_symbol(ImageBuilder& image, const FieldDesc* field) {
    SymbolTable& symbols = image.runtime.symbols;
    if (field->has_rva()) return symbols.get(SymbolKind::FieldData, field);
    switch (field->static_area()) {
    case StaticArea::Plain: return symbols.get(SymbolKind::PlainStatics, field->owner());
    case StaticArea::Gc: return symbols.get(SymbolKind::GcStatics);
    case StaticArea::Thread: return symbols.get(SymbolKind::ThreadStatics);
    }
    bug("a static field is in no area");
}

class MemberMaps {
public:
    explicit MemberMaps(ImageBuilder& image) : image_(image), records_(image.metadata.records()) {}

    void add(const Reflected::Invocation& invocation) {
        const MethodDesc* method = invocation.method;
        const Record record = image_.metadata.method(method);
        const bool is_default_constructor =
            method->is_constructor() && method->is_public() && method->signature().parameters.empty();
        const uint32_t flags = (invocation.is_dispatched ? invoke_flag::kVirtual : 0) |
                               (method->is_generic() ? invoke_flag::kGenericMethod : 0) |
                               (is_default_constructor ? invoke_flag::kDefaultConstructor : 0) |
                               (invocation.code ? invoke_flag::kHasCode : 0);
        Entry entry = {flags, records_.offset(record), type(method->owner())};
        if (invocation.code) entry.push_back(image_.references.index_of(image_.address(invocation.code)));
        entry.push_back(image_.references.index_of(image_.address(SymbolKind::Method, invocation.thunk)));
        if (method->is_generic()) entry.push_back(uint32_t(method->arguments().size()));
        for (const TypeDesc* argument : method->arguments()) entry.push_back(type(argument));
        list(ModuleRow::InvokeMap, method->owner(), entry);

        // The third number would lead to the base class that declares the slot, which aotc's dispatch does not need.
        if (invocation.is_dispatched)
            list(ModuleRow::VirtualInvokeMap, method->owner(),
                 {type(method->owner()), records_.token(record), 0, image_.program.dispatch.slot_index(method)});
    }

    void add(const FieldDesc* field) {
        Entry entry = {field->is_init_only() ? field_flag::kInitOnly : 0, type(field->owner()),
                       records_.offset(image_.metadata.field(field))};
        if (field->is_static()) {
            locate_static(field, entry);
        } else {
            entry[0] |= field_flag::kOffsetOnly;
            entry.push_back(field->offset());
        }
        list(ModuleRow::FieldMap, field->owner(), entry);
    }

    void finish() {
        for (auto& [owner, areas] : generic_statics_) {
            Entry entry = {image_.native_references.index_of(image_.method_table(owner))};
            for (const auto [tag, base] : llvm::zip_equal(kAreaTags, areas))
                if (base != Label::None) entry.append({tag, static_bases_.index_of(base)});
            entry.push_back(0);
            list(ModuleRow::GenericStaticsMap, owner, entry);
        }
        for (const auto& [row, map] : maps_) image_.add_row(row, Section::ReadOnly, map.encode());
        if (!generic_statics_.empty())
            image_.add_row(ModuleRow::StaticReferences, Section::ReadOnly, static_bases_.table());
    }

private:
    uint32_t type(const TypeDesc* type) { return image_.references.index_of(image_.method_table(type)); }

    void list(ModuleRow map, const TypeDesc* owner, llvm::ArrayRef<uint32_t> entry) {
        maps_[map].add(image_.hashes.of(owner), entry);
    }

    void locate_static(const FieldDesc* field, Entry& entry) {
        const TypeDesc* owner = field->owner();
        const StaticArea area = field->has_rva() ? StaticArea::Plain : field->static_area();
        const Label base = area == StaticArea::Thread ? thread_block() : image_.address(base_symbol(image_, field));
        uint32_t offset = field->has_rva() ? 0 : field->offset();
        if (area == StaticArea::Gc) offset += image_.program.gc_statics.offset_of(owner);
        if (area == StaticArea::Thread) offset += image_.program.thread_statics.offset_of(owner);

        entry[0] |= kAreaFlags[size_t(area)];
        if (owner->is_instantiation()) {
            generic_statics_[owner][size_t(area)] = base;
            entry[0] |= field_flag::kOffsetOnly;
            entry.push_back(offset);
        } else if (area == StaticArea::Plain) {
            entry.push_back(image_.references.index_of(base, int32_t(offset)));
        } else {
            entry.append({image_.references.index_of(base), offset});
        }
    }

    // A module and an index, which is negative for the block that compiled code uses.
    Label thread_block() {
        if (thread_block_ != Label::None) return thread_block_;
        Chunk description;
        description.pointer(image_.type_manager);
        description.u64(~uint64_t(0));
        return thread_block_ = image_.object.add_labelled(Section::Relocated, 8, description);
    }

    ImageBuilder& image_;
    const RecordGraph& records_;
    std::map<ModuleRow, Hashtable> maps_;
    llvm::MapVector<const TypeDesc*, std::array<Label, kStaticAreaCount>> generic_statics_;
    ReferenceTable static_bases_;
    Label thread_block_ = Label::None;
};

} // namespace

uint32_t field_access_flags(const FieldDesc* field) {
    return (field->is_init_only() ? field_flag::kInitOnly : 0) | field_flag::kOffsetOnly |
           (field->is_static() ? kAreaFlags[size_t(field->static_area())] : 0);
}

void want_reflected(ImageBuilder& image) {
    const Reflected* reflected = image.program.reachable.reflected.get();
    if (!reflected) return;
    for (const Assembly* assembly : reflected->assemblies) image.metadata.scope(assembly);
    for (const Reflected::Forwarder& forwarder : reflected->forwarders)
        image.metadata.forwarder(forwarder.facade, forwarder.type);
    for (const TypeDesc* type : reflected->types) image.method_table(type);
    for (const MethodDesc* method : reflected->methods) image.metadata.method(method);
    for (const FieldDesc* field : reflected->fields) image.metadata.field(field);
    for (const Reflected::Invocation& invocation : reflected->invocations) {
        if (is_canonical(invocation.method)) continue; // the TemplateTable lists those
        if (invocation.code) image.address(invocation.code);
        image.address(SymbolKind::Method, invocation.thunk);
    }
    for (const FieldDesc* field : reflected->accessible_fields)
        if (field->is_static() && !field->owner()->is_canonical()) image.address(base_symbol(image, field));
}

void add_member_maps(ImageBuilder& image) {
    const Reflected* reflected = image.program.reachable.reflected.get();
    if (!reflected) return;
    MemberMaps maps(image);
    for (const Reflected::Invocation& invocation : reflected->invocations)
        if (!is_canonical(invocation.method)) maps.add(invocation);
    for (const FieldDesc* field : reflected->accessible_fields)
        if (!field->owner()->is_canonical()) maps.add(field);
    maps.finish();
}

} // namespace aotc
