#include "opt/dump/dump.h"

#include "frontend/errors.h"
#include "frontend/types/method_desc.h"
#include "opt/analysis/weights.h"
#include "opt/dump/page.h"
#include "opt/ir/printer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_os_ostream.h>

#include <algorithm>
#include <fstream>

namespace aotc {
namespace {

std::vector<DumpedBlock> describe_blocks(const Function& function) {
    const std::vector<Block> order = function.reverse_post_order();
    const BlockWeights weights = block_weights(function);
    SideTable<Block, uint32_t> places(function.block_limit());
    for (const auto [place, block] : llvm::enumerate(order)) places[block] = place;
    std::vector<DumpedBlock> blocks;
    for (const Block block : order) {
        blocks.push_back({index_of(block), weights[block].per_call(), {}});
        for (const Edge edge : function[block].successors)
            blocks.back().edges.push_back({places[edge.to], edge.probability});
    }
    return blocks;
}

// The hash tells apart the names that differ only in what a file name cannot hold.
std::string page_name(llvm::StringRef method, uint64_t hash) {
    constexpr size_t kLongestStem = 120;
    std::string stem = method.take_front(kLongestStem).str();
    std::ranges::replace_if(stem, [](char each) { return !llvm::isAlnum(each); }, '_');
    return llvm::formatv("{0}-{1:x-16}.html", stem, hash);
}

} // namespace

std::string DumpHeading::title() const {
    std::string text = step;
    if (round != 0) text += ", round " + std::to_string(round);
    if (!attempt.empty()) text += ", " + attempt;
    return text;
}

Dump::Dump(const CodeOptions& options) : folder_(options.dump_folder) {
    if (options.dump_pattern.empty()) return;
    llvm::Expected<llvm::GlobPattern> pattern = llvm::GlobPattern::create(options.dump_pattern);
    if (!pattern) throw InputError(options.dump_pattern + ": " + llvm::toString(pattern.takeError()));
    pattern_ = std::move(*pattern);
    if (folder_.empty()) return;
    if (const std::error_code error = llvm::sys::fs::create_directories(folder_))
        throw InputError(folder_ + ": " + error.message());
}

Dump::~Dump() {
    try {
        write();
    } catch (const InputError& error) {
        llvm::errs() << "error: " << error.what() << '\n';
    }
}

bool Dump::wants(const MethodDesc* method) const { return pattern_ && pattern_->match(method->full_name()); }

void Dump::add(DumpHeading heading, const Function& function) {
    DumpedStep step{std::move(heading), to_string(function), {}};
    if (!folder_.empty()) step.blocks = describe_blocks(function);
    keep(function.method, std::move(step));
}

void Dump::add(DumpHeading heading, const MethodDesc* method, std::string text) {
    keep(method, {std::move(heading), std::move(text), {}});
}

void Dump::keep(const MethodDesc* method, DumpedStep step) {
    const std::lock_guard lock(mutex_);
    Method& entry = methods_[method];
    if (entry.steps.empty()) entry = {method->full_name(), method->stable_hash(), {}};
    entry.steps.push_back(std::move(step));
}

void Dump::write() {
    std::vector<Method> methods;
    for (auto& [desc, method] : methods_) methods.push_back(std::move(method));
    methods_.clear();
    std::ranges::sort(methods, {}, [](const Method& method) { return std::tie(method.name, method.hash); });
    for (const Method& method : methods) {
        if (!folder_.empty()) {
            write_page_of(method);
            continue;
        }
        for (const DumpedStep& step : method.steps) {
            llvm::outs() << "; " << method.name << " after " << step.heading.title() << '\n';
            if (!step.heading.changes.empty()) llvm::outs() << "; changed: " << step.heading.changes << '\n';
            llvm::outs() << step.text << '\n';
        }
    }
    llvm::outs().flush();
}

void Dump::write_page_of(const Method& method) const {
    const std::string path = folder_ + "/" + page_name(method.name, method.hash);
    std::ofstream file(path, std::ios::binary);
    llvm::raw_os_ostream out(file);
    write_page(out, method.name, method.steps);
    out.flush();
    if (!file.flush()) throw InputError("cannot write " + path + ": " + std::generic_category().message(errno));
}

} // namespace aotc
