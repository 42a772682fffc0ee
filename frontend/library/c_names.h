// Turns names from metadata, which may be any text, into identifiers that both C and C++ accept.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

#include <string>

namespace aotc {

// Whether the text is an ASCII identifier, and no keyword or standard macro.
bool is_c_name(llvm::StringRef text);

// The identifiers of one scope.
class CScope {
public:
    // Takes and returns the free identifier that is nearest to `wish`.
    std::string add(llvm::StringRef wish);
    [[nodiscard]] bool has(llvm::StringRef name) const { return names_.contains(name); }

private:
    llvm::StringSet<> names_;
};

} // namespace aotc
