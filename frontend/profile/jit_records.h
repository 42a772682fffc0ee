// The records in which the JIT describes a method's counts, in its text profile and in .mibc files alike.
#pragma once

#include "frontend/profile/profile.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace aotc::profile {

struct JitRecord {
    enum class Values : uint8_t { None, FourBytes, EightBytes, Types, Methods };

    uint32_t kind = 0, offset = 0, other = 0;
    std::vector<uint64_t> numbers;
    std::vector<std::string> names; // without the empty slots; "" for what the JIT could not name

    [[nodiscard]] Values values() const { return Values(kind & 0xF); }
};

// Fills in the counts, the form and `is_own` of a method that has its name. Records of unknown kinds are skipped.
void take_jit_records(MethodCounts& method, llvm::ArrayRef<JitRecord> records);

// The readers. Each throws InputError.
bool is_jit_text(llvm::MemoryBufferRef file);
Profile parse_jit_text(llvm::MemoryBufferRef file);
Profile parse_mibc(llvm::MemoryBufferRef file);
Profile read_zipped_mibc(const std::string& path);

} // namespace aotc::profile
