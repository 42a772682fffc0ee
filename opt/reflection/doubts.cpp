#include "opt/reflection/doubts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace aotc::reflection {
namespace {

constexpr size_t kMostShown = 12;

struct Wording {
    std::string_view problem, remedy, in_library;
};

// By Doubt.
constexpr Wording kWordings[] = {
    {"looks up members of a type that is known only at run time, and may miss some unless the type is the "
     "application's own",
     "keep others with --train, [DynamicallyAccessedMembers] or --descriptor"},
    {"looks for types that are known only at run time, and may miss any that is not the application's own",
     "keep others with --root-assembly or --descriptor"},
    {"makes a generic type or method with arguments that are known only at run time; using one over a value type "
     "that aotc did not foresee will throw",
     "use --train, which compiles those that a run asks for"},
    {"uses Reflection.Emit, and will throw: a compiled program has no JIT",
     "use expression trees or a source generator, or test RuntimeFeature.IsDynamicCodeSupported first",
     "has code that uses Reflection.Emit, which will throw if it runs"},
    {"loads an assembly, and will throw: a compiled program has no JIT",
     "compile it in with -r FILE --root-assembly NAME, and use Assembly.Load(NAME)",
     "has code that loads assemblies, which will throw if it runs"},
};

// The method that the user wrote, for a lambda, an iterator or an async method: "<Main>b__0" is in Main.
const MethodDesc* written_method(const MethodDesc* method) {
    const TypeDesc* owner = method->owner();
    llvm::StringRef name = method->name().starts_with('<') ? method->name() : owner->name();
    if (!name.starts_with("<")) return method;
    while (owner->name().starts_with('<') && owner->enclosing_type()) owner = owner->enclosing_type();
    const MethodDesc* written = owner->find_method(name.ltrim('<').split('>').first);
    return written ? written : method;
}

std::string short_name(const MethodDesc* method) {
    return std::string(method->owner()->name()).append("::").append(method->name());
}

} // namespace

void Doubts::add(Doubt doubt, const MethodDesc* method, const MethodDesc* callee) {
    const MethodDesc* written = written_method(method->definition());
    const bool is_own = provenances_.is_own(method->assembly());
    const std::pair<const void*, unsigned> key(is_own ? static_cast<const void*>(written) : method->assembly(),
                                               unsigned(doubt));
    if (places_.contains(key) || (is_own && (suppresses_warnings(method) || suppresses_warnings(written)))) return;
    places_.insert({key, {doubt, written, callee}});
}

std::vector<std::string> Doubts::warnings(bool is_trained) const {
    std::vector<std::string> texts;
    size_t unshown = 0;
    // What is certain to throw comes first, and then the user's own code.
    for (const int rank : {0, 1, 2})
        for (const auto& [doubt, method, callee] : llvm::make_second_range(places_)) {
            const bool is_own = provenances_.is_own(method->assembly());
            if (rank != (!is_own ? 2 : doubt >= Doubt::Emit ? 0 : 1)) continue;
            // What training missed of those fails loudly, with the same advice.
            if (is_trained && doubt == Doubt::Instantiation) continue;
            if (is_own && texts.size() >= kMostShown) {
                ++unshown;
                continue;
            }
            const Wording& wording = kWordings[size_t(doubt)];
            // A library that has code for such things mostly has a way round them too.
            const std::string_view problem =
                !is_own && !wording.in_library.empty() ? wording.in_library : wording.problem;
            const bool is_hidden = !callee || callee->owner()->name_space().starts_with("Internal.");
            texts.push_back(llvm::formatv(
                "{0}: {1}{2} {3}\n  {4}", llvm::sys::path::filename(method->assembly()->path()),
                is_own ? method->full_name() : short_name(method) + ", for one,",
                is_hidden || !is_own ? "" : ", in calling " + short_name(callee) + ",", problem, wording.remedy));
        }
    if (unshown > 0) texts.push_back(llvm::formatv("and {0} more warnings about reflection", unshown));
    return texts;
}

} // namespace aotc::reflection
