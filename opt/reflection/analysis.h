// Decides what reflection can see. It runs each time that the search for reachable code has come to rest, and gives
// that search more roots, until neither finds anything new. docs/reflection.md has the rules.
//
// Nothing is analysed until the program reaches a part of the pack that could see a difference, so a program that does
// not reflect pays one table look-up for each method.
#pragma once

#include "opt/program/reachability.h"
#include "opt/reflection/options.h"

#include <memory>

namespace aotc {

class Function;

class ReflectionAnalysis {
public:
    // Gives the imported IR of a method that has been reached; null if it has none.
    using FindIr = std::function<const Function*(const MethodDesc*)>;

    // `learned` are the records of the profiles. Throws InputError for a bad descriptor or the name of no assembly.
    ReflectionAnalysis(Runtime& runtime, Workers& workers, const ReflectionOptions& options,
                       llvm::ArrayRef<std::string> learned, FindIr find_ir);
    ~ReflectionAnalysis();

    std::vector<Root> find_roots(const Findings& found);

    // Once the search has ended. Null if reflection sees nothing.
    [[nodiscard]] std::shared_ptr<const Reflected> result() const;
    // Whether the program reflects, as far as find_roots has seen.
    [[nodiscard]] bool is_used() const;
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace aotc
