#include "backend/driver/method_job.h"

#include "frontend/errors.h"
#include "frontend/types/method_desc.h"

namespace aotc {

MethodJob& MethodJobs::add(const MethodDesc* method) {
    jobs_.push_back({method});
    return *(by_method_[method] = &jobs_.back());
}

MethodJob& MethodJobs::operator[](const MethodDesc* method) const {
    MethodJob* job = by_method_.lookup(method);
    if (!job) bug("discovery did not reach " + method->full_name());
    return *job;
}

MethodJob::Version keep_version(const Function& function) {
    auto ir = std::make_unique<Function>(function.clone());
    Summary summary = summarize(*ir);
    return {std::move(ir), std::move(summary)};
}

} // namespace aotc
