// A build's dealings with profiles: it may use some, and it may make the program collect one.
#pragma once

#include "backend/driver/compile.h"
#include "frontend/profile/matcher.h"
#include "opt/profile/instrument.h"
#include "opt/profile/site_profiles.h"

#include <optional>

namespace aotc {

class Profiling {
public:
    using MatchedShares = std::vector<std::pair<std::string, double>>;

    // Reads the request's profiles. Throws InputError.
    Profiling(const CompileRequest& request, Runtime& runtime);

    // To a method straight from import, whose blocks still correspond to its IL. Safe to use from any thread.
    void apply(Function& function);
    // Makes `sites` ready, and warns of profiles of other programs.
    void finish_discovery(const Reachable& discovered);
    // To an optimized method, before the rest of it is lowered. Safe to use from any thread.
    void lower_probes(Function& function);

    [[nodiscard]] llvm::ArrayRef<std::string> reflection_records() const { return reflection_records_; }
    [[nodiscard]] const SiteProfiles& sites() const { return sites_; }
    [[nodiscard]] const Instrumentation* instrumentation() const {
        return instrumentation_ ? &*instrumentation_ : nullptr;
    }
    [[nodiscard]] const MatchedShares& matched_shares() const { return matched_shares_; }

private:
    const CompileRequest& request_;
    std::vector<std::string> reflection_records_;
    std::unique_ptr<profile::Matcher> matcher_; // until discovery ends
    MatchedShares matched_shares_;
    SiteProfiles sites_;
    std::optional<Instrumentation> instrumentation_;
};

} // namespace aotc
