// What --dump shows. Steps are kept by method and written at the end, in order of name, so methods never interleave and
// the dump is the same at any thread count.
#pragma once

#include "opt/options.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/GlobPattern.h>

#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace aotc {

class Function;
class MethodDesc;

struct DumpHeading {
    std::string attempt; // empty for the first
    uint32_t round = 0;  // from 1; 0 outside the rounds
    std::string step;
    std::string changes;

    // As "inline, round 2, repeat 1".
    [[nodiscard]] std::string title() const;
};

struct DumpedBlock {
    struct Edge {
        uint32_t to; // an index into the step's blocks
        float probability;
    };

    uint32_t id;
    double weight;
    std::vector<Edge> edges;
};

struct DumpedStep {
    DumpHeading heading;
    std::string text;
    std::vector<DumpedBlock> blocks; // in reverse post-order; only for pages, and none for assembly
};

// Safe to use from any thread.
class Dump {
public:
    // Throws InputError if the pattern is malformed.
    explicit Dump(const CodeOptions& options);
    Dump(const Dump&) = delete;
    // Writes what is left, since a dump is needed most when the build fails.
    ~Dump();

    [[nodiscard]] bool wants(const MethodDesc* method) const;
    void add(DumpHeading heading, const Function& function);
    void add(DumpHeading heading, const MethodDesc* method, std::string text);
    // To standard output, or as pages. Throws InputError if one cannot be written.
    void write();

private:
    struct Method {
        std::string name;
        uint64_t hash;
        std::vector<DumpedStep> steps;
    };

    void keep(const MethodDesc* method, DumpedStep step);
    void write_page_of(const Method& method) const;

    std::optional<llvm::GlobPattern> pattern_;
    std::string folder_;
    std::mutex mutex_;
    llvm::DenseMap<const MethodDesc*, Method> methods_;
};

} // namespace aotc
