// Writes the blocks in layout order through the target's Encoder, noting where the thread can stop, and then makes the
// runtime's tables from the final offsets.
#include "backend/codegen/code_map.h"
#include "backend/codegen/eh_clauses.h"
#include "backend/codegen/gc_info.h"
#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

constexpr uint32_t kFetchWindow = 32;

struct Stop {
    Position start;
    Position end; // equal to `start` where only the first byte is meant
    uint32_t roots;
    bool in_filter;
};

// Numbers the GC slots that root sets use.
class SlotTable {
public:
    SlotTable(const MachineFunction& function, GcDescription& description)
        : function_(function), description_(description), live_sets_(function.root_sets.size() * 2, kNone) {}

    // A filter's parent is reported too, so a slot may be seen twice. Pinning keeps its object from moving twice.
    uint32_t live_set(const Stop& stop) {
        uint32_t& known = live_sets_[stop.roots * 2 + stop.in_filter];
        if (known != kNone) return known;
        known = description_.live_sets.size();
        auto& live = description_.live_sets.emplace_back();
        for (const Root root : function_.root_sets[stop.roots]) {
            if (is_register(root.location))
                live.push_back(number({GcSlot::Kind::Register, flags(root.type, false), int32_t(root.location)}));
            else
                live.push_back(number(
                    {GcSlot::Kind::Stack, flags(root.type, stop.in_filter), function_.spill(root.location).offset}));
        }
        return known;
    }

    void add_untracked() {
        for (const auto [slot, offset] : llvm::zip(function_.ir.slots, function_.frame.slot_offsets)) {
            if (!offset) continue;
            for (const GcWord word : slot.gc_words)
                if (const int32_t place = *offset + int32_t(word.offset);
                    llvm::binary_search(function_.frame.reference_words, place))
                    number({GcSlot::Kind::Untracked, flags(word.type, slot.pins), place});
        }
    }

private:
    static uint8_t flags(Type type, bool pins) {
        return (type == Type::ByRef ? GcSlot::kInterior : 0) | (pins ? GcSlot::kPinned : 0);
    }

    uint32_t number(GcSlot slot) {
        const auto [entry, is_new] =
            numbers_.try_emplace({uint32_t(slot.kind) << 8 | slot.flags, slot.place}, description_.slots.size());
        if (is_new) description_.slots.push_back(slot);
        return entry->second;
    }

    const MachineFunction& function_;
    GcDescription& description_;
    llvm::SmallVector<uint32_t, 32> live_sets_;
    llvm::SmallDenseMap<std::pair<uint32_t, int32_t>, uint32_t, 16> numbers_;
};

class Emitter {
public:
    Emitter(const MachineFunction& function, bool with_map)
        : function_(function), buffer_(function.target.branches, function.blocks.size()),
          encoder_(function.target.encoder(function, buffer_)) {
        if (with_map) mapper_.emplace(function, buffer_);
        for (const BlockId id : function.layout)
            if (!function.ir.is_debuggable && !function.is_hot(function.blocks[id].weight))
                buffer_.allow_relays(Label(id));
    }

    MachineCode run() {
        for (const auto [place, id] : llvm::enumerate(function_.layout)) {
            const BlockId next = function_.block_after(place);
            emit_block(id, next);
            block_ends_.push_back(buffer_.here());
            if (next == kNone || function_.blocks[next].is_entry()) encoder_->end_part();
        }
        MachineCode code{.method = function_.ir.method, .called_from_native = function_.ir.called_from_native};
        buffer_.finish(code);
        code.clauses = make_eh_clauses(function_, buffer_, block_ends_);
        code.gc_info = encode_gc_info(describe_roots(code.parts.back().end));
        if (mapper_) code.map = std::make_shared<CodeMap>(mapper_->finish(code.parts.back().end));
        return code;
    }

private:
    void emit_block(BlockId id, BlockId next) {
        const MachineBlock& block = function_.blocks[id];
        const bool in_filter = function_.region_of(block).in_filter;
        if (block.is_entry())
            buffer_.begin_part(id == 0            ? CodePart::Kind::Body
                               : is_filter(block) ? CodePart::Kind::Filter
                                                  : CodePart::Kind::Handler);
        // A safepoint also holds for a thread that jumps to its address.
        if (!safepoints_.empty() && safepoints_.back().start == buffer_.here() &&
            (block.roots_in == kNone ||
             function_.root_sets[safepoints_.back().roots] != function_.root_sets[block.roots_in]))
            encoder_->nop();
        if (block.loop_end != kNone) buffer_.align(kFetchWindow, Label(block.loop_end));
        encoder_->begin_block(block);
        buffer_.bind(Label(id));
        if (mapper_) mapper_->begin_block(block);

        const Instr* reader = block.instrs.data(); // the next instruction that is no move
        for (const Instr& instr : block.instrs) {
            while (reader < &instr || reader->opcode == Opcode::Move) ++reader;
            if (instr.is_silent()) continue;
            if (mapper_) mapper_->begin_instr(instr, *reader);
            const Position start = buffer_.here();
            const uint32_t count = encode(block, instr, next, reader->has(kReadsFlags));
            // What the registers hold inside a sequence is not known.
            if (instr.roots_before != kNone && count != 0)
                stretches_.push_back({start, count == 1 ? buffer_.here() : start, instr.roots_before, in_filter});
            if (instr.roots_after != kNone) {
                const Position returned = *buffer_.last_return_address();
                safepoints_.push_back({returned, returned, instr.roots_after, in_filter});
            }
        }
    }

    [[nodiscard]] bool is_filter(const MachineBlock& block) const {
        return function_.ir.regions[index_of(block.region)].kind == RegionKind::Filter;
    }

    uint32_t encode(const MachineBlock& block, const Instr& instr, BlockId next, bool flags_live) {
        switch (instr.opcode) {
        case Opcode::Statement: return encoder_->nop(), 1;
        case Opcode::Jump:
        case Opcode::EnterTry: return jump(block.successors[0].to, next);
        case Opcode::Branch: {
            Successor taken = block.successors[0];
            Successor other = block.successors[1];
            const bool negate =
                taken.to == next || (other.to != next && Weight(other.probability).exceeds(Weight(taken.probability)));
            if (negate) std::swap(taken, other);
            const uint32_t count = encoder_->branch(instr, instr.condition ^ negate, Label(taken.to));
            return count + jump(other.to, next);
        }
        default: return encoder_->encode(block, instr, flags_live);
        }
    }

    uint32_t jump(BlockId to, BlockId next) {
        if (to != next) encoder_->jump(Label(to));
        return to != next;
    }

    [[nodiscard]] GcDescription describe_roots(uint32_t code_size) const {
        const Frame& frame = function_.frame;
        const GcFormat format = function_.target.gc_format;
        const auto units = [&](Position position) { return buffer_.offset(position) / format.code_unit; };
        GcDescription description{.format = format,
                                  .code_size = code_size / format.code_unit,
                                  .has_frame_pointer = frame.has_frame_pointer,
                                  .has_tail_calls = frame.has_tail_calls};
        if (frame.reverse_transition)
            description.reverse_transition = frame.slot_offsets[index_of(*frame.reverse_transition)];
        SlotTable slots(function_, description);
        slots.add_untracked();
        // In a method without stretches, the runtime takes an unlisted return address for one with no tracked roots.
        for (const Stop& stop : safepoints_)
            if (!stretches_.empty() || !function_.root_sets[stop.roots].empty())
                description.safepoints.push_back({units(stop.start), slots.live_set(stop)});
        for (const Stop& stop : stretches_) {
            if (buffer_.is_relay(stop.start)) continue; // threads come there with other roots
            const uint32_t start = units(stop.start);
            description.stretches.push_back({start, std::max(units(stop.end), start + 1), slots.live_set(stop)});
        }
        return description;
    }

    const MachineFunction& function_;
    CodeBuffer buffer_;
    std::unique_ptr<Encoder> encoder_;
    std::optional<CodeMapper> mapper_;
    llvm::SmallVector<Position, 32> block_ends_;
    llvm::SmallVector<Stop, 16> safepoints_;
    llvm::SmallVector<Stop, 0> stretches_;
};

} // namespace

MachineCode emit_code(const MachineFunction& function, bool with_map) { return Emitter(function, with_map).run(); }

} // namespace aotc::mir
