// A profile, for people to read.
#pragma once

#include "frontend/profile/profile.h"

namespace llvm {
class raw_ostream;
}

namespace aotc::profile {

// Lists the `top` hottest methods, the busiest sites and the commonest types.
void print_report(const Profile& profile, size_t top, llvm::raw_ostream& out);

} // namespace aotc::profile
