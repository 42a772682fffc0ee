// Lets stack slots of one layout share memory if their lives are apart, so that the frame is smaller and the prologue
// has fewer references to clear. Only slots whose address nobody can keep take part: they are accessed in place, or
// lent to a call as its result buffer, as its copy of an argument, or for a parameter that it is known only to borrow.
// A life is an interval of the instructions in reverse post-order.
#include "opt/phases/phases.h"

#include "frontend/runtime/call_shape.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_desc.h"
#include "opt/analysis/dominators.h"
#include "opt/program/memory_facts.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

enum class Use : uint8_t { Escapes, Accesses, Fills };

struct Life {
    uint32_t start = 0; // 0 if the slot is unused
    uint32_t end = 0;
    Block filled_in = Block::None; // if its first use overwrites it all, and comes before each other use on every path
    bool escapes = false;
};

// From the end of a block to the start of an earlier one, by an edge or by an exception.
struct WayBack {
    uint32_t from;
    uint32_t to;
};

bool have_one_layout(const SlotData& a, const SlotData& b) {
    const auto parts = [](GcWord word) { return std::pair(word.offset, word.type); };
    return a.size == b.size && a.alignment == b.alignment &&
           llvm::equal(llvm::map_range(a.gc_words, parts), llvm::map_range(b.gc_words, parts));
}

class SlotSharing {
public:
    explicit SlotSharing(Function& function)
        : function_(function), dominators_(function), lives_(function.slots.size()) {}

    bool run() {
        find_lives();
        llvm::SmallVector<uint32_t, 16> slots;
        for (const auto [index, life] : llvm::enumerate(lives_))
            if (life.start != 0 && !life.escapes && !function_.slots[index].pins) slots.push_back(index);
        for (const uint32_t slot : slots) extend(lives_[slot]);
        llvm::sort(slots, [&](uint32_t a, uint32_t b) {
            return std::pair(lives_[a].start, a) < std::pair(lives_[b].start, b);
        });

        llvm::SmallVector<uint32_t, 16> hosts;
        llvm::SmallDenseMap<uint32_t, uint32_t, 16> moves;
        for (const uint32_t slot : slots) {
            const auto* host = llvm::find_if(hosts, [&](uint32_t other) {
                return lives_[other].end < lives_[slot].start &&
                       have_one_layout(function_.slots[other], function_.slots[slot]);
            });
            if (host == hosts.end()) {
                hosts.push_back(slot);
            } else {
                moves[slot] = *host;
                lives_[*host].end = lives_[slot].end;
            }
        }
        if (moves.empty()) return false;
        for (const Block block : dominators_.reverse_post_order())
            for (const Value user : function_[block].insts)
                for (Value& operand : function_.operands(user))
                    if (const Inst& address = function_[operand]; address.op == Op::SlotAddress)
                        if (const auto move = moves.find(index_of(address.slot())); move != moves.end())
                            operand = function_.slot_address(Slot(move->second), address.slot_offset());
        return true;
    }

private:
    void find_lives() {
        SideTable<Block, uint32_t> starts(function_.block_limit());
        SideTable<Region, uint32_t> openings(function_.regions.size());
        uint32_t position = 0;
        for (const Block block : dominators_.reverse_post_order()) {
            starts[block] = position + 1;
            for (const Value user : function_[block].insts) {
                ++position;
                for (const auto [index, operand] : llvm::enumerate(function_.operands(user)))
                    if (function_[operand].op == Op::SlotAddress) note(user, index, position);
            }
            for (const Edge edge : function_[block].successors) {
                if (starts[edge.to] != 0) ways_back_.push_back({position, starts[edge.to]});
                if (function_[function_.terminator(block)].op == Op::EnterTry)
                    openings[function_[edge.to].region] = position;
            }
            // Any of the handlers around it may run next, and those follow their EnterTry.
            for (Region region = function_[block].region; region != Region::None;
                 region = function_.regions[index_of(region)].parent)
                ways_back_.push_back({position, openings[region] + 1});
        }
    }

    void note(Value user, size_t index, uint32_t position) {
        const Block block = function_[user].block;
        const Slot slot = function_[function_.operand(user, index)].slot();
        Life& life = lives_[index_of(slot)];
        if (life.escapes) return;
        const Use use = use_of(user, index, function_.slots[index_of(slot)].size);
        // A filter runs in the middle of whatever has thrown.
        life.escapes = use == Use::Escapes || function_.is_in_filter(block);
        if (life.start == 0) {
            life.start = position;
            life.filled_in = use == Use::Fills ? block : Block::None;
        } else if (life.filled_in != Block::None &&
                   (life.start == position || !dominators_.dominates(life.filled_in, block))) {
            life.filled_in = Block::None;
        }
        life.end = position;
    }

    [[nodiscard]] Use use_of(Value user, size_t index, uint32_t size) const {
        const Inst& inst = function_[user];
        const auto fills_with = [&](const TypeDesc* type) { return type->size() == size ? Use::Fills : Use::Accesses; };
        if (inst.op == Op::Load || inst.op == Op::Store) return index == 0 ? Use::Accesses : Use::Escapes;
        if (inst.op == Op::Copy || inst.op == Op::Zero)
            return index == 0 ? fills_with(inst.type_desc()) : Use::Accesses;
        if ((inst.op != Op::Call && inst.op != Op::CallVirtual) || !inst.method()) return Use::Escapes;

        using Role = CallShape::Argument::Role;
        const CallShape shape = managed_shape(inst.method(), function_.runtime->target);
        if (shape.arguments.size() != function_.operands(user).size()) return Use::Escapes;
        const Role role = shape.arguments[index].role;
        if (role == Role::ResultBuffer) return fills_with(shape.result.type);
        const bool is_borrowed = function_.memory_facts && !function_.memory_facts->borrowing.of(inst).keeps(index);
        return role == Role::Address || is_borrowed ? Use::Accesses : Use::Escapes;
    }

    // Over the ways back along which its contents may last.
    void extend(Life& life) const {
        for (bool grew = true; std::exchange(grew, false);) {
            for (const auto [from, to] : ways_back_) {
                if (from < life.start || to > life.end) continue;
                const bool starts_afresh = to <= life.start && life.filled_in != Block::None;
                if (starts_afresh || (life.start <= to && from <= life.end)) continue;
                life.start = std::min(life.start, to);
                life.end = std::max(life.end, from);
                grew = true;
            }
        }
    }

    Function& function_;
    const Dominators dominators_;
    std::vector<Life> lives_;
    llvm::SmallVector<WayBack, 8> ways_back_;
};

} // namespace

Changes share_slots(Function& function) {
    return change::Values.when(function.slots.size() > 1 && SlotSharing(function).run());
}

} // namespace aotc
