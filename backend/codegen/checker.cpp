// Checks register allocation and GC maps together, sharing no logic with either. It runs the allocated code on symbols:
// each register and stack word holds the name of a value, and where paths meet only what they agree on is left. Every
// use must find its own value. Wherever the thread can stop, every root must hold a reference of its kind, and every
// other reference is forgotten, as its object may have moved.
#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"
#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>
#include <set>

namespace aotc::mir {
namespace {

struct Content {
    VReg value;
    Type kind; // how the collector must treat it, which a move into a phi's place can change ahead of the value

    bool operator==(const Content&) const = default;
};

// A register's number, or a stack offset made distinct from those.
using Cell = int64_t;
using Contents = std::map<Cell, Content>;

class Checker {
public:
    explicit Checker(const MachineFunction& function) : function_(function), entries_(function.blocks.size()) {}

    // A state only ever loses facts, so a failure on the way is also one in the end.
    void run() {
        flow(0, {});
        while (!pending_.empty()) {
            block_ = pending_.extract(pending_.begin()).value();
            check_block(*entries_[block_]);
        }
    }

private:
    static constexpr Cell kStack = Cell(1) << 40;

    [[nodiscard]] Cell cell(Location location) const {
        return is_register(location) ? location : kStack + function_.spill(location).offset;
    }
    [[nodiscard]] Content content(VReg value) const { return {value, gc_kind(function_[value].type)}; }

    void expect(bool holds, const char* what, Location location) const {
        if (holds) return;
        bug(llvm::formatv("allocation: {0} (block {1}, instruction {2}, location {3})\n{4}", what, block_, position_,
                          location, to_string(function_))
                .str());
    }

    void flow(BlockId to, const Contents& contents) {
        std::optional<Contents>& entry = entries_[to];
        const auto differs = [&](const auto& known) {
            const auto found = contents.find(known.first);
            return found == contents.end() || found->second != known.second;
        };
        if (!entry)
            entry = contents;
        else if (std::erase_if(*entry, differs) == 0)
            return;
        pending_.insert(to);
    }

    void flow_to_handlers(Contents contents) {
        contents.erase(contents.begin(), contents.lower_bound(kRegisterLimit));
        for (const BlockId handler : function_.region_of(function_.blocks[block_]).next_handlers)
            flow(handler, contents);
    }

    void write(Contents& contents, Location location, Content written) const {
        const Cell first = cell(location);
        if (is_spill(location))
            contents.erase(contents.lower_bound(first), contents.lower_bound(first + function_.spill(location).size));
        contents[first] = written;
    }

    // Copies from an earlier trip of a loop are another value.
    void define(Contents& contents, const Operand& def) const {
        std::erase_if(contents, [&](const auto& known) { return known.second.value == def.vreg; });
        write(contents, def.location, content(def.vreg));
    }

    void expect_value(const Contents& contents, Location location, VReg value) const {
        if (location == kNowhere) return expect(function_.is_constant(value), "a use has no location", location);
        const auto found = contents.find(cell(location));
        expect(found != contents.end() && found->second.value == value, "a use does not find its value", location);
    }

    void stop(Contents& contents, uint32_t roots) const {
        if (roots == kNone) return;
        llvm::SmallVector<Cell, 16> reported;
        for (const Root root : function_.root_sets[roots]) {
            const auto found = contents.find(cell(root.location));
            expect(found != contents.end() && found->second.kind == root.type, "a root holds something else",
                   root.location);
            expect(!llvm::is_contained(reported, found->first), "a root is reported twice", root.location);
            reported.push_back(found->first);
        }
        std::erase_if(contents, [&](const auto& known) {
            return is_gc(known.second.kind) && !llvm::is_contained(reported, known.first);
        });
    }

    void check_demands(const Instr& instr) const {
        for (const Operand& operand : instr.operands) {
            const Location location = operand.location;
            using enum Operand::Demand;
            const RegSet registers = function_.target.registers.allocatable[class_of(function_[operand.vreg].type)];
            expect(is_register(location) ? registers & bit(location)
                                         : operand.demand == Anywhere || operand.demand == Home,
                   "an operand is not in a register of its class", location);
            expect(operand.demand != Fixed || location == operand.fixed, "an operand is not in its fixed register",
                   location);
            expect(operand.demand != Tied || location == instr.operands[0].location, "tied operands differ", location);
            const auto shares = [&](const Operand& other) { return &other != &operand && other.location == location; };
            expect(operand.role != Operand::Role::EarlyDef || llvm::none_of(instr.operands, shares),
                   "a temporary shares its register", location);
        }
    }

    void check_move(Contents& contents, const Operand& to, const Operand& from) const {
        if (from.location == kNowhere) {
            expect_value(contents, kNowhere, from.vreg);
            return write(contents, to.location, {from.vreg, content(to.vreg).kind});
        }
        const auto found = contents.find(cell(from.location));
        expect(found != contents.end() && found->second.kind == content(from.vreg).kind, "a move reads nothing valid",
               from.location);
        write(contents, to.location, {found->second.value, content(to.vreg).kind});
    }

    void check_instruction(Contents& contents, const Instr& instr) {
        stop(contents, instr.roots_before);
        if (instr.opcode == Opcode::Move) return check_move(contents, instr.operands[0], instr.operands[1]);
        check_demands(instr);
        for (const Operand& use : instr.operands)
            if (use.is_use()) expect_value(contents, use.location, use.vreg);
        for (const Reg reg : Each(instr.clobbers)) contents.erase(reg);
        for (const Operand& def : instr.operands)
            if (def.is_def()) define(contents, def);
        stop(contents, instr.roots_after);
        if (instr.opcode == Opcode::Guard) flow(BlockId(instr.immediate), contents);
        const bool can_unwind =
            instr.opcode == Opcode::Call || instr.opcode == Opcode::Enter || instr.opcode == Opcode::Return;
        if (can_unwind && function_.blocks[block_].region != Region::None) flow_to_handlers(contents);
    }

    void check_edge(Contents contents, BlockId to) {
        const MachineBlock& next = function_.blocks[to];
        if (next.is_entry()) contents.erase(contents.begin(), contents.lower_bound(kRegisterLimit));
        const size_t input = llvm::find(next.predecessors, block_) - next.predecessors.begin();
        // The moves for a phi are dropped if nothing reads them. Then it is undefined, and a use of it fails.
        llvm::SmallVector<const Phi*, 8> arrived;
        for (const Phi& phi : next.phis) {
            if (phi.result.location == kNowhere) continue;
            const auto found = contents.find(cell(phi.result.location));
            if (found != contents.end() && found->second == Content{phi.inputs[input], content(phi.result.vreg).kind})
                arrived.push_back(&phi);
        }
        for (const Phi& phi : next.phis)
            std::erase_if(contents, [&](const auto& known) { return known.second.value == phi.result.vreg; });
        for (const Phi* phi : arrived) write(contents, phi->result.location, content(phi->result.vreg));
        flow(to, contents);
    }

    void check_block(Contents contents) {
        const MachineBlock& block = function_.blocks[block_];
        for (position_ = 0; position_ < block.instrs.size(); ++position_)
            check_instruction(contents, block.instrs[position_]);
        for (const Successor edge : block.successors) check_edge(contents, edge.to);
    }

    const MachineFunction& function_;
    std::vector<std::optional<Contents>> entries_;
    std::set<BlockId> pending_;
    BlockId block_ = 0;
    size_t position_ = 0;
};

} // namespace

void check_allocation(const MachineFunction& function) { Checker(function).run(); }

} // namespace aotc::mir
