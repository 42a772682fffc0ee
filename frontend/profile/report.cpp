#include "frontend/profile/report.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <map>

namespace aotc::profile {
namespace {

constexpr const char* kSiteKinds[] = {"virtual call", "cast", "delegate call", "length"};
constexpr size_t kMostObservations = 5;

struct HotMethod {
    const MethodCounts* counts;
    double work;
};

std::string title(const MethodCounts& method) {
    return method.instantiation.empty() ? method.definition : method.definition + " [" + method.instantiation + ']';
}

std::string whole(double count) { return llvm::formatv("{0:N}", uint64_t(std::min(count, 0x1p63))); }

// The JIT's counts give the calls only together with the IL.
std::string calls_of(const MethodCounts& method) {
    const auto entry =
        llvm::find_if(method.edges, [](const EdgeCount& edge) { return edge.from == kOutside && edge.to == 0; });
    return entry == method.edges.end() ? "?" : whole(entry->count);
}

void print_observations(std::vector<Observation> seen, double total, size_t most, llvm::StringRef indent,
                        llvm::raw_ostream& out) {
    llvm::sort(seen,
               [](const auto& a, const auto& b) { return std::tie(b.count, a.name) < std::tie(a.count, b.name); });
    for (const auto& [name, count] : llvm::ArrayRef(seen).take_front(most))
        out << llvm::formatv("{0}{1,7:P1}  {2}\n", indent, count / total, name);
}

void print_sites(llvm::ArrayRef<HotMethod> methods, size_t top, llvm::raw_ostream& out) {
    std::vector<std::pair<const HotMethod*, const SiteCounts*>> sites;
    for (const HotMethod& method : methods)
        for (const SiteCounts& site : method.counts->sites) sites.emplace_back(&method, &site);
    // The JIT's tables all fill up, and then go by their methods.
    std::ranges::sort(sites, {},
                      [](const auto& site) { return std::tuple(-site.second->total, site.first, site.second); });

    out << "\nCall sites\n" << llvm::formatv("{0,15}  site\n", "count");
    for (const auto& [method, site] : llvm::ArrayRef(sites).take_front(top)) {
        out << llvm::formatv("{0,15}  {1} at IL_{2:x-4} of {3}\n", whole(site->total), kSiteKinds[size_t(site->kind)],
                             site->offset, title(*method->counts));
        print_observations(site->seen, site->total, kMostObservations, std::string(17, ' '), out);
    }
}

void print_types(const Profile& profile, size_t top, llvm::raw_ostream& out) {
    std::map<std::string_view, double> counts;
    double total = 0;
    for (const MethodCounts& method : profile.methods) {
        for (const SiteCounts& site : method.sites) {
            if (site.kind != SiteKind::Receiver && site.kind != SiteKind::Cast) continue;
            total += site.total;
            for (const auto& [name, count] : site.seen) counts[name] += count;
        }
    }
    std::vector<Observation> types;
    for (const auto& [name, count] : counts) types.push_back({std::string(name), count});
    out << "\nTypes at virtual calls and casts\n";
    print_observations(std::move(types), total, top, "", out);
}

} // namespace

void print_report(const Profile& profile, size_t top, llvm::raw_ostream& out) {
    std::vector<HotMethod> methods;
    for (const MethodCounts& method : profile.methods)
        if (const double work = method.work(); work > 0) methods.push_back({&method, work});
    std::ranges::sort(methods, {}, [](const HotMethod& method) { return std::pair(-method.work, method.counts); });

    const double total = profile.work();
    out << llvm::formatv("{0:N} of {1:N} methods ran, for about {2} IL instructions\n", methods.size(),
                         profile.methods.size(), whole(total));
    out << "\nHot methods\n" << llvm::formatv("{0,7} {1,15}  method\n", "work", "calls");
    for (const auto& [counts, work] : llvm::ArrayRef(methods).take_front(top))
        out << llvm::formatv("{0,7:P1} {1,15}  {2}\n", work / total, calls_of(*counts), title(*counts));
    print_sites(methods, top, out);
    print_types(profile, top, out);
}

} // namespace aotc::profile
