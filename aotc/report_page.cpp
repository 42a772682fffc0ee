#include "aotc/report_page.h"

#include "aotc/json_file.h"
#include "aotc/report.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <map>

namespace aotc {
namespace {

using Json = llvm::json::OStream;

constexpr const char* kMarkup =
#include "aotc/report_page/markup.inc"
    ;
constexpr const char* kStyle =
#include "aotc/report_page/style.inc"
    ;
constexpr const char* kScript =
#include "aotc/report_page/elements.inc"
#include "aotc/report_page/sections.inc"
#include "aotc/report_page/treemap.inc"
    ;

// A large program has millions of decisions. The JSON report has them all.
constexpr size_t kMostHotMethods = 100;
constexpr size_t kMostCallsOfMethod = 100;

void write_times(Json& json, const std::vector<CompileResult::Stage>& stages) {
    for (const CompileResult::Stage& stage : stages) json.value(llvm::json::Array{stage.name, stage.seconds});
}

void write_profiles(Json& json, const CompileResult& result, size_t training_runs) {
    const size_t named = result.matched_shares.size() - std::min(training_runs, result.matched_shares.size());
    for (size_t index = 0; index < result.matched_shares.size(); ++index) {
        const auto& [path, share] = result.matched_shares[index];
        const std::string name = index < named ? std::filesystem::path(path).filename().string()
                                               : "training run " + std::to_string(index - named + 1);
        json.value(llvm::json::Array{json_text(name), share});
    }
}

// As rows, in which a method names its type by number.
void write_sizes(Json& json, const std::vector<MethodRecord>& methods) {
    std::map<std::array<std::string_view, 3>, size_t> numbers;
    std::vector<const MethodRecord*> first_methods;
    json.attributeArray("methods", [&] {
        for (const MethodRecord& method : methods) {
            const auto [type, is_new] =
                numbers.try_emplace({method.assembly_name, method.name_space, method.type_name}, numbers.size());
            if (is_new) first_methods.push_back(&method);
            json.value(llvm::json::Array{type->second, json_text(method.name), method.code_bytes});
        }
    });
    json.attributeArray("types", [&] {
        for (const MethodRecord* method : first_methods)
            json.value(llvm::json::Array{json_text(method->assembly_name), json_text(method->name_space),
                                         json_text(method->type_name)});
    });
}

struct HotMethod {
    const MethodRecord* record;
    std::vector<const InlineRecord*> calls; // in it, or of it if it has no code
};

// Without a profile, the largest stand in for the hottest.
std::vector<HotMethod> hot_methods(const CompileResult& result) {
    std::vector<HotMethod> hot;
    for (const MethodRecord& method : llvm::concat<const MethodRecord>(result.methods, result.vanished_methods))
        hot.push_back({&method, {}});
    if (llvm::any_of(hot, [](const HotMethod& method) { return method.record->heat > 0; }))
        std::erase_if(hot, [](const HotMethod& method) { return method.record->heat == 0; });
    std::ranges::sort(hot, std::greater(), [](const HotMethod& method) {
        return std::tuple(method.record->heat, method.record->code_bytes, method.record->hash);
    });
    hot.resize(std::min(hot.size(), kMostHotMethods));

    llvm::DenseMap<uint64_t, HotMethod*> compiled, vanished;
    for (HotMethod& method : hot) (method.record->code_bytes ? compiled : vanished)[method.record->hash] = &method;
    for (const InlineRecord& call : result.inlining)
        for (HotMethod* method : {compiled.lookup(call.method_hash), vanished.lookup(call.callee_hash)})
            if (method) method->calls.push_back(&call);
    return hot;
}

void write_hot_method(Json& json, HotMethod& method) {
    write_method(json, *method.record);
    json.attribute("call_count", method.calls.size());
    json.attribute("inlined_count", llvm::count_if(method.calls, [](const InlineRecord* call) {
                       return is_inlined(call->decision.reason);
                   }));
    // The records lie in one array, in an order that every run shares.
    std::ranges::sort(method.calls, {},
                      [](const InlineRecord* call) { return std::pair(-call->decision.frequency, call); });
    json.attributeArray("calls", [&] {
        for (const InlineRecord* call : llvm::ArrayRef(method.calls).take_front(kMostCallsOfMethod))
            json.object([&] { write_inlining(json, *call); });
    });
}

std::string page_data(const CompileResult& result, const BuildFacts& build) {
    std::string text;
    llvm::raw_string_ostream out(text);
    Json json(out);
    json.object([&] {
        json.attribute("name", json_text(build.output_name));
        json.attribute("bytes", build.output_bytes);
        json.attribute("target", build.target);
        json.attribute("types_constructed", result.types_constructed);
        json.attributeArray("stages", [&] { write_times(json, build.stages); });
        json.attributeArray("phases", [&] { write_times(json, result.phases); });
        json.attributeArray("profiles", [&] { write_profiles(json, result, build.training_runs); });
        write_sizes(json, result.methods);
        json.attributeArray("hot", [&] {
            for (HotMethod& method : hot_methods(result)) json.object([&] { write_hot_method(json, method); });
        });
    });
    return text;
}

} // namespace

std::string report_page(const CompileResult& result, const BuildFacts& build) {
    std::string page = std::string(kMarkup) + "<style>" + kStyle + "</style>\n";
    page += R"(<script id="data" type="application/json">)";
    // Only a `<` can end the block or change how it is read, and JSON has one only within a string.
    for (const char character : page_data(result, build))
        character == '<' ? page.append("\\u003c") : page.append(1, character);
    return page + "</script>\n<script>" + kScript + "</script>\n";
}

} // namespace aotc
