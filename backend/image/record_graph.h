// The container of the reflection metadata blob: records that refer to each other by offset, in variable-length
// numbers. Records are gathered in any order, cycles included, and get their offsets at the end. What the records mean
// is the business of metadata_writer.h; their fields are read by the structs of Internal.Metadata.NativeFormat.
#pragma once

#include "backend/object/chunk.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

namespace aotc {

// The pack's HandleType, in its order.
// clang-format off
enum class RecordKind : uint8_t {
    Null, ArraySignature, ByReferenceSignature,
    BooleanArray, Boolean, ByteArray, Byte, CharArray, Char, DoubleArray, Double, EnumArray, Enum, HandleArray,
    Int16Array, Int16, Int32Array, Int32, Int64Array, Int64, NullReference, SByteArray, SByte, SingleArray, Single,
    StringArray, String, UInt16Array, UInt16, UInt32Array, UInt32, UInt64Array, UInt64,
    CustomAttribute, Event, Field, FieldSignature, FunctionPointerSignature, GenericParameter, MemberReference, Method,
    MethodInstantiation, MethodSemantics, MethodSignature, MethodTypeVariableSignature, ModifiedType, NamedArgument,
    NamespaceDefinition, NamespaceReference, Parameter, PointerSignature, Property, PropertySignature, QualifiedField,
    QualifiedMethod, SzArraySignature, ScopeDefinition, ScopeReference, TypeDefinition, TypeForwarder,
    TypeInstantiationSignature, TypeReference, TypeSpecification, TypeVariableSignature,
};
// clang-format on
static_assert(uint8_t(RecordKind::String) == 0x1A && uint8_t(RecordKind::TypeDefinition) == 0x3A);

enum class Record : uint32_t { Nil };
using RecordList = llvm::ArrayRef<Record>;

// The fields of one record, in order. A link is to a record whose kind the schema fixes; a handle says the kind too.
class Fields {
public:
    Fields& number(uint64_t value);
    Fields& signed_number(int64_t value);
    Fields& raw(std::span<const uint8_t> bytes);
    Fields& counted(std::span<const uint8_t> bytes) { return number(bytes.size()).raw(bytes); }
    Fields& link(Record target) { return refer(target, false); }
    Fields& handle(Record target) { return refer(target, true); }
    Fields& links(RecordList targets);
    Fields& handles(RecordList targets);

private:
    friend class RecordGraph;

    struct Reference {
        uint32_t position; // in `plain_`
        Record target;
        bool is_handle;
    };

    Fields& refer(Record target, bool is_handle);

    Chunk plain_;
    std::vector<Reference> references_;
};

class RecordGraph {
public:
    // Equal records are one record. The runtime relies on that: it compares names and signatures by offset.
    Record intern(RecordKind kind, const Fields& fields);
    Record string(std::string_view text);
    // A record with an identity of its own, which others may refer to before it is filled.
    Record reserve(RecordKind kind);
    void fill(Record record, const Fields& fields) { entries_[size_t(record)].fields = fields; }

    Chunk encode(RecordList scopes);
    // These are known once the graph is encoded.
    [[nodiscard]] uint32_t offset(Record record) const { return entries_[size_t(record)].offset; }
    [[nodiscard]] uint32_t token(Record record) const;

private:
    struct Entry {
        RecordKind kind = RecordKind::Null;
        uint32_t offset = 0;
        Fields fields;
    };

    [[nodiscard]] uint64_t value_of(const Fields::Reference& reference) const;
    uint64_t assign_offsets();

    std::vector<Entry> entries_{1}; // the blob's header doubles as Record::Nil, at offset 0
    llvm::StringMap<Record> interned_;
};

} // namespace aotc
