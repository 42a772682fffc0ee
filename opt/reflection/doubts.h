// The places where the program may ask reflection for more than was kept, or for what cannot work, and their warnings.
// The application's own code gets one for each method, and a library one in all.
#pragma once

#include "opt/reflection/annotations.h"

#include <llvm/ADT/MapVector.h>

namespace aotc::reflection {

enum class Doubt : uint8_t { Members, Types, Instantiation, Emit, LoadAssembly };

class Doubts {
public:
    explicit Doubts(const Provenances& provenances) : provenances_(provenances) {}

    // `callee` is the call in `method` that raises the doubt, if there is one.
    void add(Doubt doubt, const MethodDesc* method, const MethodDesc* callee);
    [[nodiscard]] std::vector<std::string> warnings(bool is_trained) const;

private:
    struct Place {
        Doubt doubt;
        const MethodDesc* method;
        const MethodDesc* callee;
    };

    const Provenances& provenances_;
    llvm::MapVector<std::pair<const void*, unsigned>, Place> places_; // by method or library, and doubt
};

} // namespace aotc::reflection
