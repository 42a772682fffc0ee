#include "aotc/child_process.h"

#include "aotc/cleanup.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <unistd.h>

namespace aotc {

constexpr size_t kShownOutputBytes = 4000;

std::optional<std::string> execute(const std::vector<std::string>& command, const std::vector<std::string>& settings,
                                   const std::string& log, bool may_read_input) {
    const auto program = llvm::sys::findProgramByName(command.front());
    if (!program) return "could not start: " + program.getError().message();
    const std::vector<llvm::StringRef> arguments(command.begin(), command.end());

    std::vector<llvm::StringRef> environment(settings.begin(), settings.end());
    const auto name_of = [](llvm::StringRef setting) { return setting.split('=').first; };
    for (char** setting = environ; *setting; ++setting)
        if (!llvm::is_contained(llvm::map_range(settings, name_of), name_of(*setting)))
            environment.emplace_back(*setting);

    // Piped input is passed on. At a terminal the program would wait behind a prompt that nobody sees.
    std::optional<llvm::StringRef> input;
    if (!may_read_input || llvm::sys::Process::StandardInIsUserInput()) input = "/dev/null";

    std::string error;
    const auto child = llvm::sys::ExecuteNoWait(*program, arguments, environment, {input, {log}, {log}}, 0, &error);
    if (child.Pid == llvm::sys::ProcessInfo::InvalidPid) return "could not start: " + error;
    const ChildGuard guard(child.Pid);
    const int status = llvm::sys::Wait(child, std::nullopt, &error).ReturnCode;
    if (status == 0) return std::nullopt;
    return status > 0 ? "exited with status " + std::to_string(status) : "failed: " + error;
}

std::string quote_output(const std::string& log) {
    const auto file = llvm::MemoryBuffer::getFile(log);
    llvm::StringRef rest = file ? (*file)->getBuffer().rtrim() : "";
    std::string quoted;
    if (rest.size() > kShownOutputBytes) {
        quoted = "  | ...\n";
        rest = rest.take_back(kShownOutputBytes);
    }
    if (!rest.empty())
        for (const llvm::StringRef line : llvm::split(rest, '\n')) quoted += "  | " + line.str() + "\n";
    return quoted;
}

} // namespace aotc
