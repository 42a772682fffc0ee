#include "opt/statics/memory.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/symbol.h"
#include "frontend/types/type_desc.h"
#include "opt/ir/evaluate.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>

namespace aotc::statics {
namespace {

Storage& storage_at(Datum address, uint64_t size) {
    if (!address.base) decline("uses memory at a fixed address");
    Storage& storage = *address.base;
    if (uint64_t(address.bits) <= storage.bytes.size() && size <= storage.bytes.size() - address.bits) return storage;
    decline(storage.symbol ? "uses the memory at " + storage.symbol->name() : "uses memory outside an object");
}

// A pointer is only ever moved whole.
void check_edges(const Storage& storage, uint64_t offset, uint64_t size) {
    for (const uint64_t edge : {offset, offset + size})
        if (edge % kPointerSize != 0 && storage.target_at(edge)) decline("uses a part of an address");
}

const Storage& readable(Datum address, uint64_t size) {
    const Storage& storage = storage_at(address, size);
    if (storage.is_sealed && storage.is_constant.find_first_unset_in(address.bits, address.bits + size) >= 0)
        decline("reads what may have changed by then");
    check_edges(storage, address.bits, size);
    return storage;
}

// Leaves no pointer in those bytes.
Storage& overwrite(Datum address, uint64_t size) {
    Storage& storage = storage_at(address, size);
    if (storage.is_sealed) decline("changes what is not its own");
    check_edges(storage, address.bits, size);
    if (!storage.targets.empty())
        std::fill(storage.targets.begin() + address.bits / kPointerSize,
                  storage.targets.begin() + ptrdiff_t((address.bits + size) / kPointerSize), nullptr);
    return storage;
}

void set_target(Datum address, Storage* target) {
    if (address.bits % kPointerSize != 0) decline("stores an address that is not aligned");
    address.base->targets.resize(llvm::divideCeil(address.base->bytes.size(), kPointerSize));
    address.base->targets[address.bits / kPointerSize] = target;
}

} // namespace

void decline(std::string reason) { throw Declined{std::move(reason)}; }

int64_t Storage::word_at(uint64_t offset) const {
    int64_t word = 0;
    std::memcpy(&word, &bytes[offset], std::min<size_t>(kPointerSize, bytes.size() - offset));
    return word;
}

uint32_t Storage::length() const { return uint32_t(word_at(layout::kLength)); }

int64_t Datum::number() const {
    if (base) decline("computes with an address");
    return bits;
}

Storage& Datum::object() const {
    if (!base || base->kind != Storage::Kind::Object || bits != 0) decline("uses an object that is none");
    return *base;
}

Datum load(Datum address, Access scalar) {
    const Storage& storage = readable(address, size_of(scalar));
    return {storage.target_at(address.bits), extend_bits(scalar, storage.word_at(address.bits))};
}

void store(Datum address, Access scalar, Datum value) {
    std::memcpy(&overwrite(address, size_of(scalar)).bytes[address.bits], &value.bits, size_of(scalar));
    if (value.base) set_target(address, value.base);
}

void move_bytes(Datum to, Datum from, uint64_t size) {
    if (size == 0) return;
    const Storage& source = readable(from, size);
    std::vector<std::pair<int64_t, Storage*>> pointers;
    for (uint64_t at = llvm::alignTo(from.bits, kPointerSize); at < from.bits + size; at += kPointerSize)
        if (Storage* target = source.target_at(at)) pointers.emplace_back(at - from.bits, target);
    std::memmove(&overwrite(to, size).bytes[to.bits], &source.bytes[from.bits], size);
    for (const auto [offset, target] : pointers) set_target(to + offset, target);
}

void fill_bytes(Datum to, uint8_t byte, uint64_t size) {
    if (size != 0) std::memset(&overwrite(to, size).bytes[to.bits], byte, size);
}

Storage* Arena::allocate(Storage::Kind kind, uint64_t size) {
    if (size > room_) decline("takes too much memory");
    room_ -= size;
    Storage& storage = *all_.emplace_back(std::make_unique<Storage>(Storage{kind}));
    storage.bytes.resize(size);
    return &storage;
}

Storage* Arena::new_object(const TypeDesc* type) {
    Storage* object = allocate(Storage::Kind::Object, type->instance_size() - kPointerSize);
    object->type = type;
    if (type->finalizer()) finalizable_.push_back(object);
    return object;
}

Storage* Arena::new_array(const TypeDesc* array_or_string, uint64_t length) {
    if (length > INT32_MAX) decline("throws");
    const uint64_t elements = (length + array_or_string->is_string()) * element_size(array_or_string);
    Storage* array =
        allocate(Storage::Kind::Object, llvm::alignTo(first_element(array_or_string) + elements, kPointerSize));
    array->type = array_or_string;
    store({array, layout::kLength}, Access::I32, {.bits = int64_t(length)});
    return array;
}

void Arena::adopt_sealed(Arena& other) {
    for (std::unique_ptr<Storage>& storage : other.all_)
        if (storage->is_sealed) all_.push_back(std::move(storage));
    other.all_.clear();
}

uint32_t first_element(const TypeDesc* type) {
    if (type->is_string()) return layout::kStringCharacters;
    return type->is_vector() ? layout::kArrayElements : layout::md_array_elements(type->rank());
}

uint32_t element_size(const TypeDesc* type) { return type->is_string() ? sizeof(char16_t) : type->element()->size(); }

} // namespace aotc::statics
