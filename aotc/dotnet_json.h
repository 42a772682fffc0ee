// A JSON file that `dotnet build` leaves beside a program. Like `dotnet`, this accepts a byte-order mark and comments.
#pragma once

#include <llvm/Support/JSON.h>

#include <string>

namespace aotc {

// Every member throws InputError for what is malformed, naming the file and `what` it is.
class DotnetJson {
public:
    DotnetJson(std::string path, std::string what);

    [[nodiscard]] const llvm::json::Object& root() const { return *root_.getAsObject(); }
    // Null if there is no such object, or no parent.
    [[nodiscard]] const llvm::json::Object* section(const llvm::json::Object* parent, llvm::StringRef name) const;

private:
    [[nodiscard]] llvm::json::Value parse() const;
    [[nodiscard]] std::string without_comments(std::string text) const;
    [[nodiscard]] size_t comment_end(std::string_view text, size_t start) const;
    [[noreturn]] void fail(const std::string& cause) const;

    std::string path_, what_;
    llvm::json::Value root_;
};

} // namespace aotc
