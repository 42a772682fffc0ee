#include "opt/step.h"

#include "frontend/errors.h"
#include "frontend/types/method_desc.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aotc {
namespace {

struct Step {
    const MethodDesc* method = nullptr;
    std::string_view name;
};

thread_local Step current_step;

// A glob for its instantiations and overloads, which needs no escapes in a shell.
std::string dump_pattern(const MethodDesc* method) {
    std::string pattern = llvm::formatv("*::{0}*", method->name());
    for (char& letter : pattern)
        if (!std::isalnum(uint8_t(letter)) && !llvm::StringRef(":._<>").contains(letter)) letter = '*';
    return pattern;
}

} // namespace

void run_step(const MethodDesc* method, std::string_view step, llvm::function_ref<void()> run) {
    const llvm::SaveAndRestore entered(current_step, {method, step});
    try {
        run();
    } catch (const std::logic_error& error) {
        throw CompilerBug(error.what() + describe_step());
    }
}

std::string describe_step() {
    const auto [method, name] = current_step;
    if (!method) return "";
    return llvm::formatv(
        "\n  in {0}, during {1}\n  the same command repeats it; add --verify --dump '{2}' to see the IR",
        method->full_name(), name, dump_pattern(method));
}

} // namespace aotc
