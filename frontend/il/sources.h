// Where each method's IL came from, as far as the assemblies' PDBs tell. A PDB is opened when something first asks for
// it. One that cannot be used costs only its own lines, and leaves a warning. Thread-safe.
#pragma once

#include "frontend/metadata/pdb.h"

#include <llvm/ADT/DenseMap.h>

#include <map>
#include <mutex>
#include <set>

namespace aotc {

class Assembly;
class MethodDesc;
class Runtime;

namespace il {

struct Statement {
    uint32_t il_offset;
    bool is_hidden; // code that the compiler added. It is given the place of the statement before it
    std::string_view file;
    uint32_t line;
    uint32_t column;
};

struct MethodSource {
    std::vector<Statement> statements; // by offset; never empty
    std::vector<metadata::NamedLocal> locals;
    std::vector<metadata::IlRange> hoisted_scopes;
    std::vector<std::string_view> parameter_names; // without `this`; empty where there is none
    bool is_class_library = false;

    // The statement that the IL at the offset is part of.
    [[nodiscard]] const Statement& at(uint32_t il_offset) const;
};

class Sources {
public:
    explicit Sources(Runtime& runtime) : runtime_(runtime) {}

    // Null if the compiler supplies the method's body, or no PDB has its lines.
    const MethodSource* of(const MethodDesc* method);
    // One for each assembly whose PDB could not be used, in a stable order.
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    const MethodDesc* written_definition(const MethodDesc* method) const;
    std::unique_ptr<MethodSource> load(const MethodDesc* definition);
    const metadata::Pdb* pdb_of(const Assembly* assembly);
    void complain(const Assembly* assembly, const std::string& problem);

    Runtime& runtime_;
    std::mutex mutex_;
    llvm::DenseMap<const MethodDesc*, const MethodSource*> by_method_;
    llvm::DenseMap<const MethodDesc*, std::unique_ptr<MethodSource>> by_definition_;
    llvm::DenseMap<const Assembly*, std::unique_ptr<metadata::Pdb>> pdbs_;
    std::set<std::string> files_;
    std::map<std::string_view, std::set<std::string>> problems_; // by the assembly's name
};

} // namespace il
} // namespace aotc
