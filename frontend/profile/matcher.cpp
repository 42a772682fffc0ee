#include "frontend/profile/matcher.h"

#include "frontend/il/body.h"
#include "frontend/il/supplied.h"
#include "frontend/profile/fit.h"
#include "frontend/profile/jit_identity.h"
#include "frontend/profile/names.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <mutex>

namespace aotc::profile {
namespace {

constexpr double kLeastOwnShare = 0.25;

using Records = llvm::SmallVector<const MethodCounts*, 2>;

// The method that is sought. Most never ran, and their IL is not read.
class Subject {
public:
    Subject(Runtime& runtime, const MethodDesc* method)
        : method(method), definition(without_ordinals(definition_name(method))), runtime_(runtime) {}

    const MethodDesc* const method;
    const std::string definition;

    const il::Body& body() { return body_ ? *body_ : body_.emplace(il::body_to_compile(runtime_, method)); }
    const Outline& outline() { return outline_ ? *outline_ : outline_.emplace(body()); }

    bool has_same_il(const MethodCounts& counts) {
        return counts.il_hash == (counts.form == CountForm::Edges ? outline().hash : jit_il_hash(body()));
    }

    FittedCounts fit(const MethodCounts& counts) {
        return counts.form == CountForm::Edges ? fit_edges(counts, outline()) : fit_jit_counts(counts, outline());
    }

private:
    Runtime& runtime_;
    std::optional<il::Body> body_;
    std::optional<Outline> outline_;
};

// Keeps those that pass the test, unless none does. Returns whether any does.
bool prefer(Records& records, llvm::function_ref<bool(const MethodCounts*)> test) {
    if (llvm::none_of(records, test)) return false;
    llvm::erase_if(records, std::not_fn(test));
    return true;
}

bool has_run(const MethodCounts* counts) {
    return llvm::any_of(counts->edges, [](const EdgeCount& edge) { return edge.count > 0; });
}

} // namespace

class Matcher::Index {
public:
    explicit Index(Profile profile) : profile_(std::move(profile)), matched_shares_(profile_.methods.size()) {
        for (const MethodCounts& method : profile_.methods) {
            Records& records =
                method.jit_hash ? by_jit_hash_[method.jit_hash] : by_definition_[without_ordinals(method.definition)];
            records.push_back(&method);
            instantiations_.push_back(without_ordinals(method.instantiation));
        }
    }

    // Returns whether this profile knows the method.
    bool add_to(Match& match, Subject& subject) {
        const bool by_name = add_by_name(match, subject);
        return add_by_jit_hash(match, subject) || by_name;
    }

    [[nodiscard]] Coverage coverage() const {
        double all = 0, matched = 0, own = 0, own_matched = 0;
        for (const auto [method, share] : llvm::zip_equal(profile_.methods, matched_shares_)) {
            const double work = method.work();
            all += work;
            matched += work * share;
            own += method.is_own ? work : 0;
            own_matched += method.is_own ? work * share : 0;
        }
        return {profile_.path, all > 0 ? matched / all : 0, own_matched < own * kLeastOwnShare};
    }

private:
    bool add_by_jit_hash(Match& match, Subject& subject) {
        if (by_jit_hash_.empty()) return false;
        Records records = by_jit_hash_.lookup(jit_method_hash(subject.method));
        if (!prefer(records, [&](const MethodCounts* counts) { return subject.has_same_il(*counts); })) return false;
        prefer(records, [parameters = jit_parameter_list(subject.method)](const MethodCounts* counts) {
            return counts->definition.ends_with(parameters);
        });
        double calls = 0;
        for (const MethodCounts* counts : records) calls += add_record(match, subject.fit(*counts), counts);
        match.calls += calls;
        return calls > 0;
    }

    bool add_by_name(Match& match, Subject& subject) {
        Records records = by_definition_.lookup(subject.definition);
        if (records.empty()) return false;
        const auto is_instantiation = [&](const std::string& name) {
            return prefer(records, [this, plain = without_ordinals(name)](const MethodCounts* counts) {
                return instantiations_[index_of(counts)] == plain;
            });
        };
        const bool is_exact = is_instantiation(instantiation_name(subject.method)) ||
                              is_instantiation(shared_instantiation_name(subject.method));
        if (llvm::none_of(records, has_run)) return is_exact;

        prefer(records, [&](const MethodCounts* counts) { return subject.has_same_il(*counts); });
        if (!prefer(records, has_run)) return is_exact;
        double calls = 0;
        for (const MethodCounts* counts : records) calls += add_record(match, subject.fit(*counts), counts);
        match.calls += is_exact ? calls : calls / double(records.size());
        return calls > 0;
    }

    size_t index_of(const MethodCounts* counts) const { return counts - profile_.methods.data(); }

    // Returns the calls.
    double add_record(Match& match, FittedCounts fitted, const MethodCounts* counts) {
        double calls = 0;
        for (const EdgeCount& edge : fitted.edges) {
            match.edges[{edge.from, edge.to}] += edge.count;
            if (edge.from == kOutside && edge.to == 0) calls += edge.count;
        }
        for (SiteCounts& site : fitted.sites) add_site(match.sites, std::move(site));

        const std::scoped_lock lock(mutex_);
        double& share = matched_shares_[index_of(counts)];
        share = std::max(share, fitted.share);
        return calls;
    }

    const Profile profile_;
    llvm::StringMap<Records> by_definition_;
    llvm::DenseMap<uint64_t, Records> by_jit_hash_;
    std::vector<std::string> instantiations_; // of each record, without ordinals
    std::mutex mutex_;
    std::vector<double> matched_shares_;
};

Matcher::Matcher(Runtime& runtime, std::vector<Profile> profiles) : runtime_(runtime) {
    for (Profile& profile : profiles) {
        total_work_ += profile.work();
        indexes_.push_back(std::make_unique<Index>(std::move(profile)));
    }
}

Matcher::~Matcher() = default;

std::optional<Match> Matcher::match(const MethodDesc* method) {
    if (total_work_ == 0) return std::nullopt;
    Subject subject(runtime_, method);
    Match match;
    bool is_known = false;
    for (const std::unique_ptr<Index>& index : indexes_) is_known |= index->add_to(match, subject);
    if (!is_known) return std::nullopt;
    match.calls /= total_work_;
    return match;
}

std::vector<Coverage> Matcher::coverage() const {
    std::vector<Coverage> all;
    for (const std::unique_ptr<Index>& index : indexes_) all.push_back(index->coverage());
    return all;
}

} // namespace aotc::profile
