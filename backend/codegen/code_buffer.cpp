#include "backend/codegen/code_buffer.h"

#include "frontend/runtime/symbol.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::mir {

Label CodeBuffer::new_label() {
    labels_.emplace_back();
    return Label(labels_.size() - 1);
}

void CodeBuffer::branch(uint32_t form, Label to) {
    gaps_.push_back({uint32_t(bytes.size()), format_.size(form, 0), to, form});
}

void CodeBuffer::align(uint32_t alignment, Label end) {
    gaps_.push_back({.bytes_before = uint32_t(bytes.size()), .target = end, .alignment = uint8_t(alignment)});
}

Label CodeBuffer::constant(uint64_t bits) {
    const auto [entry, is_new] = constants_.insert({{bits, 0}, Label()});
    if (is_new) entry->second = new_label();
    return entry->second;
}

Label CodeBuffer::vector_constant(const Symbol* hexadecimal) {
    const auto [entry, is_new] = vectors_.insert({hexadecimal, Label()});
    if (is_new) entry->second = new_label();
    return entry->second;
}

Label CodeBuffer::jump_table(llvm::ArrayRef<Label> targets) {
    for (const auto& [label, known] : tables_)
        if (targets.equals(known)) return label;
    return tables_.emplace_back(new_label(), targets.vec()).first;
}

int64_t CodeBuffer::distance(size_t gap) const {
    return int64_t(gaps_[gap].relay ? start_of(gap + gaps_[gap].relay) : offset(gaps_[gap].target)) - start_of(gap);
}

// A long branch to the same place that the branch reaches at its present size, or 0.
int32_t CodeBuffer::find_relay(size_t gap) const {
    const Gap& branch = gaps_[gap];
    const auto target = uint32_t(branch.target);
    if (!format_.can_relay || !format_.can_relay(branch.form) || target >= allows_relays_.size() ||
        !allows_relays_[target])
        return 0;
    for (const int32_t step : {-1, 1}) {
        for (int32_t apart = step; gap + apart < gaps_.size(); apart += step) {
            if (format_.size(branch.form, int64_t(start_of(gap + apart)) - start_of(gap)) > branch.size) break;
            const Gap& other = gaps_[gap + apart];
            if (!other.alignment && other.target == branch.target && other.form == branch.form &&
                other.size > branch.size)
                return apart;
        }
    }
    return 0;
}

uint32_t CodeBuffer::padding(size_t gap, uint32_t length) const {
    constexpr uint32_t kMostWindows = 4;
    const uint32_t window = gaps_[gap].alignment;
    const uint32_t lead = start_of(gap) % window;
    if (gaps_[gap].precedes_data) return (window - lead) % window;
    const uint32_t windows = llvm::divideCeil(length, window);
    const bool saves_window = windows <= kMostWindows && llvm::divideCeil(lead + length, window) > windows;
    return saves_window && window - lead <= format_.most_padding ? window - lead : 0;
}

// Branches start short and only grow, so this ends. A padding goes by its loop's length in the round before.
void CodeBuffer::size_gaps() {
    gap_totals_.assign(1, 0);
    for (const Gap& gap : gaps_) gap_totals_.push_back(gap_totals_.back() + gap.size);
    for (bool grew = true; std::exchange(grew, false);) {
        for (const auto [index, gap] : llvm::enumerate(gaps_)) {
            if (gap.alignment)
                gap.size = padding(index, offset(gap.target) - gap.bytes_before - gap_totals_[index + 1]);
            gap_totals_[index + 1] = gap_totals_[index] + gap.size;
        }
        for (const auto [index, gap] : llvm::enumerate(gaps_)) {
            if (gap.alignment) continue;
            gap.relay = 0;
            const uint32_t size = format_.size(gap.form, distance(index));
            if (size <= gap.size) continue;
            gap.relay = find_relay(index);
            if (gap.relay != 0) continue;
            gap.size = size;
            grew = true;
        }
    }
    for (const auto [index, gap] : llvm::enumerate(gaps_)) gaps_[index + gap.relay].is_relay |= gap.relay != 0;
}

void CodeBuffer::append_data() {
    if (vectors_.empty() && constants_.empty() && tables_.empty()) return;
    const uint8_t alignment = vectors_.empty() ? 8 : 16;
    gaps_.push_back({.bytes_before = uint32_t(bytes.size()), .alignment = alignment, .precedes_data = true});
    for (const auto& [symbol, label] : vectors_) {
        bind(label);
        llvm::append_range(bytes, llvm::fromHex(symbol->external_name));
    }
    for (const auto& [key, label] : constants_) {
        bind(label);
        bytes.append(sizeof(uint64_t), 0);
        llvm::support::endian::write64le(bytes.end() - sizeof(uint64_t), key.first);
    }
    for (const auto& [label, targets] : tables_) {
        bind(label);
        for (const auto [index, target] : llvm::enumerate(targets)) {
            refer(here(), target, int32_t(index * sizeof(int32_t)));
            bytes.append(sizeof(int32_t), 0);
        }
    }
}

void CodeBuffer::copy_bytes(std::vector<uint8_t>& out) const {
    out.resize(offset(here()));
    uint8_t* next = out.data();
    uint32_t copied = 0;
    for (const auto [index, gap] : llvm::enumerate(gaps_)) {
        next = std::copy(bytes.begin() + copied, bytes.begin() + gap.bytes_before, next);
        copied = gap.bytes_before;
        if (gap.alignment)
            format_.pad({next, gap.size});
        else
            format_.write({next, gap.size}, gap.form, distance(index));
        next += gap.size;
    }
    std::copy(bytes.begin() + copied, bytes.end(), next);
    for (const auto& [field, label, addend] : references_)
        llvm::support::endian::write32le(&out[offset(field)], offset(label) + addend - offset(field));
}

void CodeBuffer::finish(MachineCode& code) {
    const Position code_end = here();
    append_data();
    size_gaps();
    const uint32_t end = offset(code_end);
    for (const Gap& gap : gaps_) code.alignment = std::max<uint32_t>(code.alignment, gap.alignment);
    copy_bytes(code.bytes);

    code.relocations.reserve(relocations_.size());
    for (const auto& [field, relocation] : relocations_)
        code.relocations.emplace_back(relocation).offset = offset(field);
    for (const Part& part : parts_) {
        if (!code.parts.empty()) code.parts.back().end = offset(part.start);
        CodePart& finished = code.parts.emplace_back(CodePart{part.kind, offset(part.start), end});
        for (const auto& [position, step] : part.steps) finished.unwind.emplace_back(step).offset = offset(position);
    }
    // A step just after the last instruction describes nothing.
    for (CodePart& part : code.parts)
        std::erase_if(part.unwind, [&](const UnwindStep& step) { return step.offset >= part.end; });
}

} // namespace aotc::mir
