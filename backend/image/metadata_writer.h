// Translates definitions from the program's assemblies into the records that reflection reads. It holds what it is
// asked for and what those records mention: a type comes with its base, interfaces, generic parameters and enclosing
// type, but lists only the members and nested types that were asked for. An enum always has its fields, and a delegate
// its Invoke.
#pragma once

#include "backend/image/record_graph.h"
#include "frontend/metadata/tables.h"
#include "frontend/types/signature.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>

#include <deque>
#include <map>

namespace aotc {

class MetadataWriter {
public:
    // Each gives the record of the argument's definition.
    Record type_definition(const TypeDesc* type) { return entry_for(type).record; }
    Record method(const MethodDesc* method);
    Record field(const FieldDesc* field);

    // For records that no definition lists, and for offsets and tokens after encode().
    RecordGraph& records() { return records_; }

    Chunk encode();

private:
    using Members = std::map<uint32_t, Record>; // by metadata row, the order in which reflection lists them

    struct Namespace {
        Record record;
        Record parent; // the scope, for a root
        Record name;
        std::vector<Record> types;
        std::map<std::string_view, Namespace*> children;
    };
    struct Scope {
        Record record;
        Namespace* root;
        Record global_type = Record::Nil;
    };
    struct Definition {
        const TypeDesc* type;
        Record record;
        Record enclosing = Record::Nil;
        Record base = Record::Nil;
        Namespace* name_space = nullptr;
        std::vector<Record> interfaces, generic_parameters, attributes;
        Members nested, methods, fields;
    };

    Scope& scope_for(const Assembly* assembly);
    Namespace& add_namespace(Record parent, Record name);
    Namespace& namespace_for(const TypeDesc* top_level_type);
    Definition& entry_for(const TypeDesc* type);

    void describe(Definition& entry);
    std::vector<Record> generic_parameters(const Assembly* assembly, metadata::Token owner);
    std::vector<Record> parameters(const MethodDesc* method);
    Record marker_attribute(const TypeDesc* attribute);
    Record constant(const Assembly* assembly, metadata::Token owner);

    Record type_use(const TypeDesc* type);
    Record type_signature(const TypeDesc* type);
    std::vector<Record> type_uses(TypeList types);
    Record method_signature(const Signature& signature);

    void fill(const Definition& entry);
    void fill(const Namespace& name_space);
    void fill(const Assembly* assembly, const Scope& scope);

    RecordGraph records_;
    llvm::MapVector<const Assembly*, Scope> scopes_;
    std::deque<Namespace> namespaces_;
    std::deque<Definition> definitions_;
    llvm::DenseMap<const TypeDesc*, Definition*> definition_of_;
};

} // namespace aotc
