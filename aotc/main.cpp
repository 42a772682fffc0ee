// Reads the command line, runs the chosen command and turns its outcome into an exit status.
#include "aotc/build_command.h"
#include "aotc/cleanup.h"
#include "aotc/diff_command.h"
#include "aotc/exit_status.h"
#include "aotc/help_commands.h"
#include "aotc/profile_command.h"
#include "aotc/replay_command.h"
#include "aotc/response_file.h"
#include "aotc/version.h"
#include "frontend/errors.h"
#include "link/error.h"
#include "link/pack.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <cstdlib>

namespace aotc {
namespace {

std::string usage_of(const CLI::App& app) {
    if (app.got_subcommand("profile"))
        return "\n  usage: aotc profile show FILE..., or aotc profile merge FILE... -o OUT"
               "\n  add --help to either for its options";
    if (app.got_subcommand("completion"))
        return "\n  usage: aotc completion bash|zsh\n  `aotc completion --help` has an example";
    const auto usage = [](const std::string& command, const std::string& arguments) {
        return "\n  usage: aotc " + command + " " + arguments + " [options]\n  `aotc " + command +
               " --help` lists the options";
    };
    if (app.got_subcommand("why")) return usage("why", "INPUT NAME");
    if (app.got_subcommand("record")) return usage("record", "INPUT -o COLLECTION");
    if (app.got_subcommand("replay")) return usage("replay", "COLLECTION");
    if (app.got_subcommand("diff")) return usage("diff", "BEFORE AFTER");
    return usage("build", "INPUT -o OUT");
}

ExitStatus fail(ExitStatus status, std::string_view message) {
    llvm::errs() << (status == ExitStatus::Bug ? "internal error: " : "error: ") << message << '\n';
    if (status == ExitStatus::Bug) llvm::errs() << kBugAdvice;
    return status;
}

ExitStatus dispatch(int argc, char** argv) {
    const CommandLine line = expand_response_files({argv + 1, argv + argc});
    CLI::App app("Compiles a .NET program and its profile into a native executable or library.", "aotc");
    app.set_version_flag("--version",
                         "aotc " + std::string(kVersion) + " (runtime pack " + std::string(link::kPackVersion) + ")");
    add_build_command(app, line.response_files);
    add_why_command(app);
    add_profile_command(app);
    add_record_command(app);
    add_replay_command(app);
    add_diff_command(app);
    add_help_commands(app);
    try {
        app.parse(std::vector(line.words.rbegin(), line.words.rend()));
        if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
        return ExitStatus::Done;
    } catch (const CLI::Success& help_or_version) {
        app.exit(help_or_version);
        return ExitStatus::Done;
    } catch (const CLI::ParseError& error) {
        return fail(ExitStatus::WrongUsage, error.what() + usage_of(app));
    }
}

ExitStatus run(int argc, char** argv) {
    try {
        return dispatch(argc, argv);
    } catch (const InputError& error) {
        return fail(ExitStatus::Failed, error.what());
    } catch (const link::Error& error) {
        return fail(ExitStatus::Failed, error.what());
    } catch (const std::system_error& error) {
        return fail(ExitStatus::Failed, error.what());
    } catch (const std::bad_alloc&) {
        return fail(ExitStatus::Failed, "out of memory\n  a lower -j needs less");
    } catch (const std::exception& error) {
        return fail(ExitStatus::Bug, error.what());
    }
}

} // namespace
} // namespace aotc

int main(int argc, char** argv) {
    aotc::clean_up_on_signals();
    const aotc::ExitStatus status = aotc::run(argc, argv);
    // Nothing is left that needs the static destructors, and LLVM has thousands.
    llvm::outs().flush();
    std::fflush(nullptr);
    std::_Exit(int(status));
}
