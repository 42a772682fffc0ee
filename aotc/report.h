// The JSON report of a build or a replay, whose keys docs/debugging.md explains. Keys may be added within a version,
// and none changes its meaning.
#pragma once

#include "backend/driver/compile.h"

#include <filesystem>

namespace aotc {

inline constexpr const char* kReportFormat = "aotc-report";
inline constexpr int kReportVersion = 1;

// Throws InputError.
void write_report(const CompileResult& result, const std::filesystem::path& path);

} // namespace aotc
