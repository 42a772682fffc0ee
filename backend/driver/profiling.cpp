#include "backend/driver/profiling.h"

#include "opt/profile/annotate.h"

namespace aotc {
namespace {

std::vector<profile::Profile> read_profiles(llvm::ArrayRef<std::string> paths, std::vector<std::string>& reflection) {
    std::vector<profile::Profile> profiles;
    for (const std::string& path : paths) {
        profiles.push_back(profile::read_profile(path));
        llvm::append_range(reflection, std::exchange(profiles.back().reflection, {}));
    }
    return profiles;
}

} // namespace

Profiling::Profiling(const CompileRequest& request, Runtime& runtime)
    : request_(request),
      matcher_(std::make_unique<profile::Matcher>(runtime, read_profiles(request.profiles, reflection_records_))) {
    if (request.instrument) instrumentation_.emplace(runtime, request.default_profile_path);
}

void Profiling::apply(Function& function) {
    if (!request_.profiles.empty()) annotate(function, *matcher_, sites_);
    if (instrumentation_) instrumentation_->instrument(function);
}

void Profiling::finish_discovery(const Reachable& discovered) {
    sites_.resolve_names(discovered);
    for (const profile::Coverage& coverage : matcher_->coverage()) {
        matched_shares_.emplace_back(coverage.path, coverage.share);
        if (coverage.is_foreign && request_.on_warning)
            request_.on_warning(coverage.path +
                                ": this seems to be the profile of another program, and will help little"
                                "\n  make a new profile with --instrument, or use --train");
    }
    matcher_.reset();
}

void Profiling::lower_probes(Function& function) {
    if (instrumentation_) instrumentation_->lower(function);
}

} // namespace aotc
