// Finds what a build's profiles say of each of its methods.
//
// A method is sought by its name and signature. An instantiation that a profile lacks takes the counts of the shared
// code that the JIT would run for it, or else the mean of all the instantiations that ran. Only ratios of counts come
// out, so scaling a profile changes nothing. Safe to use from any thread.
#pragma once

#include "frontend/profile/profile.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <memory>
#include <optional>

namespace aotc {
class MethodDesc;
class Runtime;
} // namespace aotc

namespace aotc::profile {

struct Match {
    double calls = 0; // for each IL instruction that training executed
    // These two are good only for their proportions.
    std::map<std::pair<uint32_t, uint32_t>, double> edges;
    std::vector<SiteCounts> sites;
};

// How much of one profile has found its place.
struct Coverage {
    std::string path;
    double share = 0;        // of the work that it counted
    bool is_foreign = false; // so little of the program's own code that it is of another program
};

class Matcher {
public:
    Matcher(Runtime& runtime, std::vector<Profile> profiles);
    ~Matcher();

    // Nothing if no profile knows the method.
    std::optional<Match> match(const MethodDesc* method);
    // Of the methods asked for so far.
    [[nodiscard]] std::vector<Coverage> coverage() const;

private:
    class Index;

    Runtime& runtime_;
    std::vector<std::unique_ptr<Index>> indexes_;
    double total_work_ = 0;
};

} // namespace aotc::profile
