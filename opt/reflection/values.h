// Follows a value back through parameters, fields and results to the constants that it may be. The order of statements
// and which call led to a method play no part. An annotated carrier ends the search for what it promises, because each
// value that enters it is a site of its own.
#pragma once

#include "opt/reflection/flows.h"

#include <llvm/ADT/DenseSet.h>

#include <unordered_map>

namespace aotc::reflection {

struct Values {
    Origins known;        // constants, and types of objects
    bool is_open = false; // there may be others

    void add(const Origin& origin);
    template <class T> [[nodiscard]] llvm::SmallVector<const T*, 4> of_kind(Origin::Kind kind) const {
        llvm::SmallVector<const T*, 4> found;
        for (const Origin& origin : known)
            if (origin.kind == kind) found.push_back(origin.as<T>());
        return found;
    }
    [[nodiscard]] auto types() const { return of_kind<TypeDesc>(Origin::Kind::Type); }
    [[nodiscard]] auto methods() const { return of_kind<MethodDesc>(Origin::Kind::Method); }
    [[nodiscard]] auto assemblies() const { return of_kind<Assembly>(Origin::Kind::Assembly); }
    [[nodiscard]] auto bounds() const { return of_kind<TypeDesc>(Origin::Kind::TypeOfObject); }
    [[nodiscard]] llvm::SmallVector<std::string, 2> texts() const;
};

class ValueGraph {
public:
    explicit ValueGraph(const Provenances& provenances) : provenances_(provenances) {}

    void add(const Transfer& transfer);
    // Says that the method has callers that no IR shows.
    void escape(const MethodDesc* method) { escaped_.insert(method); }
    // Drops the answers so far, which more transfers may have outdated.
    void forget() { results_.clear(); }

    // `wanted` is what the asker will look up, if that is all that it does.
    Values evaluate(const Origins& origins, Members wanted = 0);
    // What the call gives. Where MakeGeneric's arguments are open, the definition stands for its instantiations.
    Values result_of(const Site& site);
    // Of MakeGeneric, one for each of `count` parameters.
    std::vector<Values> type_arguments(const Site& site, unsigned count);

private:
    [[nodiscard]] bool is_complete(const Origin& carrier) const;
    Values compute(const Site& site);
    Values look_up(const Site& site);
    Values types_by_name(const Site& site);
    Values instantiations(const Site& site);

    const Provenances& provenances_;
    llvm::DenseMap<decltype(Origin().key()), Origins> inflows_;
    llvm::DenseSet<const MethodDesc*> escaped_;
    std::unordered_map<const Site*, Values> results_;
};

} // namespace aotc::reflection
