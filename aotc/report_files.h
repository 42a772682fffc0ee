// The reports that a build was asked for. A name's extension picks the format.
#pragma once

#include "aotc/build.h"
#include "aotc/progress.h"
#include "backend/driver/compile.h"

namespace aotc {

class ReportFiles {
public:
    // Throws InputError now if they could not be written later.
    explicit ReportFiles(const BuildOptions& options);

    // Once the output is in place.
    void publish(const CompileResult& result, const Progress& progress, const std::filesystem::path& scratch) const;

private:
    const BuildOptions& options_;
};

} // namespace aotc
