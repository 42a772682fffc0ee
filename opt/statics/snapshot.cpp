#include "opt/statics/snapshot.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/types/type_system.h"
#include "opt/program/field_uses.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::statics {
namespace {

constexpr uint64_t kMostBytes = 64 << 10; // start-up writes them whether they are used or not

using Kind = Storage::Kind;

bool has_slot_at(llvm::ArrayRef<GcSlot> slots, uint32_t offset) {
    return std::ranges::binary_search(slots, offset, {}, &GcSlot::offset);
}

void set_field(llvm::BitVector& bits, const FieldDesc* field) {
    bits.set(field->offset(), field->offset() + field->type()->size());
}

// Whether the word at the offset, in an object or in a type's area, is a reference.
bool holds_reference(const Storage& storage, uint32_t offset) {
    const TypeDesc* type = storage.type;
    if (storage.kind == Kind::Statics)
        return storage.area == StaticArea::Gc && has_slot_at(type->statics(StaticArea::Gc).gc_slots, offset);
    if (type->is_value_type()) return has_slot_at(type->gc_slots(), offset - layout::kFirstField);
    if (!type->is_array()) return has_slot_at(type->layout().gc_slots, offset);
    return offset >= first_element(type) &&
           has_slot_at(type->element()->gc_slots(), (offset - first_element(type)) % element_size(type));
}

} // namespace

const FieldDesc* field_at(const Storage& storage, uint32_t offset) {
    const bool is_static = storage.kind == Kind::Statics;
    if (!is_static && storage.type->kind() != TypeKind::Class) return nullptr;
    for (const TypeDesc* type = storage.type; type; type = is_static ? nullptr : type->base()) {
        for (const FieldDesc* field : type->fields()) {
            const bool is_here =
                is_static ? field->is_in_static_area() && field->static_area() == storage.area : !field->is_static();
            if (is_here && field->offset() == offset) return field;
        }
    }
    return nullptr;
}

InitialBytes contents_of(const Storage& storage) {
    InitialBytes contents{storage.bytes, {}, storage.is_constant};
    for (const auto [word, target] : llvm::enumerate(storage.targets)) {
        const auto offset = uint32_t(word * kPointerSize);
        if (target && target->symbol)
            contents.pointers.push_back({offset, target->symbol, storage.word_at(offset)});
        else if (target)
            contents.is_constant.reset(offset, offset + kPointerSize);
    }
    return contents;
}

void Snapshot::add_statics(Storage& statics) {
    areas_.push_back(&statics);
    statics.is_constant.resize(statics.bytes.size());
    for (const FieldDesc* field : statics.type->fields()) {
        if (!field->is_in_static_area() || field->static_area() != statics.area) continue;
        if (!(uses_.of(field) & kRead)) fill_bytes({&statics, field->offset()}, 0, field->type()->size());
        if (uses_.is_constant(field)) set_field(statics.is_constant, field);
    }
    follow_all(statics);
}

void Snapshot::add_object(Storage& object) { ++objects_[&object].references; }

void Snapshot::follow_all(Storage& holder) {
    for (uint32_t offset = 0; offset + kPointerSize <= holder.bytes.size(); offset += kPointerSize) {
        Storage* target = holder.target_at(offset);
        const int64_t bits = holder.word_at(offset);
        if (!target && bits == 0) continue;
        if (!holds_reference(holder, offset)) {
            if (target && (target->kind != Kind::Symbol || !llvm::isInt<32>(bits))) decline("keeps a plain pointer");
        } else if (!Datum{target, bits}.object().symbol) {
            Found& found = objects_[target];
            ++found.references;
            found.may_die |= holder.kind == Kind::Statics && !holder.is_constant[offset] && !target->type->is_string();
            const FieldDesc* field = target->type->is_array() ? field_at(holder, offset) : nullptr;
            found.is_only_indexed = field && field->type()->is_array() && !(uses_.of(field) & (kShared | kChanged));
        }
    }
}

void Snapshot::find_constant_bytes(Storage& object, const Found& found) const {
    const TypeDesc* type = object.type;
    const bool is_read_only = found.references == 1 && found.is_only_indexed;
    object.is_constant.resize(object.bytes.size(), type->is_string() || type->is_delegate() || is_read_only);
    if (type->is_array()) object.is_constant.set(layout::kLength, first_element(type));
    for (; type && type->kind() == TypeKind::Class; type = type->base())
        for (const FieldDesc* field : type->fields())
            if (!field->is_static() && uses_.is_constant(field)) set_field(object.is_constant, field);
    object.is_constant.reset(layout::kMethodTable, layout::kFirstField);
}

void Snapshot::place_objects(const Arena& made) {
    uint64_t bytes = 0;
    for (size_t index = 0; index < objects_.size(); ++index) { // it grows
        Storage& object = *(objects_.begin() + ptrdiff_t(index))->first;
        if (object.is_sealed) continue;
        if ((bytes += object.bytes.size()) > kMostBytes) decline("leaves too much data");
        follow_all(object);
    }

    for (Storage* object : made.finalizable())
        if (!objects_.contains(object)) decline("drops a " + object->type->full_name() + ", which has a finalizer");

    llvm::DenseMap<Storage*, llvm::SmallVector<Storage*, 1>> holders;
    std::vector<Storage*> pending;
    for (auto& [object, found] : objects_) {
        bool must_be_on_heap = object->is_sealed || found.may_die || llvm::is_contained(made.finalizable(), object);
        if (!object->is_sealed) {
            find_constant_bytes(*object, found);
            for (uint32_t offset = layout::kFirstField; offset < object->bytes.size(); offset += kPointerSize)
                must_be_on_heap |= !object->is_constant[offset] && holds_reference(*object, offset);
            for (Storage* target : object->targets)
                if (target) holders[target].push_back(object);
        }
        if (must_be_on_heap) pending.push_back(object);
    }
    while (!pending.empty()) {
        Storage* object = pending.back();
        pending.pop_back();
        if (!std::exchange(objects_[object].is_on_heap, true)) llvm::append_range(pending, holders.lookup(object));
    }
}

std::vector<Storage*> Snapshot::heap_objects() const {
    std::vector<Storage*> all;
    for (const auto& [object, found] : objects_)
        if (found.is_on_heap) all.push_back(object);
    return all;
}

void Snapshot::commit(InitialState& state, uint64_t seed) {
    std::vector<std::pair<Storage*, FrozenObject*>> frozen;
    for (const auto& [object, found] : objects_) {
        object->is_sealed = true;
        if (found.is_on_heap) continue;
        FrozenObject& symbol = state.objects.emplace_back();
        symbol.kind = SymbolKind::Frozen;
        symbol.type = object->type;
        symbol.stable_hash = combine_hashes(combine_hashes(uint64_t(SymbolKind::Frozen), seed), frozen.size());
        object->symbol = &symbol;
        frozen.emplace_back(object, &symbol);
    }
    for (const auto [object, symbol] : frozen) symbol->contents = contents_of(*object);
    for (Storage* area : areas_) area->is_sealed = true;
}

} // namespace aotc::statics
