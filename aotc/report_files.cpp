#include "aotc/report_files.h"

#include "aotc/report.h"

namespace aotc {

ReportFiles::ReportFiles(const BuildOptions& options) : options_(options) {
    for (const std::string& path : options.reports) files_.emplace_back(path, "--report");
}

void ReportFiles::publish(const CompileResult& result, const Progress&, const std::filesystem::path& scratch) {
    for (size_t index = 0; index < options_.reports.size(); ++index) {
        write_report(result, scratch / "report.json");
        files_[index].publish(scratch / "report.json");
    }
}

} // namespace aotc
