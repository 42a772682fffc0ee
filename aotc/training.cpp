#include "aotc/training.h"

#include "aotc/child_process.h"
#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Program.h>

#include <optional>

#include <unistd.h>
#include <wordexp.h>

namespace aotc {
namespace {

constexpr std::string_view kHost = "linux-x64";

} // namespace

WorkingFolder::WorkingFolder(const std::string& folder) {
    if (folder.empty()) return;
    earlier_ = std::filesystem::current_path();
    if (chdir(folder.c_str()) != 0)
        throw InputError(folder + ": cannot train in this folder: " + std::generic_category().message(errno) +
                         "\n  give --train-in a folder that exists");
}

WorkingFolder::~WorkingFolder() {
    if (std::error_code ignored; !earlier_.empty()) std::filesystem::current_path(earlier_, ignored);
}

std::vector<std::string> split_words(const std::string& text) {
    wordexp_t words = {};
    switch (wordexp(text.c_str(), &words, WRDE_NOCMD)) {
    case 0: break;
    case WRDE_BADCHAR:
    case WRDE_CMDSUB: throw std::invalid_argument("no shell runs these arguments, so quote any of |&;<>(){}`");
    default: throw std::invalid_argument("a quote or a bracket is not closed");
    }
    std::vector<std::string> split(words.we_wordv, words.we_wordv + words.we_wordc);
    wordfree(&words);
    return split;
}

std::string default_profile_path(const std::string& output, const std::string& runtime_identifier) {
    const std::filesystem::path path = output + ".aprof";
    return runtime_identifier == kHost ? std::filesystem::absolute(path).lexically_normal() : path.filename();
}

void check_runner(const std::vector<std::string>& runner, const std::string& runtime_identifier) {
    if (runner.empty() && runtime_identifier != kHost)
        throw InputError(
            "--train cannot start a program for " + runtime_identifier +
            " by itself\n  name an emulator with --runner, such as \"qemu-aarch64 -L /usr/aarch64-linux-gnu\" or "
            "\"wine\"; or train for " +
            std::string(kHost) + " with --instrument, and use --profile");
    if (!runner.empty() && !llvm::sys::findProgramByName(runner.front()))
        throw InputError(runner.front() + ": the runner is not on PATH\n  install it (Debian: qemu-user, or wine)");
}

void train(const std::vector<std::string>& runner, const std::filesystem::path& program, const TrainingRun& run,
           const std::filesystem::path& profile) {
    const std::string log = std::filesystem::path(profile).replace_extension(".log");
    std::vector<std::string> command = runner;
    command.push_back(std::filesystem::absolute(program));
    llvm::append_range(command, run.arguments);
    std::optional<std::string> failure = execute(command, {"AOTC_PROFILE=" + profile.string()}, log);
    if (!failure && !std::filesystem::exists(profile)) failure = "ended without writing a profile";
    if (!failure) return;
    throw InputError(llvm::formatv("the training run with the arguments \"{0}\" {1}\n{2}"
                                   "  give --train arguments with which the program ends normally, with status 0",
                                   run.text, *failure, quote_output(log)));
}

} // namespace aotc
