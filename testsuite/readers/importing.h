// What the two fuzzers of IL share: the methods to try, and the question whether aotc accepts one.
#pragma once

#include "frontend/runtime/runtime.h"
#include "opt/import/import.h"
#include "opt/options.h"
#include "opt/pipeline.h"

#include <llvm/Support/Memory.h>

namespace aotc::testing {

// Returns false after an InputError, which is a right answer to any input.
inline bool allow_refusal(llvm::function_ref<void()> read) {
    try {
        read();
        return true;
    } catch (const InputError&) {
        return false;
    }
}

inline void for_each_plain_method(const Assembly* assembly, llvm::function_ref<void(const MethodDesc*)> visit) {
    for (const TypeDesc* type : assembly->types())
        for (const MethodDesc* method : type->methods())
            allow_refusal([&] {
                if (method->has_il() && !method->is_generic() && !type->is_generic_definition()) visit(method);
            });
}

// Whatever the importer accepts must be sound IR.
inline void import_and_verify(Runtime& runtime, const MethodDesc* method) {
    static const CodeOptions kOptions{.verify = true};
    static const Pipeline kPipeline(kOptions);
    Function function = import_method(runtime, method);
    kPipeline.clean_up(function);
}

// Part of an open assembly, whose mapping is private: the file stays as it is.
inline std::span<uint8_t> made_writable(metadata::Bytes mapped) {
    using llvm::sys::Memory;
    const std::span bytes(const_cast<uint8_t*>(mapped.data()), mapped.size());
    require(!Memory::protectMappedMemory({bytes.data(), bytes.size()}, Memory::MF_READ | Memory::MF_WRITE),
            "the assembly cannot be changed in memory");
    return bytes;
}

} // namespace aotc::testing
