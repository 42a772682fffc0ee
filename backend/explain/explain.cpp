#include "backend/explain/explain.h"

#include "backend/explain/name_query.h"
#include "backend/explain/retention.h"
#include "frontend/types/casting.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr size_t kMostAnswers = 10;

// In the order in which they are shown.
enum class Presence : uint8_t { Kept, ThroughOthers, Inlined, OptimizedAway, Unreached };

constexpr const char* kVerdicts[] = {
    " is in the program:",
    " is in the program only through others:",
    " has no code of its own, and is only inlined:",
    " is not in the program: the optimizer removed every use of it",
    " is not in the program: no reachable code needs it, once constants are folded",
};

struct Answer {
    Presence presence;
    std::string name;
    bool is_users;
    std::function<Retention::Chain()> chain;
};

bool lists(const std::vector<const TypeDesc*>& sorted, const TypeDesc* type) {
    return std::ranges::binary_search(sorted, type, ByStableHash());
}

class Explainer {
public:
    Explainer(Compilation& compilation, const Reachable& discovered)
        : compilation_(compilation), discovered_(discovered), retention_(compilation, discovered),
          entry_(compilation.runtime.types.entry_assembly()), query_(compilation.request.explained_name) {
        gather();
    }

    std::string run() {
        std::vector<Answer> answers;
        for (const TypeDesc* type : types_)
            if (query_.matches(type->full_name())) answers.push_back(answer(type));
        for (const MethodDesc* method : methods_)
            if (query_.matches(method->full_name())) answers.push_back(answer(method));
        if (answers.empty()) suggest();
        std::ranges::sort(answers, {}, [](const Answer& answer) {
            return std::tuple(!answer.is_users, answer.presence, std::string_view(answer.name));
        });

        std::vector<std::string> paragraphs;
        for (const Answer& answer : llvm::ArrayRef(answers).take_front(kMostAnswers)) {
            std::string& text = paragraphs.emplace_back(answer.name + kVerdicts[size_t(answer.presence)] + '\n');
            if (answer.chain)
                for (const std::string& step : answer.chain()) text += "  " + step + '\n';
        }
        if (answers.size() > kMostAnswers)
            paragraphs.push_back(
                llvm::formatv("{0:N} more match; a longer name picks fewer\n", answers.size() - kMostAnswers));
        return llvm::join(paragraphs, "\n");
    }

private:
    // All that discovery met, and then the other definitions in the assemblies that those come from.
    void gather() {
        llvm::SetVector<const Assembly*> assemblies;
        llvm::DenseSet<const void*> met;
        const auto meet = [&](const TypeDesc* type) {
            types_.insert(type);
            met.insert(type->definition());
            if (type->assembly()) assemblies.insert(type->assembly());
        };
        for (const MethodJob& job : compilation_.jobs) {
            methods_.push_back(job.method);
            met.insert(job.method->definition());
            meet(job.method->owner());
        }
        llvm::for_each(discovered_.types, meet);
        for (const auto& [slot, receivers, is_open] : discovered_.slots) meet(slot->owner());

        for (const Assembly* assembly : assemblies) {
            for (const TypeDesc* type : assembly->types()) {
                if (!met.contains(type)) types_.insert(type);
                for (const MethodDesc* method : type->methods())
                    if (!met.contains(method)) methods_.push_back(method);
            }
        }
    }

    Answer answer(const MethodDesc* method) const {
        Answer answer{Presence::Unreached, method->full_name(), method->assembly() == entry_};
        if (retention_.program().has_code(method) || retention_.is_inlined(method)) {
            answer.presence = retention_.is_inlined(method) ? Presence::Inlined : Presence::Kept;
            answer.chain = [=, this] { return retention_.chain(method); };
        } else if (const MethodDesc* target = kept_override(method)) {
            through(answer, "implemented by ", target);
        } else if (discovered_.has_code(method)) {
            answer.presence = Presence::OptimizedAway;
        }
        return answer;
    }

    Answer answer(const TypeDesc* type) const {
        const Reachable& program = retention_.program();
        Answer answer{Presence::Unreached, type->full_name(), type->assembly() == entry_};
        const auto is_member = [&](const MethodDesc* method) {
            return method->owner() == type && (program.has_code(method) || retention_.is_inlined(method));
        };
        const auto is_derived = [&](const TypeDesc* other) {
            return derives_from(other, type) || llvm::is_contained(other->interfaces(), type);
        };
        if (lists(program.types, type)) {
            answer.presence = Presence::Kept;
            answer.chain = [=, this] { return retention_.chain(type); };
        } else if (const auto derived = llvm::find_if(program.constructed, is_derived);
                   derived != program.constructed.end()) {
            through(answer, type->is_interface() ? "implemented by " : "a base class of ", *derived);
        } else if (const auto member = llvm::find_if(methods_, is_member); member != methods_.end()) {
            through(answer, "declares ", *member);
        } else if (lists(discovered_.types, type)) {
            answer.presence = Presence::OptimizedAway;
        }
        return answer;
    }

    // Of an abstract method.
    const MethodDesc* kept_override(const MethodDesc* method) const {
        if (!method->is_abstract()) return nullptr;
        for (const auto& [slot, receivers, is_open] : discovered_.slots)
            if (slot == method || slot->definition() == method)
                for (const auto& [type, target] : receivers)
                    if (retention_.program().has_code(target) || retention_.is_inlined(target)) return target;
        return nullptr;
    }

    template <class Desc> void through(Answer& answer, const char* how, const Desc* other) const {
        answer.presence = Presence::ThroughOthers;
        answer.chain = [=, this] {
            Retention::Chain chain = retention_.chain(other);
            chain.insert(chain.begin(), how + other->full_name());
            return chain;
        };
    }

    [[noreturn]] void suggest() {
        for (const TypeDesc* type : types_) query_.consider(type->full_name());
        for (const MethodDesc* method : methods_) query_.consider(method->full_name());
        std::string message =
            "no type or method in the assemblies that it uses is called \"" + compilation_.request.explained_name + '"';
        for (const std::string& name : query_.suggestions()) message += "\n  did you mean " + name + '?';
        entry_->module().fail(message);
    }

    Compilation& compilation_;
    const Reachable& discovered_;
    const Retention retention_;
    const Assembly* entry_;
    NameQuery query_;
    llvm::SetVector<const TypeDesc*> types_;
    std::vector<const MethodDesc*> methods_;
};

} // namespace

std::string explain_name(Compilation& compilation, const Reachable& discovered) {
    compilation.clock.begin("explain");
    return Explainer(compilation, discovered).run();
}

} // namespace aotc
