// The JSON report of a build or a replay, whose keys docs/debugging.md explains. Keys may be added within a version,
// and none changes its meaning.
#pragma once

#include "backend/driver/compile.h"

#include <llvm/Support/JSON.h>

#include <filesystem>

namespace aotc {

struct Totals {
    uint64_t code_bytes = 0;
    double score = 0;
    uint64_t work = 0;
    uint64_t bailouts = 0;
};

Totals add_up(const std::vector<MethodRecord>& methods);

// These write the attributes of one entry.
void write_method(llvm::json::OStream& json, const MethodRecord& method);
void write_inlining(llvm::json::OStream& json, const InlineRecord& record);

// These throw InputError.
void write_report(const CompileResult& result, const std::filesystem::path& path);
// Gives what a diff needs: no heat, efforts or rounds.
std::vector<MethodRecord> read_report(const std::filesystem::path& path);

} // namespace aotc
