// What an assembly asks a trimming compiler to replace in it, given the program's feature switches. It asks through
// [FeatureSwitchDefinition] and [FeatureGuard] on properties, and through its resource ILLink.Substitutions.xml.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aotc {

class Assembly;
class Runtime;

// A body that stands in for a method's own.
struct Stub {
    enum class Kind : uint8_t { Integer, Default, Removed }; // Default returns zero, null or nothing

    Kind kind;
    int64_t value = 0;
};

struct Substitutions {
    llvm::DenseMap<uint32_t, Stub> methods;   // by MethodDef row
    llvm::DenseMap<uint32_t, int64_t> fields; // by Field row
    std::vector<std::string> removed_resources;
};

// Use Runtime::substitutions, which keeps the answer. Throws InputError if the XML is malformed.
Substitutions read_substitutions(const Runtime& runtime, const Assembly* assembly);

// "true" or "false", in any case.
std::optional<bool> parse_boolean(std::string_view text);

} // namespace aotc
