// aotc's own JSON files. Each is one object that starts with the name and the version of its format.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <filesystem>
#include <string>

namespace aotc {

// These throw InputError. `write` adds the object's other attributes, and `read` says whether they are well formed.
void write_json_file(const std::filesystem::path& path, llvm::StringRef format, int version,
                     llvm::function_ref<void(llvm::json::OStream&)> write);
void read_json_file(const std::filesystem::path& path, llvm::StringRef format, int version,
                    llvm::function_ref<bool(llvm::json::ObjectMapper&)> read);

// Whether the parser, which recurses, could run out of stack on the text.
bool is_nested_too_deeply(llvm::StringRef json);

// Names from metadata need not be valid UTF-8.
inline std::string json_text(const std::string& text) {
    return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

} // namespace aotc
