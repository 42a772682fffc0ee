#include "frontend/profile/profile.h"

#include "frontend/errors.h"
#include "frontend/profile/aprof.h"
#include "frontend/profile/jit_records.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <numeric>

namespace aotc::profile {
namespace {

constexpr double kInstructionsPerJitCount = 8;

void scale(MethodCounts& method, double weight) {
    for (EdgeCount& edge : method.edges) edge.count *= weight;
    for (SiteCounts& site : method.sites) {
        site.total *= weight;
        for (Observation& observation : site.seen) observation.count *= weight;
    }
}

void add_counts(MethodCounts& sum, MethodCounts more) {
    const auto key = [](const EdgeCount& edge) { return std::pair<uint64_t, uint64_t>(edge.from, edge.to); };
    llvm::DenseMap<std::pair<uint64_t, uint64_t>, size_t> edge_indexes;
    for (const auto [index, edge] : llvm::enumerate(sum.edges)) edge_indexes[key(edge)] = index;
    for (const EdgeCount& edge : more.edges) {
        if (const auto known = edge_indexes.find(key(edge)); known != edge_indexes.end())
            sum.edges[known->second].count += edge.count;
        else
            sum.edges.push_back(edge);
    }
    for (SiteCounts& site : more.sites) add_site(sum.sites, std::move(site));
}

std::string version_key(const MethodCounts& method) {
    return method.definition + '\n' + method.instantiation + '\n' + char(method.form) + std::to_string(method.il_hash) +
           '\n' + std::to_string(method.jit_hash);
}

Profile parse(llvm::MemoryBufferRef file) {
    const llvm::StringRef contents = file.getBuffer();
    if (contents.starts_with(kAprofMagic)) return parse_aprof(file);
    if (is_jit_text(file)) return parse_jit_text(file);
    if (contents.starts_with("MZ")) return parse_mibc(file);
    if (contents.starts_with("PK")) return read_zipped_mibc(file.getBufferIdentifier().str());
    throw InputError(file.getBufferIdentifier().str() +
                     (contents.empty() ? ": the file is empty" : ": not an .aprof, a .mibc or a JIT text profile"));
}

} // namespace

std::vector<double> MethodCounts::work_by_block() const {
    std::vector<double> work(blocks.size());
    if (blocks.empty()) return work;
    for (const EdgeCount& edge : edges) {
        const size_t block = block_containing(blocks, edge.to);
        work[block] += edge.count * blocks[block].instructions;
    }
    return work;
}

double MethodCounts::work() const {
    double work = 0;
    for (const EdgeCount& edge : edges)
        work += edge.count *
                (blocks.empty() ? kInstructionsPerJitCount : blocks[block_containing(blocks, edge.to)].instructions);
    return work;
}

double Profile::work() const {
    return std::accumulate(methods.begin(), methods.end(), 0.0,
                           [](double sum, const MethodCounts& method) { return sum + method.work(); });
}

void Profile::add(Profile other, double weight) {
    llvm::StringMap<size_t> indexes;
    for (const auto [index, method] : llvm::enumerate(methods)) indexes[version_key(method)] = index;
    for (MethodCounts& method : other.methods) {
        scale(method, weight);
        const auto [known, is_new] = indexes.try_emplace(version_key(method), methods.size());
        if (is_new)
            methods.push_back(std::move(method));
        else
            add_counts(methods[known->second], std::move(method));
    }
    llvm::append_range(reflection, other.reflection);
    llvm::sort(reflection);
    reflection.erase(std::unique(reflection.begin(), reflection.end()), reflection.end());
}

Profile read_profile(const std::string& path) {
    try {
        llvm::sys::fs::file_status status;
        if (!llvm::sys::fs::status(path, status) && !llvm::sys::fs::is_regular_file(status))
            throw InputError(path + ": cannot read the profile: not a regular file");
        // A copy, not a mapping: a program may be adding to the file.
        const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                                      /*IsVolatile=*/true);
        if (!file) throw InputError(path + ": cannot read the profile: " + file.getError().message());
        Profile profile = parse(**file);
        profile.path = path;
        return profile;
    } catch (const InputError& error) {
        if (llvm::StringRef(error.what()).contains('\n')) throw;
        throw InputError(std::string(error.what()) + "\n  make a new profile with --instrument, or use --train");
    }
}

void observe(SiteCounts& site, std::string_view name, double count) {
    const auto known = std::ranges::find(site.seen, name, &Observation::name);
    if (known == site.seen.end())
        site.seen.push_back({std::string(name), count});
    else
        known->count += count;
}

void add_site(std::vector<SiteCounts>& sites, SiteCounts site) {
    const auto known = llvm::find_if(
        sites, [&](const SiteCounts& other) { return other.offset == site.offset && other.kind == site.kind; });
    if (known == sites.end()) return sites.push_back(std::move(site));
    known->total += site.total;
    for (const Observation& observation : site.seen) observe(*known, observation.name, observation.count);
}

size_t block_containing(const std::vector<BlockSignature>& blocks, uint32_t offset) {
    const auto after = std::ranges::upper_bound(blocks, offset, {}, &BlockSignature::offset);
    return after == blocks.begin() ? 0 : size_t(after - blocks.begin() - 1);
}

} // namespace aotc::profile
