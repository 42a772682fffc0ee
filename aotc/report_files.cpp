#include "aotc/report_files.h"

#include "aotc/output_file.h"
#include "aotc/report.h"
#include "aotc/report_page.h"

namespace aotc {
namespace {

namespace fs = std::filesystem;

BuildFacts build_facts(const BuildOptions& options, const Progress& progress) {
    BuildFacts facts{.output_name = fs::path(options.output).filename(),
                     .output_bytes = fs::file_size(options.output),
                     .target = options.target.runtime_identifier + ", " + options.target.cpu,
                     .training_runs = options.training_runs.size()};
    for (const Progress::Stage& stage : progress.stages()) facts.stages.push_back({stage.name, stage.elapsed.count()});
    return facts;
}

} // namespace

// There may be more reports than temporary paths, so only one is open at a time.
ReportFiles::ReportFiles(const BuildOptions& options) : options_(options) {
    for (const std::string& path : options.reports) const OutputFile is_writable(path, "--report");
}

void ReportFiles::publish(const CompileResult& result, const Progress& progress, const fs::path& scratch) const {
    for (const std::string& path : options_.reports) {
        OutputFile file(path, "--report");
        if (path.ends_with(".html")) {
            file.write(report_page(result, build_facts(options_, progress)));
        } else {
            write_report(result, scratch / "report.json");
            file.publish(scratch / "report.json");
        }
    }
}

} // namespace aotc
