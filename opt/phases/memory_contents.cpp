// Each block has a short list of cells whose values are known. A merge keeps the cells that all its predecessors have,
// and makes a phi for one only when a load asks for it. A loop's header keeps those that the loop cannot change. The
// lists are bounded, so the whole is linear.
#include "opt/phases/memory_contents.h"

#include "frontend/runtime/object_layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr size_t kMostCells = 32;
constexpr size_t kMostCleared = 4;
constexpr uint8_t kMostMerges = 6;
constexpr uint32_t kClearedBytes = 64;

// The bytes of `whole` that `part` touches, if they have the same base.
uint64_t byte_mask(const Extent& whole, const Extent& part) {
    const auto below = [&](int64_t offset) {
        return llvm::maskTrailingOnes<uint64_t>(std::clamp<int64_t>(offset - whole.offset, 0, whole.size));
    };
    return below(part.offset + part.size) & ~below(part.offset);
}

template <typename Cells, typename Cell> auto* find_cell(Cells& cells, const Cell& like) {
    auto* found = llvm::find_if(cells, [&](const Cell& cell) {
        return cell.extent.base == like.extent.base && cell.extent.offset == like.extent.offset &&
               cell.access == like.access;
    });
    return found == cells.end() ? nullptr : found;
}

// Whether a load of `wanted` can be had from a value that was stored at the same address as `held`.
bool converts(Access held, Access wanted) {
    if (held == wanted) return true;
    if (is_integer(type_of(held)) && is_integer(type_of(wanted))) return size_of(wanted) <= size_of(held);
    return held < Access::V128 && wanted < Access::V128 && size_of(held) == size_of(wanted);
}

} // namespace

MemoryContents::MemoryContents(Function& function, const Dominators& dominators, const Aliasing& aliasing)
    : function_(function), dominators_(dominators), aliasing_(aliasing), at_end_(function.block_limit()) {}

void MemoryContents::enter(Block block) {
    now_ = {};
    bool is_first = true;
    bool is_header = false;
    for (const Block from : function_[block].predecessors) {
        if (dominators_.position(from) < dominators_.position(block)) {
            if (std::exchange(is_first, false))
                now_ = at_end_[from];
            else
                join(at_end_[from], block);
        } else if (dominators_.dominates(block, from)) {
            is_header = true;
        } else {
            now_ = {}; // a cycle with several entries
            return;
        }
    }
    if (!is_header) return;
    llvm::erase_if(now_.cells, [&](const Cell& cell) { return cell.merge == block; });
    if (now_.cells.empty() && now_.cleared.empty()) return;
    if (!loops_) loops_.emplace(function_, dominators_);
    forget(aliasing_.writes_of(*loops_->innermost(block)));
}

void MemoryContents::leave(Block block) { at_end_[block] = std::move(now_); }

void MemoryContents::join(const State& other, Block block) {
    llvm::erase_if(now_.cells, [&](Cell& cell) {
        const Cell* twin = find_cell(other.cells, cell);
        if (!twin) return true;
        cell.is_extended &= twin->is_extended;
        if (cell.value == twin->value && cell.merge == twin->merge) return false;
        cell.merges = std::max<uint8_t>(cell.merges + (cell.merge != block), twin->merges + 1);
        cell.value = Value::None;
        cell.merge = block;
        return cell.merges > kMostMerges;
    });
    llvm::erase_if(now_.cleared, [&](Cleared& cleared) {
        const auto* twin = llvm::find_if(other.cleared, [&](const Cleared& candidate) {
            return candidate.extent.covers(cleared.extent) && cleared.extent.covers(candidate.extent);
        });
        cleared.zero_bytes &= twin == other.cleared.end() ? 0 : twin->zero_bytes;
        return cleared.zero_bytes == 0;
    });
}

void MemoryContents::forget(const WriteSet& writes) {
    llvm::erase_if(now_.cells, [&](const Cell& cell) { return aliasing_.may_change(writes, cell.extent); });
    llvm::erase_if(now_.cleared, [&](Cleared& cleared) {
        if (aliasing_.may_change_unseen(writes, cleared.extent)) return true;
        for (const Extent& written : writes.extents) {
            if (!aliasing_.may_overlap(written, cleared.extent)) continue;
            const bool offsets_agree =
                written.base == cleared.extent.base ||
                (function_[written.base].type == Type::Ref && function_[cleared.extent.base].type == Type::Ref);
            cleared.zero_bytes &= offsets_agree ? ~byte_mask(cleared.extent, written) : 0;
        }
        return cleared.zero_bytes == 0;
    });
}

bool MemoryContents::is_zero(const Extent& extent) const {
    return llvm::any_of(now_.cleared, [&](const Cleared& cleared) {
        return cleared.extent.covers(extent) && (byte_mask(cleared.extent, extent) & ~cleared.zero_bytes) == 0;
    });
}

Value MemoryContents::value_of(Cell& cell) {
    if (cell.value != Value::None) return function_.resolve(cell.value);
    const std::tuple key(cell.merge, cell.extent.base, cell.extent.offset, uint8_t(cell.access));
    if (const Value phi = phis_.lookup(key); phi != Value::None) return function_.resolve(phi);

    const Value phi = phis_[key] = function_.add_phi(cell.merge, type_of(cell.access));
    for (const Block from : function_[cell.merge].predecessors)
        function_.add_operand(phi, value_of(*find_cell(at_end_[from].cells, cell)));
    return phi;
}

Value MemoryContents::find(Value load, Builder& builder) {
    const Inst& inst = function_[load];
    const Extent extent = aliasing_.extent_of(load);
    if (is_zero(extent)) return function_.constant(inst.type, 0);
    for (Cell& cell : llvm::reverse(now_.cells)) {
        if (cell.extent.base != extent.base || cell.extent.offset != extent.offset) continue;
        if (!converts(cell.access, inst.access())) continue;
        Value value = value_of(cell);
        if (cell.access == inst.access() && cell.is_extended) return value;
        if (is_float(type_of(cell.access)) || is_float(inst.type)) return builder.unary(Op::BitCast, inst.type, value);
        if (cell.access == Access::I64) value = builder.unary(Op::Narrow, Type::I32, value);
        return is_small(inst.access()) ? builder.extend(inst.access(), value) : value;
    }
    return Value::None;
}

bool MemoryContents::changes_nothing(Value store) const {
    const Cell written{aliasing_.extent_of(store), function_[store].access()};
    if (aliasing_.is_pinning(written.extent)) return false;
    const Value value = function_.operand(store, 1);
    if (function_.constant_bits(value) == 0 && is_zero(written.extent)) return true;
    const Cell* cell = find_cell(now_.cells, written);
    return cell && cell->value == value;
}

void MemoryContents::remember(Value access, Value value) {
    const Inst& inst = function_[access];
    if (inst.has(effect::Orders)) return;
    if (now_.cells.size() == kMostCells) now_.cells.erase(now_.cells.begin());
    now_.cells.push_back(
        {aliasing_.extent_of(access), inst.access(), value, value == access || !is_small(inst.access())});
}

void MemoryContents::remember_cleared(Extent extent) {
    if (now_.cleared.size() == kMostCleared) now_.cleared.erase(now_.cleared.begin());
    extent.size = std::min(extent.size, kClearedBytes);
    now_.cleared.push_back({extent, byte_mask(extent, extent)});
}

void MemoryContents::run(Value instruction) {
    const Inst& inst = function_[instruction];
    if (inst.has(effect::Writes | effect::Orders)) {
        WriteSet writes;
        aliasing_.add_writes(instruction, writes);
        forget(writes);
    }
    switch (inst.op) {
    case Op::Load:
        if (inst.place != Place::Immutable) remember(instruction, instruction);
        break;
    case Op::Store: remember(instruction, function_.operand(instruction, 1)); break;
    case Op::Zero: remember_cleared(aliasing_.extent_of(instruction)); break;
    case Op::New: remember_cleared({instruction, layout::kFirstField, kClearedBytes, Place::Field}); break;
    case Op::NewArray: remember_cleared({instruction, layout::kArrayElements, kClearedBytes, Place::Element}); break;
    default: break;
    }
}

} // namespace aotc
