#include "opt/statics/filler.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/types/type_system.h"
#include "opt/ir/builder.h"
#include "opt/program/field_uses.h"
#include "opt/statics/snapshot.h"

namespace aotc::statics {
namespace {

constexpr size_t kMostHeapBytes = 4096;
constexpr size_t kSpareWords = 16; // beyond the constructor's size: it also brings its callees and its checks

Value area_of(Builder& builder, const TypeDesc* type) {
    return builder.emit({.op = Op::GcStatics, .type = Type::ByRef, .flags = kNotNull, .subject = type});
}

Value allocate(Builder& builder, const Storage& object) {
    const Inst inst{.op = object.type->is_array() ? Op::NewArray : Op::New,
                    .type = Type::Ref,
                    .flags = kNotNull,
                    .subject = object.type};
    return inst.op == Op::New ? builder.emit(inst) : builder.emit(inst, builder.i64(object.length()));
}

Place place_in(const Storage& holder) {
    if (holder.kind == Storage::Kind::Statics) return Place::Static;
    return holder.type->is_array() ? Place::Element : Place::Field;
}

} // namespace

Filler::Filler(const Function& constructor, const FieldUses& uses, Storage& statics, std::vector<Storage*> heap_objects)
    : constructor_(constructor), statics_(statics) {
    size_t bytes = 0;
    for (Storage* object : heap_objects) {
        if (object->is_sealed && !object->home) decline("refers into another type's objects on the heap");
        if (!object->is_sealed && object->type->kind() == TypeKind::MdArray)
            decline("leaves a " + object->type->full_name() + " that cannot be frozen");
        (object->is_sealed ? borrowed_ : made_).push_back(object);
    }
    for (Storage* object : made_) {
        bytes += object->bytes.size();
        add_words(*object, object->type->is_array() ? layout::kArrayElements : layout::kFirstField);
    }
    add_words(statics, 0);
    // Every load of a plain constant is folded.
    llvm::erase_if(words_, [&](Word word) {
        const FieldDesc* field = word.holder == &statics ? field_at(statics, word.offset) : nullptr;
        return field && field->type()->is_reference_type() && !(uses.of(field) & (kChanged | kLentReadOnly)) &&
               !llvm::is_contained(heap_objects, statics.target_at(word.offset));
    });
    if (bytes > kMostHeapBytes || made_.size() + words_.size() > constructor.value_limit() + kSpareWords)
        decline("leaves too much that cannot be frozen");
}

void Filler::add_words(Storage& holder, uint32_t start) {
    for (uint32_t offset = start; offset < holder.bytes.size(); offset += kPointerSize)
        if (holder.target_at(offset) || holder.word_at(offset) != 0) words_.push_back({&holder, offset});
}

Function Filler::build() const {
    Function function(constructor_.runtime, constructor_.method);
    function.profiled_calls = 0;
    Builder builder(function);
    llvm::DenseMap<const Storage*, Value> values;
    for (const Storage* object : borrowed_) {
        const FieldDesc* home = object->home;
        values[object] =
            builder.load(Access::Ref, {area_of(builder, home->owner()), home->offset(), Place::Static, home});
    }
    const auto value_of = [&](const Storage* storage) {
        Value& value = values[storage];
        if (value == Value::None)
            value = storage == &statics_ ? area_of(builder, statics_.type) : allocate(builder, *storage);
        return value;
    };
    for (const auto [holder, offset] : words_) {
        const Storage* target = holder->target_at(offset);
        const int64_t bits = holder->word_at(offset);
        const Value value = !target          ? builder.i64(bits)
                            : target->symbol ? function.address(target->symbol, bits)
                                             : value_of(target);
        const Access access = access_of(builder.type_of(value));
        const FieldDesc* field = access == Access::Ref ? field_at(*holder, offset) : nullptr;
        builder.store(access, {value_of(holder), offset, place_in(*holder), field}, value);
    }
    builder.append({.op = Op::Return});
    return function;
}

} // namespace aotc::statics
