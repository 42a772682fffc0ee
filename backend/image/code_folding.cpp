// Partition refinement. Methods start out in one class if they are equal but for the candidates that they call, and a
// class is split until its members call equal classes too; so methods that call themselves or each other also fold.
//
// Only instantiations of one definition fold, which keeps stack traces true. A method keeps its own address if the
// program can tell: delegates, guards and reflection all compare code addresses.
#include "backend/image/code_folding.h"

#include "frontend/runtime/symbol.h"
#include "frontend/types/method_desc.h"
#include "opt/program/key.h"
#include "opt/program/reachable.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace aotc {
namespace {

// Numbers keys, one after another: equal keys get equal numbers.
class Classes : public Key {
public:
    uint32_t finish() {
        const uint32_t number = numbers_.try_emplace(bytes, numbers_.size()).first->second;
        bytes.clear();
        return number;
    }
    [[nodiscard]] size_t count() const { return numbers_.size(); }

private:
    llvm::StringMap<uint32_t> numbers_;
};

// Whether one object can have several instantiations of it, and so delegates that differ only in their code.
bool can_fill_two_slots(const MethodDesc* method) {
    return method->is_virtual() && (method->is_generic() || method->owner()->is_interface());
}

class Folder {
public:
    Folder(std::span<const MachineCode> all, const Reachable& reachable) {
        llvm::DenseSet<const MethodDesc*> compared;
        for (const Symbol* symbol : reachable.symbols)
            if (symbol->kind == SymbolKind::Method || symbol->kind == SymbolKind::UnboxingStub)
                compared.insert(symbol->method);
        for (const MachineCode& code : all) {
            const MethodDesc* method = code.method;
            if (!method || method == method->definition() || compared.contains(method) || can_fill_two_slots(method))
                continue;
            indexes_[method] = candidates_.size();
            candidates_.push_back({&code});
        }
    }

    FoldedMethods run() {
        size_t count = partition_by_contents();
        for (size_t earlier = 0; count != earlier;) earlier = std::exchange(count, partition_by_callees());

        std::vector<const MachineCode*> hottest(count);
        for (const Candidate& candidate : candidates_)
            if (const MachineCode*& kept = hottest[candidate.number]; !kept || candidate.code->heat > kept->heat)
                kept = candidate.code;
        FoldedMethods folded;
        for (const Candidate& candidate : candidates_)
            if (const MachineCode* kept = hottest[candidate.number]; kept != candidate.code)
                folded[candidate.code->method] = kept->method;
        return folded;
    }

private:
    struct Candidate {
        const MachineCode* code;
        uint32_t number = 0; // of its class
        llvm::SmallVector<uint32_t, 4> callees;
    };

    size_t partition_by_contents() {
        Classes classes;
        for (Candidate& candidate : candidates_) {
            const MachineCode& code = *candidate.code;
            classes.put(code.method->definition(), code.alignment, code.called_from_native, code.parts.size(),
                        code.clauses.size());
            classes.put_all(code.bytes);
            classes.put_all(code.gc_info);
            for (const CodePart& part : code.parts) classes.put(part.kind, part.start, part.end);
            for (const EhClause& clause : code.clauses)
                classes.put(clause.kind, clause.try_start, clause.try_end, clause.handler, clause.filter,
                            clause.caught);
            for (const auto& [offset, kind, target, addend] : code.relocations) {
                const auto callee = target->kind == SymbolKind::Method ? indexes_.find(target->method) : indexes_.end();
                if (callee != indexes_.end()) candidate.callees.push_back(callee->second);
                classes.put(offset, kind, addend, callee != indexes_.end() ? nullptr : target);
            }
            candidate.number = classes.finish();
        }
        return classes.count();
    }

    size_t partition_by_callees() {
        Classes classes;
        std::vector<uint32_t> numbers;
        for (const Candidate& candidate : candidates_) {
            classes.put(candidate.number);
            for (const uint32_t callee : candidate.callees) classes.put(candidates_[callee].number);
            numbers.push_back(classes.finish());
        }
        for (auto [candidate, number] : llvm::zip_equal(candidates_, numbers)) candidate.number = number;
        return classes.count();
    }

    std::vector<Candidate> candidates_;
    llvm::DenseMap<const MethodDesc*, uint32_t> indexes_;
};

} // namespace

FoldedMethods fold_identical_code(std::span<const MachineCode> code, const Reachable& reachable) {
    return Folder(code, reachable).run();
}

} // namespace aotc
