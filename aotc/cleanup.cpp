#include "aotc/cleanup.h"

#include "aotc/exit_status.h"
#include "frontend/errors.h"
#include "opt/program/workers.h"
#include "opt/step.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <random>

#include <dirent.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace aotc {
namespace {

constexpr std::array kInterrupts = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGXFSZ};
constexpr std::array kCrashes = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

std::array<std::atomic<const char*>, 16> temporary_paths;
std::atomic<pid_t> running_child;

// The standard library's version allocates, which a signal handler must not.
void remove_tree(int parent, const char* name) {
    if (unlinkat(parent, name, 0) == 0) return;
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (folder < 0) return;
    alignas(dirent64) char entries[2048];
    for (ssize_t size = 0; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (const char* next = entries; next < entries + size;) {
            const auto* entry = reinterpret_cast<const dirent64*>(next);
            const std::string_view child = entry->d_name;
            if (child != "." && child != "..") remove_tree(folder, entry->d_name);
            next += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void clean_up() {
    if (const pid_t child = running_child) {
        kill(child, SIGKILL);
        waitpid(child, nullptr, 0);
    }
    for (const char* path : temporary_paths)
        if (path) remove_tree(AT_FDCWD, path);
}

void on_interrupt(int signal) {
    clean_up();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

// The report allocates, so it would wait for ever if the crash was inside the allocator.
void on_crash(int signal) {
    constexpr unsigned kSecondsToReport = 20;
    clean_up();
    std::signal(SIGALRM, [](int) { _exit(int(ExitStatus::Bug)); });
    alarm(kSecondsToReport);
    llvm::errs() << "internal error: aotc crashed: " << strsignal(signal) << describe_step() << '\n' << kBugAdvice;
    llvm::sys::PrintStackTrace(llvm::errs(), /*Depth=*/40);
    _exit(int(ExitStatus::Bug));
}

void handle(int signal, void (*handler)(int)) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) return; // as under nohup
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK;
    sigaction(signal, &action, nullptr);
}

std::filesystem::path system_temporary_folder() {
    llvm::SmallString<128> folder;
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
    return folder.empty() ? "/tmp" : folder.c_str();
}

} // namespace

void clean_up_on_signals() {
    reserve_signal_stack();
    for (const int signal : kInterrupts) handle(signal, on_interrupt);
    for (const int signal : kCrashes) handle(signal, on_crash);
    std::atexit(clean_up); // LLVM meets some errors by exiting
}

TemporaryPath::TemporaryPath(const std::filesystem::path& folder) {
    std::random_device random;
    path_ = std::filesystem::absolute(folder) / llvm::formatv(".aotc-{0:x-8}{1:x-8}", random(), random()).str();
    auto* const slot = llvm::find(temporary_paths, nullptr);
    require(slot != temporary_paths.end(), "too many temporary paths");
    *slot = path_.c_str();
}

TemporaryPath::~TemporaryPath() {
    remove_tree(AT_FDCWD, path_.c_str());
    *llvm::find(temporary_paths, path_.c_str()) = nullptr;
}

ScratchFolder::ScratchFolder() : TemporaryPath(system_temporary_folder()) {
    if (const auto error = llvm::sys::fs::create_directory(path().string(), false, llvm::sys::fs::owner_all))
        throw InputError(
            llvm::formatv("{0}: cannot make a temporary folder here: {1}\n  set TMPDIR to a writable folder",
                          path().parent_path().string(), error.message()));
}

ChildGuard::ChildGuard(pid_t child) { running_child = child; }

ChildGuard::~ChildGuard() { running_child = 0; }

} // namespace aotc
