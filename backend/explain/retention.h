// What keeps each method and type in the optimized program. Reachability gives the method that first needed each other
// one, by a shortest path from the runtime. That method's IR tells how, and which inlined methods lie between the two.
#pragma once

#include "backend/driver/stages.h"
#include "opt/program/reachability.h"

#include <llvm/ADT/MapVector.h>

namespace aotc {

class Retention {
public:
    // After optimize_program.
    Retention(Compilation& compilation, const Reachable& discovered);

    [[nodiscard]] const Reachable& program() const { return needed_.reachable; }
    // Whether it lives on in code that the program has, if only as its result.
    [[nodiscard]] bool is_inlined(const MethodDesc* method) const { return inlined_.contains(method); }

    // Each step, such as "called by X", says what keeps the thing before it. They end at the runtime.
    using Chain = std::vector<std::string>;
    [[nodiscard]] Chain chain(const MethodDesc* method) const; // that has code or is inlined
    [[nodiscard]] Chain chain(const TypeDesc* type) const;     // among the program's

private:
    // A method's code within that of `host`: at this inline frame, or else folded away.
    struct Place {
        const MethodDesc* host;
        std::optional<uint32_t> frame;
    };
    struct Link {
        std::string how;
        const Need* need = nullptr;
    };

    void find_inlined();
    [[nodiscard]] Link link(const MethodDesc* from, const MethodDesc* to) const;
    [[nodiscard]] std::optional<Link> virtual_link(const MethodDesc* from, const MethodDesc* to) const;
    // The first root of reflection that has such a need, or null.
    [[nodiscard]] const Root* reflection_root(llvm::function_ref<bool(const Need&)> is_sought) const;
    [[nodiscard]] const Root* reflection_root(const MethodDesc* method) const;
    void add_link(Chain& chain, const Link& link, const MethodDesc* from) const;
    void add_frames(Chain& chain, std::string how, const MethodDesc* host, uint32_t frame) const;
    void add_callers(Chain& chain, const MethodDesc* method) const;

    Runtime& runtime_;
    const MethodJobs& jobs_;
    std::vector<const MethodDesc*> nearest_first_; // those that have code
    Reachability needed_;
    llvm::MapVector<const MethodDesc*, Place> inlined_; // of those that have none
};

} // namespace aotc
