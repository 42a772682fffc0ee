// Translates definitions from the program's assemblies into the records that reflection reads. It holds what it is
// asked for and what those records mention: a type comes with its base, interfaces, generic parameters and enclosing
// type, but lists only the members and nested types that were asked for. An enum always has its fields, and a delegate
// its Invoke. A property or an event comes with its accessors, and everything with those of its attributes that the
// analysis of reflection kept.
#pragma once

#include "backend/image/record_graph.h"
#include "frontend/metadata/tables.h"
#include "frontend/types/signature.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>

#include <deque>
#include <map>

namespace aotc {

struct Association;
struct Attribute;
struct AttributeValue;
struct Reflected;

class MetadataWriter {
public:
    explicit MetadataWriter(const Reflected* reflected = nullptr) : reflected_(reflected) {}

    void scope(const Assembly* assembly) { scope_for(assembly); }
    void forwarder(const Assembly* facade, const TypeDesc* top_level_type);
    // Each gives the record of the argument's definition.
    Record type_definition(const TypeDesc* type) { return entry_for(type).record; }
    Record method(const MethodDesc* method);
    Record field(const FieldDesc* field);

    // For records that no definition lists, and for offsets and tokens after encode().
    RecordGraph& records() { return records_; }
    Record scope_reference(const Assembly* assembly);

    [[nodiscard]] llvm::SmallVector<const Assembly*> assemblies() const {
        return llvm::to_vector(llvm::make_first_range(scopes_));
    }

    Chunk encode();

private:
    using Members = std::map<uint32_t, Record>; // by metadata row, the order in which reflection lists them

    struct Namespace {
        Record record;
        Record parent; // the scope, for a root
        Record name;
        std::vector<Record> types, forwarders;
        std::map<std::string_view, Namespace*> children;
    };
    struct Scope {
        Record record;
        Namespace* root;
        Record global_type = Record::Nil;
        std::vector<Record> attributes, module_attributes;
    };
    struct Definition {
        const TypeDesc* type;
        Record record;
        Record enclosing = Record::Nil;
        Record base = Record::Nil;
        Namespace* name_space = nullptr;
        std::vector<Record> interfaces, generic_parameters, attributes, properties, events;
        Members nested, methods, fields;
    };
    struct ReservedAttribute {
        const Assembly* assembly;
        uint32_t row;
        Record record;
    };

    Scope& scope_for(const Assembly* assembly);
    Namespace& add_namespace(Record parent, Record name);
    Namespace& namespace_for(const Assembly* assembly, std::string_view name);
    Definition& entry_for(const TypeDesc* type);

    void describe(Definition& entry);
    std::vector<Record> generic_parameters(const Assembly* assembly, metadata::Token owner);
    std::vector<Record> parameters(const MethodDesc* method);
    void describe_associations(Definition& entry);
    Record property(const Association& property, RecordList accessors);
    Record method_reference(const MethodDesc* method);

    // metadata_values.cpp
    Record constant(const Assembly* assembly, metadata::Token owner);
    std::vector<Record> attributes(const Assembly* assembly, metadata::Token owner);
    Fields attribute_fields(const Assembly* assembly, const Attribute& attribute);
    Record attribute_value(const Assembly* assembly, const AttributeValue& value);

    Record type_use(const TypeDesc* type);
    Record type_signature(const TypeDesc* type);
    std::vector<Record> type_uses(TypeList types);
    Record method_signature(const Signature& signature);

    void fill(const Definition& entry);
    void fill(const Namespace& name_space);
    void fill(const Assembly* assembly, const Scope& scope);

    const Reflected* reflected_;
    RecordGraph records_;
    llvm::MapVector<const Assembly*, Scope> scopes_;
    std::deque<Namespace> namespaces_;
    std::deque<Definition> definitions_;
    llvm::DenseMap<const TypeDesc*, Definition*> definition_of_;
    // By constructor and arguments, as they lie in the assembly.
    llvm::DenseMap<std::tuple<const Assembly*, uint32_t, const uint8_t*>, Record> attribute_records_;
    std::vector<ReservedAttribute> unwritten_attributes_;
};

} // namespace aotc
