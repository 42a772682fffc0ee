// Call-chain clustering (Ottoni and Maher): hottest first, each method's cluster joins the end of its most frequent
// caller's, and the clusters are then ranked by heat for each byte.
#include "backend/image/method_order.h"

#include "opt/analysis/weights.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr size_t kLargestCluster = 16 << 10; // bytes; further apart, a caller's nearness does no good

struct Node {
    const MachineCode* code;
    uint32_t cluster;
    std::optional<uint32_t> caller;
    Weight caller_rate;
};

struct Cluster {
    llvm::SmallVector<uint32_t, 2> members;
    size_t bytes;
    Weight heat;
};

void find_callers(std::vector<Node>& nodes) {
    llvm::DenseMap<const MethodDesc*, Node*> by_method;
    for (Node& node : nodes) by_method[node.code->method] = &node;
    for (const auto [index, caller] : llvm::enumerate(nodes)) {
        llvm::SmallDenseMap<Node*, Weight> rates;
        for (const ProfiledCall call : caller.code->calls) {
            Node* callee = by_method.lookup(call.callee);
            if (!callee || callee == &caller) continue;
            const Weight rate = rates[callee] += Weight(call.rate);
            if (rate.exceeds(callee->caller_rate))
                std::tie(callee->caller, callee->caller_rate) = std::pair(index, rate);
        }
    }
}

} // namespace

std::vector<const MachineCode*> order_methods(std::span<const MachineCode* const> methods) {
    std::vector<std::pair<uint32_t, size_t>> ranked;
    for (const auto [index, code] : llvm::enumerate(methods))
        if (code->heat > 0) ranked.emplace_back(~Weight(code->heat).rank(), index);
    llvm::sort(ranked);

    std::vector<Node> nodes;
    std::vector<Cluster> clusters;
    for (const MachineCode* code : llvm::map_range(ranked, [&](auto entry) { return methods[entry.second]; })) {
        const auto index = uint32_t(nodes.size());
        nodes.push_back({code, index});
        clusters.push_back({{index}, code->bytes.size(), Weight(code->heat)});
    }
    find_callers(nodes);

    for (const Node& node : nodes) {
        if (!node.caller) continue;
        const uint32_t joined = nodes[*node.caller].cluster;
        Cluster& front = clusters[joined];
        Cluster& back = clusters[node.cluster];
        if (&front == &back || front.bytes + back.bytes > kLargestCluster) continue;
        for (const uint32_t member : back.members) nodes[member].cluster = joined;
        front.members.append(std::exchange(back.members, {}));
        front.bytes += back.bytes;
        front.heat += back.heat;
    }
    std::erase_if(clusters, [](const Cluster& cluster) { return cluster.members.empty(); });
    std::ranges::sort(clusters, {}, [](const Cluster& cluster) {
        return std::pair(~(cluster.heat * (1 / double(cluster.bytes))).rank(), cluster.members[0]);
    });

    std::vector<const MachineCode*> order;
    for (const Cluster& cluster : clusters)
        for (const uint32_t member : cluster.members) order.push_back(nodes[member].code);
    llvm::copy_if(methods, std::back_inserter(order), [](const MachineCode* code) { return code->heat <= 0; });
    return order;
}

} // namespace aotc
