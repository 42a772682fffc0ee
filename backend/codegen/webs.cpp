// Joins each phi with its inputs, heaviest edges first, unless their lives overlap. A life is a set of disjoint
// segments of the instructions in block order.
#include "backend/codegen/preferences.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

struct Segment {
    uint32_t start;
    uint32_t end; // exclusive
};
// A sorted run for each bit of its size, the longest first, so that adding a segment anywhere moves few others.
using Life = llvm::SmallVector<Segment, 2>;

struct Affinity {
    VReg phi;
    VReg input;
    uint32_t rank;
};

void extend(Life& life, Segment segment) {
    if (!life.empty() && life.back().end >= segment.start)
        life.back().end = std::max(life.back().end, segment.end);
    else
        life.push_back(segment);
}

bool overlaps(llvm::ArrayRef<Segment> life, Segment segment) {
    while (!life.empty()) {
        const llvm::ArrayRef<Segment> run = life.take_front(std::bit_floor(life.size()));
        const auto* next = llvm::partition_point(run, [&](Segment other) { return other.end <= segment.start; });
        if (next != run.end() && next->start < segment.end) return true;
        life = life.drop_front(run.size());
    }
    return false;
}

void insert(Life& life, Segment segment) {
    life.push_back(segment);
    const size_t last_run = size_t(1) << std::countr_zero(life.size());
    llvm::sort(life.end() - last_run, life.end(), [](Segment a, Segment b) { return a.start < b.start; });
}

std::vector<Affinity> find_affinities(const MachineFunction& function) {
    std::vector<Affinity> affinities;
    for (const MachineBlock& block : function.blocks) {
        for (const Phi& phi : block.phis) {
            const VReg result = phi.result.vreg;
            for (const auto [input, from] : llvm::zip(phi.inputs, block.predecessors))
                if (!function.is_constant(input) && gc_kind(function[input].type) == gc_kind(function[result].type))
                    affinities.push_back({result, input, function.blocks[from].weight.rank()});
        }
    }
    llvm::sort(affinities, [](const Affinity& a, const Affinity& b) {
        return std::tie(b.rank, a.phi, a.input) < std::tie(a.rank, b.phi, b.input);
    });
    return affinities;
}

// An instruction at `position` reads its operands before that position and defines its results at it.
std::vector<Life> find_lives(const MachineFunction& function, const Liveness& liveness,
                             llvm::ArrayRef<Affinity> affinities) {
    std::vector<bool> matters(function.vregs.size());
    for (const Affinity& affinity : affinities)
        matters[index_of(affinity.phi)] = matters[index_of(affinity.input)] = true;

    std::vector<Life> lives(function.vregs.size());
    LiveSet live_out(function.vregs.size());
    uint32_t position = 0;
    const auto begin = [&](VReg vreg) {
        if (matters[index_of(vreg)]) extend(lives[index_of(vreg)], {position, position + 1});
    };
    const auto reach = [&](VReg vreg) {
        if (Life& life = lives[index_of(vreg)]; !life.empty()) life.back().end = position;
    };
    for (BlockId id = 0; id < function.ir_block_count; ++id) {
        for (const LiveValue value : liveness.live_in(id)) begin(value.vreg);
        for (const Phi& phi : function.blocks[id].phis) begin(phi.result.vreg);
        for (const Instr& instr : function.blocks[id].instrs) {
            ++position;
            for (const Operand& operand : instr.operands) operand.is_def() ? begin(operand.vreg) : reach(operand.vreg);
        }
        ++position;
        liveness.find_live_out(id, live_out);
        for (const LiveValue value : live_out.values()) reach(value.vreg);
    }
    return lives;
}

} // namespace

std::vector<VReg> find_webs(const MachineFunction& function, const Liveness& liveness) {
    std::vector<VReg> leaders(function.vregs.size());
    for (uint32_t index = 0; index < leaders.size(); ++index) leaders[index] = VReg(index);
    const std::vector<Affinity> affinities = find_affinities(function);
    if (affinities.empty()) return leaders;

    const auto find = [&](VReg vreg) {
        while (leaders[index_of(vreg)] != vreg)
            vreg = leaders[index_of(vreg)] = leaders[index_of(leaders[index_of(vreg)])];
        return index_of(vreg);
    };
    std::vector<Life> lives = find_lives(function, liveness, affinities);
    for (const Affinity& affinity : affinities) {
        uint32_t large = find(affinity.phi);
        uint32_t small = find(affinity.input);
        if (lives[large].size() < lives[small].size()) std::swap(large, small);
        if (large == small || llvm::any_of(lives[small], [&](Segment part) { return overlaps(lives[large], part); }))
            continue;
        for (const Segment part : lives[small]) insert(lives[large], part);
        leaders[small] = VReg(large);
    }
    for (VReg& leader : leaders) leader = VReg(find(leader));
    return leaders;
}

} // namespace aotc::mir
