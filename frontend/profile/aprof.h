// aotc's own profile format, which docs/profiles.md defines. A file is a series of sections. Each has a description,
// which the compiler makes, and then a fixed number of words of counts, which is all that a running program fills in.
#pragma once

#include "frontend/profile/profile.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace aotc::profile {

constexpr llvm::StringLiteral kAprofMagic = "aotcprof";
constexpr uint64_t kAprofVersion = 2;

// Throws InputError.
Profile parse_aprof(llvm::MemoryBufferRef file);
// A whole file. Counts are rounded to whole numbers, but never to zero.
std::string encode_aprof(const Profile& profile);

// A section up to its counts, with room at each site for as many observations as it has in `methods`. The counts give
// a type or a method as its index in `names`.
std::string describe_section(llvm::ArrayRef<const MethodCounts*> methods, llvm::ArrayRef<std::string> names,
                             llvm::ArrayRef<std::string> reflection = {});

} // namespace aotc::profile
