#include "backend/image/gc_desc.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

namespace {

constexpr int64_t kReferenceSize = 8;
constexpr int64_t kHeaderSize = 8; // counted in a base size, but before the MethodTable pointer

struct Run {
    int64_t start;
    int64_t end;
};

// Byrefs are left out: a type that has them never lies on the heap.
llvm::SmallVector<Run, 4> runs_of_references(const Layout& layout) {
    llvm::SmallVector<Run, 4> runs;
    for (GcSlot slot : layout.gc_slots) {
        if (slot.kind != GcKind::Object) continue;
        if (runs.empty() || runs.back().end < slot.offset) runs.push_back({slot.offset, 0});
        runs.back().end = slot.offset + kReferenceSize;
    }
    return runs;
}

} // namespace

// The collector adds the object's size to each length, which lets one run stretch over an array of any length.
GcDesc object_gc_desc(const Layout& fields, uint32_t fields_offset, uint32_t base_size) {
    auto runs = runs_of_references(fields);
    if (runs.empty()) return {};
    GcDesc words{int64_t(runs.size())};
    for (Run run : runs) words.append({run.start + fields_offset, run.end - run.start - base_size});
    return words;
}

GcDesc array_gc_desc(const Layout& element, uint32_t base_size) {
    auto runs = runs_of_references(element);
    if (runs.empty()) return {};
    int64_t first_element = base_size - kHeaderSize;
    if (runs[0].end - runs[0].start == element.size) return {1, first_element, -int64_t(base_size)};

    // A pattern that repeats for each element: so many references, then so many bytes to skip.
    GcDesc words{-int64_t(runs.size()), first_element + runs[0].start};
    for (size_t i = 0; i < runs.size(); ++i) {
        int64_t next = i + 1 < runs.size() ? runs[i + 1].start : element.size + runs[0].start;
        words.push_back((next - runs[i].end) << 32 | (runs[i].end - runs[i].start) / kReferenceSize);
    }
    return words;
}

Chunk encode_gc_desc(const GcDesc& words) {
    Chunk out;
    for (const int64_t word : llvm::reverse(words)) out.u64(uint64_t(word));
    return out;
}

} // namespace aotc
