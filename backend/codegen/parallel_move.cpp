#include "backend/codegen/parallel_move.h"

#include "backend/codegen/target.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {

void ParallelMove::add(Location to, VReg to_value, Location from, VReg from_value, uint16_t flags) {
    if (to != from) {
        pending_.push_back({to, to_value, from, from_value, flags});
        if (from != kNowhere) ++readers_[from];
        return;
    }
    if (is_register(to)) spare_ &= ~bit(to);
    // The move has no code, but tells from where on the collector sees the location differently.
    if (gc_kind(function_[to_value].type) != gc_kind(function_[from_value].type))
        in_place_.push_back({to, to_value, from, from_value});
}

void ParallelMove::write(std::vector<Instr>& out) {
    while (!pending_.empty()) {
        const size_t before = pending_.size();
        llvm::erase_if(pending_, [&](const Transfer& transfer) {
            if (readers_.lookup(transfer.to) != 0) return false;
            perform(transfer, out);
            if (transfer.from != kNowhere) --readers_[transfer.from];
            if (is_register(transfer.to)) spare_ &= ~bit(transfer.to);
            return true;
        });
        if (pending_.size() == before) break_cycle(out);
    }
    for (const Transfer& transfer : in_place_) perform(transfer, out);
}

RegSet ParallelMove::unread_spares(Type type) const {
    RegSet found = 0;
    for (const Reg reg : Each(spare_ & function_.target.registers.allocatable[class_of(type)]))
        if (readers_.lookup(reg) == 0) found |= bit(reg);
    return found;
}

void ParallelMove::perform(const Transfer& transfer, std::vector<Instr>& out) {
    const auto [to, to_value, from, from_value, flags] = transfer;
    const bool is_immediate =
        from == kNowhere && function_.target.stores_directly(function_.ir[function_[from_value].constant]);
    if (is_register(to) || is_register(from) || to == from || is_immediate) {
        out.push_back(make_move(to, to_value, from, from_value, flags));
        if (is_register(to)) held_[to] = to_value;
        return;
    }
    const Type type = function_[to_value].type;
    const RegSet spares = unread_spares(type);
    const Reg through = first_of(spares ? spares : usable_ & function_.target.registers.allocatable[class_of(type)]);
    const VReg lender = held_[through];
    const Location refuge = spares ? kNowhere : function_.add_spill(function_[lender].type);
    if (!spares) out.push_back(make_move(refuge, lender, through, lender));
    out.push_back(make_move(through, from_value, from, from_value));
    out.push_back(make_move(to, to_value, through, from_value));
    if (!spares) out.push_back(make_move(through, lender, refuge, lender));
}

// Only cycles are left, so every destination is still to be read, and an unread register is none of them.
void ParallelMove::break_cycle(std::vector<Instr>& out) {
    Transfer& transfer = pending_.front();
    const VReg value = transfer.from_value;
    const RegSet spares = unread_spares(function_[value].type);
    const Location aside = spares ? first_of(spares) : function_.add_spill(function_[value].type);
    perform({aside, value, transfer.from, value}, out);
    --readers_[transfer.from];
    ++readers_[aside];
    transfer.from = aside;
}

} // namespace aotc::mir
