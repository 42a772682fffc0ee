#include "frontend/profile/outline.h"

#include "frontend/il/reader.h"
#include "frontend/types/names.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc::profile {
namespace {

using il::Opcode;
using metadata::Table;

llvm::SmallVector<uint32_t, 2> targets_of(const il::Instruction& instruction) {
    const il::Flow flow = instruction.info().flow;
    llvm::SmallVector<uint32_t, 2> targets;
    if (flow == il::Flow::Switch)
        for (uint32_t index = 0; index < instruction.case_count(); ++index)
            targets.push_back(instruction.case_target(index));
    else if (flow >= il::Flow::Conditional && flow <= il::Flow::Leave)
        targets.push_back(instruction.target());
    if (instruction.info().falls_through()) targets.push_back(instruction.next);
    llvm::sort(targets);
    targets.erase(llvm::unique(targets), targets.end());
    return targets;
}

llvm::BitVector find_block_starts(const il::Body& body) {
    llvm::BitVector starts(body.code().size() + 1);
    starts.set(0);
    starts.set(body.code().size());
    for (il::Reader reader(body); !reader.at_end();) {
        const il::Instruction instruction = reader.next();
        if (instruction.info().flow <= il::Flow::Prefix) continue;
        starts.set(instruction.next);
        for (const uint32_t target : targets_of(instruction)) starts.set(target);
    }
    for (const il::ExceptionClause& clause : body.clauses)
        for (const uint32_t edge :
             {clause.try_begin, clause.try_end, clause.filter_begin, clause.handler_begin, clause.handler_end})
            starts.set(edge);
    return starts;
}

// Straight from the tables, so that nothing is loaded.
std::string_view simple_name(const metadata::Module& module, metadata::Token token) {
    if (token.table() == Table::MethodSpec) token = module.method_spec(token.row()).method;
    switch (token.table()) {
    case Table::TypeRef: return module.type_ref(token.row()).name;
    case Table::TypeDef: return module.type_def(token.row()).name;
    case Table::Field: return module.field(token.row()).name;
    case Table::MethodDef: return module.method_def(token.row()).name;
    case Table::MemberRef: return module.member_ref(token.row()).name;
    default: return {};
    }
}

uint64_t hash_of(const il::Body& body, const il::Instruction& instruction) {
    const auto opcode = uint64_t(instruction.opcode);
    if (instruction.opcode >= Opcode::LdcI4 && instruction.opcode <= Opcode::LdcR8)
        return combine_hashes(opcode, instruction.operand);
    if (instruction.info().operand < il::Operand::Type || body.is_generated()) return opcode;
    const std::string_view name = simple_name(body.owner()->assembly()->module(), metadata::Token(instruction.token()));
    return name.starts_with('<') ? opcode : hash_name(opcode, name); // generated names shift with any edit
}

bool is_call_or_cast(const il::Instruction& instruction) {
    return instruction.info().flow == il::Flow::Call ||
           llvm::is_contained({Opcode::Isinst, Opcode::Castclass, Opcode::UnboxAny}, instruction.opcode);
}

} // namespace

Outline::Outline(const il::Body& body) : entries{0} {
    for (const il::ExceptionClause& clause : body.clauses) {
        entries.push_back(clause.handler_begin);
        if (clause.kind == il::ExceptionClause::Kind::Filter) entries.push_back(clause.filter_begin);
    }
    const llvm::BitVector starts = find_block_starts(body);
    for (il::Reader reader(body); !reader.at_end();) {
        BlockSignature& block = blocks.emplace_back(BlockSignature{.offset = reader.offset()});
        uint64_t block_hash = 0;
        llvm::SmallDenseMap<uint64_t, uint32_t, 8> occurrences;
        il::Instruction instruction{};
        do {
            instruction = reader.next();
            const uint64_t own_hash = hash_of(body, instruction);
            block_hash = combine_hashes(block_hash, own_hash);
            ++block.instructions;
            if (is_call_or_cast(instruction))
                calls.push_back({instruction.offset,
                                 uint32_t(combine_hashes(own_hash, occurrences[own_hash >> 1]++)) | 1,
                                 instruction.opcode});
        } while (!starts[reader.offset()]);
        block.hash = uint32_t(block_hash);
        block.ending = uint16_t(instruction.opcode);
        successors.push_back(targets_of(instruction));

        hash = combine_hashes(combine_hashes(hash, block.offset), block_hash);
        for (const uint32_t target : successors.back()) hash = combine_hashes(hash, target);
    }
}

const Outline::Call* Outline::call_at(uint32_t offset) const {
    const auto found = std::ranges::lower_bound(calls, offset, {}, &Call::offset);
    return found != calls.end() && found->offset == offset ? &*found : nullptr;
}

bool Outline::starts_block(uint32_t offset) const {
    return std::ranges::binary_search(blocks, offset, {}, &BlockSignature::offset);
}

} // namespace aotc::profile
