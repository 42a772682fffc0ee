// What assemblies say of their own use of reflection, with the attributes that .NET defines for trimming. Safe to use
// from any thread.
#pragma once

#include "frontend/types/type_system.h"
#include "opt/reflection/members.h"
#include "opt/reflection/options.h"

#include <llvm/ADT/DenseMap.h>

#include <shared_mutex>

namespace aotc::reflection {

inline constexpr std::string_view kCodeAnalysis = "System.Diagnostics.CodeAnalysis";

// What [DynamicallyAccessedMembers] asks of the type that a place holds; 0 without one. An accessor has its property's.
Members annotation_of(const Assembly* assembly, metadata::Token owner);
Members parameter_annotation(const MethodDesc* method, unsigned index); // `this` is 0
Members result_annotation(const MethodDesc* method);
// Of the type's bases and interfaces too: what is asked of the type of any object that is one.
Members inherited_annotation(const TypeDesc* type);

bool requires_unreferenced_code(const MethodDesc* method);
// Whether its author has said that a trimmer should not warn of it.
bool suppresses_warnings(const MethodDesc* method);

enum class Provenance : uint8_t {
    Own,          // the application
    Library,      // may reflect in any way
    Annotated,    // has declared itself trimmable: all that it needs is annotated, or it warns its callers
    ClassLibrary, // likewise, and is part of the pack
};

class Provenances {
public:
    explicit Provenances(const ReflectionOptions& options) : options_(options) {}

    Provenance of(const Assembly* assembly) const;
    bool is_own(const Assembly* assembly) const { return of(assembly) == Provenance::Own; }
    bool is_annotated(const Assembly* assembly) const { return of(assembly) >= Provenance::Annotated; }
    bool is_class_library(const Assembly* assembly) const { return of(assembly) == Provenance::ClassLibrary; }

private:
    Provenance judge(const Assembly* assembly) const;

    const ReflectionOptions& options_;
    mutable std::shared_mutex mutex_;
    mutable llvm::DenseMap<const Assembly*, Provenance> known_;
};

// Runs the action, and says whether it got through. Libraries mention types of optional assemblies, and what cannot be
// loaded cannot be reflected over either.
template <class Action> bool if_loadable(Action action) {
    try {
        action();
        return true;
    } catch (const ResolveError&) {
        return false;
    }
}

} // namespace aotc::reflection
