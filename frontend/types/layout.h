// Where fields lie, and where the collector finds references. Every target has 8-byte pointers.
#pragma once

#include "frontend/runtime/scalar.h"

#include <array>
#include <cstdint>
#include <vector>

namespace aotc {

class TypeDesc;

enum class GcKind : uint8_t { Object, ByRef };

struct GcSlot {
    uint32_t offset;
    GcKind kind;
    bool operator==(const GcSlot&) const = default;
};

// A block of fields: a struct, an object or an area of statics.
struct Layout {
    // A struct's size is a multiple of its alignment, unless it declares another. An object's is the end of its last
    // field, counted from its MethodTable pointer and not rounded.
    uint32_t size = 0;
    uint32_t alignment = 1;
    std::vector<GcSlot> gc_slots; // sorted by offset; an object's include those of its bases
};

// Literals and fields with an RVA are in no area.
enum class StaticArea : uint8_t { Plain, Gc, Thread };
inline constexpr unsigned kStaticAreaCount = 3;

struct InstanceLayout : Layout {
    std::vector<uint32_t> offsets; // parallel to the type's fields()
    uint32_t field_count = 0;      // its own, and all those of the structs within it
    uint16_t nesting = 0;          // of structs within it
    bool is_auto = false; // the compiler chose the order, here or in a struct inside: native code cannot know it
};

struct StaticLayout {
    std::array<Layout, kStaticAreaCount> areas;
    std::vector<uint32_t> offsets; // parallel to the type's fields()
};

// Use TypeDesc::layout() and TypeDesc::statics(), which keep the answers.
InstanceLayout compute_instance_layout(const TypeDesc*);
StaticLayout compute_static_layout(const TypeDesc*);

} // namespace aotc
