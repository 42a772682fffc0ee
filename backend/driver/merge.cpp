// At -Os, gives one body to the cold instantiations of a method that follow one pattern (opt/program/common_body.h).
// The code is generated both ways, and the smaller stays. Only instantiations of one definition merge, which keeps
// stack traces true.
#include "backend/codegen/codegen.h"
#include "backend/codegen/target.h"
#include "backend/driver/stages.h"
#include "backend/platform.h"
#include "frontend/il/supplied/synthetic.h"
#include "frontend/runtime/runtime.h"
#include "opt/ir/verifier.h"
#include "opt/program/common_body.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

#include <map>

namespace aotc {
namespace {

constexpr size_t kTableBytesOfMethod = 40; // in the unwinder's and the stack trace map

struct Member {
    MachineCode* code;
    std::unique_ptr<Function> lowered;
    Pattern pattern;
};
using Group = std::vector<Member*>;
using Column = std::vector<TableEntry>; // one entry of each member's table

size_t size_of(const MachineCode& code) { return code.bytes.size() + code.gc_info.size() + kTableBytesOfMethod; }

// Through a table, that call could become a jump, and endless recursion would not overflow the stack.
bool calls_itself(const Function& function) {
    return llvm::any_of(llvm::seq(1U, function.value_limit()), [&](uint32_t index) {
        return function[Value(index)].op == Op::Call && function[Value(index)].method() == function.method;
    });
}

class Merger {
public:
    Merger(Compilation& compilation, const Reachable& reachable, const FoldedMethods& folded)
        : compilation_(compilation), runtime_(compilation.runtime), reachable_(reachable), folded_(folded),
          options_(compilation.pipeline.options) {}

    std::vector<MachineCode> run(std::span<MachineCode> all) {
        llvm::MapVector<const MethodDesc*, std::vector<Member>> by_definition;
        for (MachineCode& code : all)
            if (auto& lowered = compilation_.jobs[code.method].lowered; lowered && !folded_.contains(code.method))
                by_definition[code.method->definition()].push_back({&code, std::move(lowered)});

        std::vector<std::vector<MachineCode>> made(by_definition.size());
        compilation_.workers.for_each(made.size(), [&](size_t index) {
            std::vector<Member> members = std::move(by_definition.begin()[ptrdiff_t(index)].second);
            run_step(members[0].code->method, "merging", [&] {
                for (const Group& group : groups_of(members))
                    if (std::optional<MachineCode> body = merge(group)) made[index].push_back(std::move(*body));
            });
        });
        std::vector<MachineCode> bodies;
        for (std::vector<MachineCode>& some : made) std::ranges::move(some, std::back_inserter(bodies));
        return bodies;
    }

private:
    // A distance cannot lead out of the image.
    [[nodiscard]] const Symbol* entry_for(const Symbol* symbol) const {
        if (symbol->kind == SymbolKind::External || symbol->kind == SymbolKind::ThreadStatics) return nullptr;
        if (symbol->kind != SymbolKind::Method) return symbol;
        if (const MethodDesc* twin = folded_.lookup(symbol->method)) return runtime_.symbols.get(symbol->kind, twin);
        return reachable_.has_code(symbol->method) ? symbol : nullptr;
    }

    [[nodiscard]] bool can_jump(const Function& function) const {
        auto parameters = function.parameters;
        parameters.push_back(Type::I64);
        const mir::CallPlan plan = platform_of(runtime_.target).code_generator(runtime_.target).plan_call(parameters);
        return !function.called_from_native && !calls_itself(function) && plan.is_all_in_registers();
    }

    [[nodiscard]] std::vector<Group> groups_of(std::span<Member> members) const {
        std::vector<Group> groups;
        llvm::DenseMap<llvm::StringRef, size_t> indexes;
        for (Member& member : members) {
            if (members.size() == 1 || !can_jump(*member.lowered)) continue;
            member.pattern = pattern_of(*member.lowered, [&](const Symbol* symbol) { return entry_for(symbol); });
            const auto [index, is_new] = indexes.try_emplace(member.pattern.text, groups.size());
            if (is_new) groups.emplace_back();
            groups[index->second].push_back(&member);
        }
        std::erase_if(groups, [](const Group& group) { return group.size() == 1; });
        return groups;
    }

    // Replaces the members' code and returns their body, unless that would save nothing.
    [[nodiscard]] std::optional<MachineCode> merge(const Group& group) const {
        Function function = group[0]->lowered->copy();
        const std::vector<Column> table = make_table(group, function);
        std::optional<MachineCode> body;
        try {
            body = generate(std::move(function));
        } catch (const Bailout&) {
            return std::nullopt;
        }
        body->method = il::stand_in(body->method, il::Synthetic::CommonBody);

        std::vector<MachineCode> jumps;
        size_t before = 0, after = size_of(*body);
        for (const auto [index, member] : llvm::enumerate(group)) {
            jumps.push_back(generate(jump_to_body(*member->lowered, body->method)));
            append_table(jumps.back(), table, index);
            before += size_of(*member->code);
            after += size_of(jumps.back());
        }
        if (after >= before) return std::nullopt;
        for (auto [member, jump] : llvm::zip_equal(group, jumps)) *member->code = std::move(jump);
        return body;
    }

    static std::vector<Column> make_table(const Group& group, Function& body) {
        std::vector<Column> table;
        std::map<Column, uint32_t> indexes; // never iterated
        llvm::DenseMap<Value, uint32_t> entries;
        for (const auto [position, blank] : llvm::enumerate(group[0]->pattern.blanks)) {
            Column column;
            for (const Member* member : group) column.push_back(member->pattern.blanks[position].entry);
            if (llvm::all_equal(column)) continue;
            const auto [index, is_new] = indexes.try_emplace(column, table.size());
            if (is_new) table.push_back(std::move(column));
            entries[blank.value] = index->second;
        }
        read_from_table(body, entries);
        return table;
    }

    static void append_table(MachineCode& jump, std::span<const Column> table, size_t member) {
        const auto start = uint32_t(llvm::alignTo(jump.bytes.size(), kTableEntrySize));
        for (Relocation& relocation : jump.relocations)
            if (relocation.target->method == jump.method) relocation.addend += start;
        jump.bytes.resize(start + table.size() * kTableEntrySize);
        for (const auto [index, column] : llvm::enumerate(table)) {
            const auto offset = uint32_t(index * kTableEntrySize);
            const TableEntry& entry = column[member];
            llvm::support::endian::write32le(&jump.bytes[start + offset], entry.offset);
            if (entry.symbol)
                jump.relocations.push_back({start + offset, RelocationKind::Relative32, entry.symbol, offset});
        }
    }

    [[nodiscard]] MachineCode generate(Function function) const {
        if (options_.verify) verify(function);
        return generate_code(function, runtime_.target, options_, nullptr);
    }

    Compilation& compilation_;
    Runtime& runtime_;
    const Reachable& reachable_;
    const FoldedMethods& folded_;
    const CodeOptions& options_;
};

} // namespace

bool may_merge(const Compilation& compilation, const MethodJob& job) {
    return compilation.pipeline.options.level == OptLevel::Size && compilation.shares_code() &&
           job.effort != Effort::None && job.heat == 0 && job.method != job.method->definition();
}

void merge_instantiations(Compilation& compilation, const Reachable& reachable, const FoldedMethods& folded,
                          std::vector<MachineCode>& code) {
    std::ranges::move(Merger(compilation, reachable, folded).run(code), std::back_inserter(code));
}

} // namespace aotc
