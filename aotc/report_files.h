// The reports that a build was asked for. A name's extension picks the format.
#pragma once

#include "aotc/build.h"
#include "aotc/output_file.h"
#include "aotc/progress.h"
#include "backend/driver/compile.h"

#include <deque>

namespace aotc {

class ReportFiles {
public:
    // Throws InputError now if they could not be written later.
    explicit ReportFiles(const BuildOptions& options);

    // Once the output is in place.
    void publish(const CompileResult& result, const Progress& progress, const std::filesystem::path& scratch);

private:
    const BuildOptions& options_;
    std::deque<OutputFile> files_; // parallel to the options' reports
};

} // namespace aotc
