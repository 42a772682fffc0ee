// Turns a signature blob (ECMA-335 II.23.2) into types. Generic parameters stay as they are written.
#pragma once

#include "frontend/types/assembly.h"

namespace aotc {

class SignatureReader {
public:
    SignatureReader(const Assembly&, metadata::Bytes blob);

    static bool is_field(metadata::Bytes blob);

    // Each reads one whole blob.
    Signature method();
    const TypeDesc* field();
    const TypeDesc* type_spec() { return type(); }
    std::vector<LocalVariable> locals();
    llvm::SmallVector<const TypeDesc*, 4> method_arguments();

private:
    Signature signature(bool is_outermost);
    const TypeDesc* type();
    const TypeDesc* unmodified_type();
    const TypeDesc* instantiation();
    const TypeDesc* md_array();
    const TypeDesc* function_pointer();
    llvm::SmallVector<const TypeDesc*, 4> type_list();
    void read_modifiers();
    uint32_t small_number();
    bool take(metadata::ElementType);
    void expect_header(uint8_t);

    const Assembly& assembly_;
    TypeSystem& system_;
    metadata::BlobReader blob_;
    bool keep_modifiers_ = false; // only a method's matter
    llvm::SmallVector<CustomModifier, 0> modifiers_;
    uint16_t position_ = 0, depth_ = 0;
};

} // namespace aotc
