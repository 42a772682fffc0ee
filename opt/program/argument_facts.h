// What all the calls of a method pass to it. That is known if direct calls in the program's IR are the only way in.
//
// Facts start from the first call seen and only get weaker, also along the calls that pass a parameter on, so they hold
// through recursion.
#pragma once

#include "opt/program/value_facts.h"

#include <llvm/ADT/DenseSet.h>

namespace aotc {

class ArgumentFacts {
public:
    // `bodies` are fresh clones of the whole program.
    ArgumentFacts(llvm::ArrayRef<const Function*> bodies, const llvm::DenseSet<const MethodDesc*>& called_unseen);

    // One for each parameter, or none.
    [[nodiscard]] llvm::ArrayRef<ValueFacts> of(const MethodDesc* method) const;

private:
    class Solver;

    struct Span {
        uint32_t first = 0;
        uint32_t count = 0;
    };

    llvm::DenseMap<const MethodDesc*, Span> spans_;
    std::vector<ValueFacts> facts_;
};

} // namespace aotc
