// The names that a stack trace shows for the image's methods. All instantiations of a method have its definition's.
// Owners are type references and parameter types are plain strings, so naming a method shows reflection no new type.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

class StackTraceMap {
public:
    // Adds the names to the image's metadata, which must be encoded before this is.
    explicit StackTraceMap(ImageBuilder& image);

    [[nodiscard]] Chunk encode() const;

private:
    struct Entry {
        Record owner, name, signature, generic_parameters;
        bool is_hidden;
        Label code;
    };

    Entry describe(const MethodDesc* definition);
    Record type_reference(const TypeDesc* definition);
    Record namespace_reference(const TypeDesc* top_level_type);

    MetadataWriter& metadata_;
    RecordGraph& records_;
    llvm::DenseMap<const TypeDesc*, Record> references_;
    std::vector<Entry> entries_;
};

} // namespace aotc
