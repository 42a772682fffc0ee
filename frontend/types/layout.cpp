// Places fields. Explicit layout is honoured, and so is sequential layout in a type without object references, because
// native code may share such types. The rest is ordered to waste little space. Structs follow the JIT's rules there,
// since programs can see their sizes.
#include "frontend/types/layout.h"

#include "frontend/types/recursion_guard.h"
#include "frontend/types/type_system.h"

#include <llvm/Support/MathExtras.h>

namespace aotc {
namespace {

constexpr uint32_t kMaxSize = 1u << 30;
constexpr uint32_t kMaxFields = 1u << 20;
constexpr uint64_t kMaxReferences = 1u << 20; // as each is listed
constexpr uint32_t kNoPacking = 128;
constexpr uint32_t kObjectHeaderSize = 8, kMinObjectSize = 24;

// In the order of TypeKind. A void pointer steps by one.
constexpr uint32_t kPrimitiveSizes[] = {1, 1, 2, 1, 1, 2, 2, 4, 4, 8, 8, kPointerSize, kPointerSize, 4, 8};
static_assert(std::size(kPrimitiveSizes) == size_t(TypeKind::Struct));

// CoreLib declares these as pairs of smaller things, but the platform's ABI aligns them to their size.
constexpr metadata::QualifiedName kAlignedToSize[] = {
    {"System", "Int128"},
    {"System", "UInt128"},
    {"System.Runtime.Intrinsics", "Vector128`1"},
    {"System.Runtime.Intrinsics", "Vector256`1"},
    {"System.Runtime.Intrinsics", "Vector512`1"},
};

[[noreturn]] void fail(const TypeDesc* type, const char* problem) {
    type->assembly()->module().fail("the type " + type->full_name() + ' ' + problem);
}

bool holds_objects(const Layout& layout) {
    return llvm::any_of(layout.gc_slots, [](GcSlot slot) { return slot.kind == GcKind::Object; });
}

using Fields = llvm::SmallVector<const FieldDesc*, 16>;

// Adds the fields of `owner` to a block, and notes the offset of each.
class Placer {
public:
    Placer(const TypeDesc* owner, Layout& block, std::vector<uint32_t>& offsets)
        : owner_(owner), block_(block), offsets_(offsets) {}

    void place_at(const FieldDesc* field, uint64_t offset, uint32_t alignment) {
        const Layout& value = field->type()->value_layout();
        grow_to(offset + value.size);
        block_.alignment = std::max(block_.alignment, alignment);
        offsets_[field->index()] = uint32_t(offset);
        check_references(block_.gc_slots.size() + value.gc_slots.size());
        for (GcSlot slot : value.gc_slots) block_.gc_slots.push_back({uint32_t(offset) + slot.offset, slot.kind});
    }

    // Alignment counts from `origin`.
    void append(const FieldDesc* field, uint32_t packing, uint32_t origin = 0) {
        uint32_t alignment = packed_alignment(field, packing);
        place_at(field, origin + llvm::alignTo(block_.size - origin, alignment), alignment);
    }

    // References come first, which keeps them in one run, then scalars by falling size, then structs.
    void append_compactly(Fields fields, uint32_t packing) {
        auto rank = [](const FieldDesc* field) {
            const TypeDesc* type = field->type();
            return type->is_reference_type() ? 0
                   : type->is_compound()     ? 2 * kPointerSize
                                             : 1 + kPointerSize - type->size();
        };
        llvm::sort(fields, [&](const FieldDesc* a, const FieldDesc* b) {
            return std::pair(rank(a), a->index()) < std::pair(rank(b), b->index());
        });
        fill_tail(fields);
        for (const FieldDesc* field : fields) append(field, packing);
    }

    void grow_to(uint64_t size) {
        if (size > kMaxSize) fail(owner_, "is too large");
        block_.size = std::max(block_.size, uint32_t(size));
    }

    void check_references(uint64_t count) const {
        if (count > kMaxReferences) fail(owner_, "holds too many references");
    }

    // No packing may misalign what the collector reads.
    static uint32_t packed_alignment(const FieldDesc* field, uint32_t packing) {
        const TypeDesc* type = field->type();
        return std::min(type->alignment(), type->contains_gc_pointers() ? std::max(packing, kPointerSize) : packing);
    }

private:
    // Moves small scalars into the rest of the base class's last word, the largest that fits first.
    void fill_tail(Fields& fields) {
        uint64_t word_end = llvm::alignTo(block_.size, kPointerSize);
        while (block_.size < word_end) {
            auto fits = llvm::find_if(fields, [&](const FieldDesc* field) {
                return !field->type()->is_compound() && block_.size % field->type()->size() == 0;
            });
            if (fits == fields.end()) {
                fits = llvm::find_if(fields, [&](const FieldDesc* field) {
                    return !field->type()->is_compound() && field->type()->size() <= word_end - block_.size;
                });
            }
            if (fits == fields.end()) return;
            append(*fits, kPointerSize);
            fields.erase(fits);
        }
    }

    const TypeDesc* owner_;
    Layout& block_;
    std::vector<uint32_t>& offsets_;
};

class InstanceLayoutBuilder {
public:
    explicit InstanceLayoutBuilder(const TypeDesc* type)
        : type_(type), module_(type->assembly()->module()), placer_(type, layout_, layout_.offsets) {}

    InstanceLayout build() {
        RecursionGuard guard(module_, type_->name());
        start();
        if (type_->flags() & metadata::type_flags::kExplicitLayout)
            place_explicitly();
        else if (keeps_order())
            place_in_order();
        else
            place_freely();
        if (type_->is_value_type()) finish_struct();
        return std::move(layout_);
    }

private:
    void start() {
        if (!type_->is_value_type() && type_->base()) static_cast<Layout&>(layout_) = type_->base()->layout();
        origin_ = layout_.size;
        layout_.offsets.resize(type_->fields().size());
        for (const FieldDesc* field : type_->instance_fields()) {
            fields_.push_back(field);
            if (field->type()->is_void()) fail(type_, "has a void field");
            if ((field->type()->is_byref() || field->type()->is_byref_like()) && !type_->is_byref_like())
                fail(type_, "holds a byref but is not a ref struct");
            ++layout_.field_count;
            if (field->type()->is_compound()) include(field->type()->layout());
        }
        declared_ = module_.class_layout_of(type_->token().row()).value_or(metadata::ClassLayoutRow{});
        if (declared_.packing == 0) declared_.packing = kNoPacking;
        if (!std::has_single_bit(declared_.packing)) fail(type_, "has a packing that is not a power of two");
    }

    // Much of the compiler walks the structs within a type, by recursion.
    void include(const InstanceLayout& inner) {
        layout_.is_auto |= inner.is_auto;
        layout_.field_count += inner.field_count;
        layout_.nesting = std::max<uint16_t>(layout_.nesting, inner.nesting + 1);
        if (layout_.field_count > kMaxFields) fail(type_, "has too many fields, with those of the structs within it");
        if (layout_.nesting > kMaxNesting) fail(type_, "has structs that nest too deeply");
    }

    // The runtime finds a Nullable's flag at 0, whatever follows it.
    bool keeps_order() const {
        if (type_->is_nullable() || type_->is_enum()) return true;
        if (!(type_->flags() & metadata::type_flags::kSequentialLayout) || holds_objects(layout_)) return false;
        return llvm::none_of(fields_,
                             [](const FieldDesc* field) { return holds_objects(field->type()->value_layout()); });
    }

    void place_in_order() {
        uint32_t data_start = std::min(origin_, kPointerSize); // after the MethodTable pointer, if there is one
        for (const FieldDesc* field : fields_) placer_.append(field, declared_.packing, data_start);
        apply_declared_size();
    }

    void place_explicitly() {
        for (const FieldDesc* field : fields_) {
            std::optional<uint32_t> offset = module_.explicit_offset_of(field->token().row());
            if (!offset) fail(type_, "has an explicit layout, and a field without an offset");
            placer_.place_at(field, uint64_t(origin_) + *offset, Placer::packed_alignment(field, declared_.packing));
        }
        llvm::sort(layout_.gc_slots, [](GcSlot a, GcSlot b) { return a.offset < b.offset; });
        layout_.gc_slots.erase(llvm::unique(layout_.gc_slots), layout_.gc_slots.end());
        check_overlaps();
        apply_declared_size();
    }

    // The collector would take another field's bits for a reference. A struct's padding may lie over one.
    void check_overlaps() const {
        for (GcSlot slot : layout_.gc_slots) {
            auto conflicts = [&](const FieldDesc* field) {
                return overlaps(field->type(), layout_.offsets[field->index()], slot);
            };
            if (slot.offset % kPointerSize || llvm::any_of(fields_, conflicts))
                fail(type_, "has a reference that is misaligned, or overlapped by a field of another kind");
        }
    }

    // Whether a value at `offset` has anything in `slot` but a reference of that kind.
    static bool overlaps(const TypeDesc* type, uint32_t offset, GcSlot slot) {
        if (offset >= slot.offset + kPointerSize || offset + type->size() <= slot.offset) return false;
        const llvm::ArrayRef<GcSlot> slots = type->gc_slots();
        const auto* own = std::ranges::lower_bound(slots, slot.offset - offset, {}, &GcSlot::offset);
        if (own != slots.end() && *own == GcSlot{slot.offset - offset, slot.kind}) return false;
        if (!type->is_compound() || type->inline_array_length()) return true;
        return llvm::any_of(type->instance_fields(), [&](const FieldDesc* field) {
            return overlaps(field->type(), offset + field->offset(), slot);
        });
    }

    // A declared size is taken as it is, even if the alignment does not divide it.
    void apply_declared_size() {
        if (declared_.size) placer_.grow_to(uint64_t(origin_) + declared_.size);
        if (type_->is_value_type() && (!declared_.size || !layout_.gc_slots.empty())) round_size();
    }

    void place_freely() {
        layout_.is_auto = true;
        // Objects are only pointer-aligned, so more would gain nothing in a class.
        placer_.append_compactly(fields_, type_->is_value_type() ? kNoPacking : kPointerSize);
        if (!type_->is_value_type()) return;
        // The JIT sizes such a struct to be copied in one piece, or in whole words if it has a scalar field.
        if (layout_.size <= kPointerSize)
            layout_.alignment = std::bit_ceil(layout_.size);
        else if (holds_objects(layout_))
            layout_.alignment = kPointerSize;
        else if (!llvm::all_of(fields_, [](const FieldDesc* field) { return field->type()->is_compound(); }))
            layout_.alignment = std::max(layout_.alignment, kPointerSize);
        round_size();
    }

    void finish_struct() {
        placer_.grow_to(1);
        if (uint32_t length = type_->inline_array_length()) repeat(length);
        if (type_->assembly() != type_->system().core_library()) return;
        if (type_->name() == "Vector`1") placer_.grow_to(type_->system().widest_vector);
        if (llvm::is_contained(kAlignedToSize, metadata::QualifiedName{type_->name_space(), type_->name()}))
            layout_.alignment = layout_.size;
    }

    void repeat(uint32_t length) {
        if (fields_.size() != 1) fail(type_, "is an inline array, and must have exactly one field");
        // The elements are indexed as a span is, without the rounding that the one field has had.
        uint32_t stride = fields_[0]->type()->size();
        placer_.grow_to(uint64_t(layout_.size) * length);
        size_t slots_each = layout_.gc_slots.size();
        placer_.check_references(slots_each * length);
        for (size_t i = slots_each; i < slots_each * length; ++i) {
            GcSlot previous = layout_.gc_slots[i - slots_each];
            layout_.gc_slots.push_back({previous.offset + stride, previous.kind});
        }
    }

    void round_size() { placer_.grow_to(llvm::alignTo(layout_.size, layout_.alignment)); }

    const TypeDesc* type_;
    const metadata::Module& module_;
    InstanceLayout layout_;
    Placer placer_;
    Fields fields_;
    metadata::ClassLayoutRow declared_{};
    uint32_t origin_ = 0; // where the base class's fields end
};

} // namespace

InstanceLayout compute_instance_layout(const TypeDesc* type) {
    InstanceLayout layout;
    if (type->kind() < TypeKind::Struct) { // its one field is of its own type
        layout.size = layout.alignment = kPrimitiveSizes[size_t(type->kind())];
        layout.offsets.resize(type->fields().size());
    } else if (type->token()) {
        layout = InstanceLayoutBuilder(type).build();
    } else if (type->base()) {
        static_cast<Layout&>(layout) = type->base()->layout();
    }
    return layout;
}

StaticLayout compute_static_layout(const TypeDesc* type) {
    StaticLayout layout;
    layout.offsets.resize(type->fields().size());
    std::array<Fields, kStaticAreaCount> fields;
    for (const FieldDesc* field : type->fields()) {
        if (!field->is_in_static_area()) continue;
        if (field->type()->is_byref() || field->type()->is_byref_like())
            fail(type, "has a static field that holds a byref");
        fields[size_t(field->static_area())].push_back(field);
    }
    for (unsigned area = 0; area < kStaticAreaCount; ++area) {
        bool is_in_object = StaticArea(area) != StaticArea::Plain;
        Placer(type, layout.areas[area], layout.offsets)
            .append_compactly(fields[area], is_in_object ? kPointerSize : kNoPacking);
    }
    return layout;
}

const InstanceLayout& TypeDesc::layout() const {
    return layout_.get([&] { return compute_instance_layout(this); });
}

const StaticLayout& TypeDesc::static_layout() const {
    return static_layout_.get([&] { return compute_static_layout(this); });
}

const Layout& TypeDesc::value_layout() const {
    static const Layout object{kPointerSize, kPointerSize, {{0, GcKind::Object}}};
    static const Layout byref{kPointerSize, kPointerSize, {{0, GcKind::ByRef}}};
    static const Layout pointer{kPointerSize, kPointerSize, {}};
    if (is_value_type()) return layout();
    if (is_generic_parameter()) throw InputError("the size of the generic parameter " + full_name() + " is not known");
    return is_reference_type() ? object : is_byref() ? byref : pointer;
}

uint32_t TypeDesc::instance_size() const {
    constexpr uint32_t kBoundsPerDimension = 8;
    if (is_array()) return kMinObjectSize + (is_vector() ? 0 : kBoundsPerDimension * rank());
    if (!is_named() || is_interface()) return 0;
    if (is_string()) return kObjectHeaderSize + layout().size; // its one declared character pays for the final NUL
    uint32_t end = layout().size + (is_value_type() ? kPointerSize : 0);
    return std::max(kMinObjectSize, kObjectHeaderSize + uint32_t(llvm::alignTo(end, kPointerSize)));
}

} // namespace aotc
