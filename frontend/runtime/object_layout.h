// Offsets that the pack's runtime fixes. Those within an object count from its MethodTable pointer.
#pragma once

#include <cstdint>

namespace aotc::layout {

constexpr int32_t kMethodTable = 0;
constexpr int32_t kFirstField = 8; // also the value in a box
constexpr int32_t kLength = 8;     // of an array or a string
constexpr int32_t kStringCharacters = 12;
constexpr int32_t kArrayElements = 16;
constexpr int32_t kMdArrayLengths = 16; // an int32 for each dimension, then as many lower bounds, then the elements

constexpr int32_t md_array_elements(uint32_t rank) { return kMdArrayLengths + int32_t(8 * rank); }

// Within the runtime's data for a thread, the TLS variable `tls_CurrentThread`.
constexpr int32_t kAllocationLimit = 0;
constexpr int32_t kAllocationPointer = 8;

// Within the TLS variable SymbolKind::ThreadStatics, after the runtime's InlinedThreadStaticRoot: aotc's own word,
// which points to the buffer for wide tail calls.
constexpr int32_t kRelayCell = 24;

// Within a MethodTable.
constexpr int32_t kRelatedType = 8; // the base type, or an array's element type
constexpr int32_t kVirtualSlots = 24;

} // namespace aotc::layout
