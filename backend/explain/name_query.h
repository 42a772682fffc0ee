// Matches the full names of types and methods against a name as people write it. That may leave out the namespace, the
// generic arguments and the parameters, have a dot for `::` or `+`, or be a glob.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/GlobPattern.h>

#include <optional>
#include <string>
#include <vector>

namespace aotc {

class NameQuery {
public:
    explicit NameQuery(llvm::StringRef text);

    [[nodiscard]] bool matches(llvm::StringRef full_name) const;

    // Offers a name for `suggestions`.
    void consider(llvm::StringRef full_name);
    // The offered names that are most like the query, without arguments and parameters, the best first.
    [[nodiscard]] std::vector<std::string> suggestions() const;

private:
    std::string text_; // which the glob points into
    std::string dotted_;
    std::string bare_; // in lower case
    std::optional<llvm::GlobPattern> glob_;
    llvm::StringMap<unsigned> distances_;
};

} // namespace aotc
