#include "opt/analysis/fingerprint.h"

#include <llvm/ADT/Hashing.h>

namespace aotc {

uint64_t fingerprint(const Function& function) {
    const std::vector<Block> order = function.reverse_post_order();
    SideTable<Block, uint32_t> block_places(function.block_limit());
    SideTable<Value, uint32_t> value_places(function.value_limit());
    uint32_t place = 0;
    for (const Block block : order) {
        block_places[block] = ++place;
        for (const Value value : function[block].insts) value_places[value] = ++place;
    }

    llvm::hash_code hash = 0;
    const auto add = [&](Value value) {
        const Inst& inst = function[value];
        hash = llvm::hash_combine(hash, inst.op, inst.type, inst.detail, inst.flags, inst.number, inst.subject);
    };
    for (const Block block : order) {
        for (const Value value : function[block].insts) {
            add(value);
            for (const Value operand : function.operands(value)) {
                if (value_places[operand] == 0) add(operand);
                hash = llvm::hash_combine(hash, value_places[operand]);
            }
        }
        for (const Edge edge : function[block].successors) hash = llvm::hash_combine(hash, block_places[edge.to]);
    }
    return hash;
}

} // namespace aotc
