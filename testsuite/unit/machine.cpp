#include "testsuite/unit/machine.h"

#include <doctest/doctest.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Program.h>

#include <filesystem>
#include <fstream>

namespace aotc::testing {
namespace {

int execute(llvm::ArrayRef<llvm::StringRef> command, llvm::ArrayRef<std::optional<llvm::StringRef>> redirects = {}) {
    constexpr unsigned kMostSeconds = 300; // wrong code may loop for ever
    const auto program = llvm::sys::findProgramByName(command.front());
    REQUIRE_MESSAGE(program, command.front().str(), " is missing: run ./dev setup");
    return llvm::sys::ExecuteAndWait(*program, command, std::nullopt, redirects, kMostSeconds);
}

void write_trials(const std::string& path, std::span<const Trial> trials) {
    std::ofstream out(path, std::ios::binary);
    const auto put = [&](int64_t word) { out.write(reinterpret_cast<const char*>(&word), sizeof word); };
    for (const Trial& trial : trials) {
        std::string code(trial.code.bytes.begin(), trial.code.bytes.end());
        code.resize(llvm::alignTo(code.size(), sizeof(int64_t)));
        put(int64_t(code.size() / sizeof(int64_t)));
        out << code;
        put(trial.gives_float);
        put(std::ssize(trial.runs));
        for (const Run& run : trial.runs) std::ranges::for_each(run.arguments, put);
    }
}

size_t read_outcomes(const std::string& path, std::span<Trial> trials) {
    std::ifstream in(path, std::ios::binary);
    const auto get = [&] {
        int64_t word = 0;
        in.read(reinterpret_cast<char*>(&word), sizeof word);
        return word;
    };
    for (size_t index = 0; index < trials.size(); ++index) {
        for (Run& run : trials[index].runs) {
            run.result = get();
            run.logged.resize(get());
            std::ranges::generate(run.logged, get);
        }
        if (!in) return index;
    }
    return trials.size();
}

} // namespace

size_t run_trials(const Machine& machine, std::span<Trial> trials) {
    llvm::SmallString<128> folder;
    REQUIRE(!llvm::sys::fs::createUniqueDirectory("aotc", folder));
    const auto remove = llvm::make_scope_exit([&] { (void)llvm::sys::fs::remove_directories(folder); });
    const std::string runner = (folder + "/run").str(), input = (folder + "/in").str(),
                      output = (folder + "/out").str();

    const std::string places =
        llvm::formatv("-Wl,--section-start=.log={0:x},--section-start=.object={1:x}", kLogCall, kObject);
    const std::string source = std::filesystem::path(__FILE__).replace_filename("run_code.c");
    REQUIRE(execute({"clang-19", "-target", machine.triple, "-O1", "-static", "-fuse-ld=lld-19", places, source, "-o",
                     runner}) == 0);
    write_trials(input, trials);
    const llvm::StringRef command[] = {machine.emulator ? machine.emulator : "env", runner};
    execute(command, {{input}, {output}, std::nullopt});
    return read_outcomes(output, trials);
}

} // namespace aotc::testing
