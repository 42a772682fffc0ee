// Spells the tokens of a .mibc file as the type system would spell what they refer to. Throws InputError.
#pragma once

#include "frontend/metadata/module.h"
#include "frontend/profile/profile.h"

#include <llvm/ADT/DenseMap.h>

namespace aotc::profile {

class MibcNames {
public:
    explicit MibcNames(const metadata::Module& module) : module_(module) {}

    std::string type(metadata::Token token);
    // As the target of a call, without its parameters.
    std::string target(metadata::Token token);
    // Only the definition and the instantiation are set.
    MethodCounts identify(metadata::Token token);

private:
    struct Method {
        metadata::MemberRefRow member;
        std::string arguments;
    };
    struct Signature {
        uint32_t generic_parameter_count = 0;
        bool is_unmanaged = false;
        std::string result, parameters;
    };

    Method method(metadata::Token token);
    std::string definition(metadata::Token token, bool keep_arity);
    std::string read_type(metadata::BlobReader& blob);
    std::string read_types(metadata::BlobReader& blob, uint32_t count);
    std::string read_array(metadata::BlobReader& blob);
    Signature read_signature(metadata::BlobReader& blob);

    const metadata::Module& module_;
    llvm::DenseMap<uint64_t, std::string> types_; // by token
};

} // namespace aotc::profile
