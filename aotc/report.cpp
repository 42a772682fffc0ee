#include "aotc/report.h"

#include "aotc/json_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aotc {
namespace {

using Json = llvm::json::OStream;

constexpr const char* kReportFormat = "aotc-report";
constexpr int kReportVersion = 1;
constexpr const char* kEffortNames[] = {"none", "small", "normal", "full"};

// JSON's numbers lose the low bits of a hash.
std::string hexadecimal(uint64_t hash) { return llvm::formatv("{0:x-16}", hash); }

void write_bailouts(Json& json, const MethodRecord& method) {
    for (const MethodRecord::FailedAttempt& attempt : method.bailouts) {
        json.object([&] {
            json.attribute("effort", kEffortNames[size_t(attempt.effort)]);
            json.attribute("phase", attempt.phase);
            json.attribute("reason", attempt.reason);
        });
    }
}

void write_totals(Json& json, const CompileResult& result) {
    const Totals totals = add_up(result.methods);
    json.attribute("methods_imported", result.methods_imported);
    json.attribute("methods_compiled", result.methods_compiled);
    json.attribute("types_constructed", result.types_constructed);
    json.attribute("code_bytes", result.code_bytes);
    json.attribute("score", totals.score);
    json.attribute("work", totals.work);
    json.attribute("bailouts", totals.bailouts);
}

void write_stages(Json& json, const CompileResult& result) {
    for (const CompileResult::Stage& stage : result.stages) {
        json.object([&] {
            json.attribute("name", stage.name);
            json.attribute("seconds", stage.seconds);
        });
    }
}

bool read_hash(llvm::json::ObjectMapper& object, llvm::StringLiteral key, uint64_t& hash, llvm::json::Path path) {
    std::string digits;
    if (!object.map(key, digits)) return false;
    if (llvm::to_integer(digits, hash, 16)) return true;
    path.field(key).report("expected a hash");
    return false;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-anonymous-namespace): LLVM finds these by name
static bool fromJSON(const llvm::json::Value& value, MethodRecord::FailedAttempt& attempt, llvm::json::Path path) {
    llvm::json::ObjectMapper object(value, path);
    return object && object.map("phase", attempt.phase) && object.map("reason", attempt.reason);
}

static bool fromJSON(const llvm::json::Value& value, MethodRecord& method, llvm::json::Path path) {
    llvm::json::ObjectMapper object(value, path);
    return object && object.map("name", method.name) && read_hash(object, "id", method.hash, path) &&
           object.map("work", method.work) && object.map("code_bytes", method.code_bytes) &&
           read_hash(object, "code_hash", method.code_hash, path) && object.map("score", method.score) &&
           object.mapOptional("bailouts", method.bailouts) && object.mapOptional("assembly", method.assembly);
}
// NOLINTEND(readability-identifier-naming, misc-use-anonymous-namespace)

void write_method(Json& json, const MethodRecord& method) {
    json.attribute("name", json_text(method.name));
    json.attribute("assembly_name", json_text(method.assembly_name));
    json.attribute("id", hexadecimal(method.hash));
    json.attribute("heat", method.heat);
    json.attribute("effort", kEffortNames[size_t(method.effort)]);
    json.attribute("rounds", method.rounds);
    if (method.taken_back) json.attribute("taken_back", method.taken_back);
    if (method.has_cycled) json.attribute("cycled", true);
    json.attribute("work", method.work);
    json.attribute("code_bytes", method.code_bytes);
    json.attribute("code_hash", hexadecimal(method.code_hash));
    json.attribute("score", method.score);
    if (!method.bailouts.empty()) json.attributeArray("bailouts", [&] { write_bailouts(json, method); });
    if (!method.assembly.empty()) json.attribute("assembly", json_text(method.assembly));
}

void write_inlining(Json& json, const InlineRecord& record) {
    const InlineDecision& decision = record.decision;
    json.attribute("method", json_text(record.method));
    if (record.caller != record.method) json.attribute("within", json_text(record.caller));
    json.attribute("il_offset", decision.il_offset);
    json.attribute("callee", json_text(record.callee));
    json.attribute("inlined", is_inlined(decision.reason));
    json.attribute("reason", llvm::StringRef(name_of(decision.reason)));
    json.attribute("frequency", decision.frequency);
    if (decision.reason > InlineReason::OverBudget) return; // it was never weighed
    json.attribute("growth", decision.growth);
    json.attribute("benefit", decision.benefit);
    if (decision.reason != InlineReason::NoGrowth) json.attribute("merit", decision.merit);
}

Totals add_up(const std::vector<MethodRecord>& methods) {
    Totals totals;
    for (const MethodRecord& method : methods) {
        totals.code_bytes += method.code_bytes;
        totals.score += method.score;
        totals.work += method.work;
        totals.bailouts += method.bailouts.size();
    }
    return totals;
}

std::vector<MethodRecord> read_report(const std::filesystem::path& path) {
    std::vector<MethodRecord> methods;
    read_json_file(path, kReportFormat, kReportVersion,
                   [&](llvm::json::ObjectMapper& file) { return file.map("methods", methods); });
    return methods;
}

void write_report(const CompileResult& result, const std::filesystem::path& path) {
    write_json_file(path, kReportFormat, kReportVersion, [&](Json& json) {
        json.attributeObject("totals", [&] { write_totals(json, result); });
        json.attributeArray("stages", [&] { write_stages(json, result); });
        json.attributeArray("methods", [&] {
            for (const MethodRecord& method : result.methods) json.object([&] { write_method(json, method); });
        });
        json.attributeArray("inlining", [&] {
            for (const InlineRecord& record : result.inlining) json.object([&] { write_inlining(json, record); });
        });
    });
}

} // namespace aotc
