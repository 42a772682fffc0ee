// Leaves nothing behind, however a build ends. Temporary files and a running child are listed where a signal handler
// can reach them without locks or allocation, so an interrupt or a crash tidies up as unwinding would have. The objects
// here are for the main thread only.
#pragma once

#include <filesystem>

#include <sys/types.h>

namespace aotc {

// After the tidying, an interrupt ends the process by its own signal, and a crash ends it with the status for a bug.
void clean_up_on_signals();

// A name, in `folder`, that nothing else uses. The file or tree that is made under it goes when the object does.
class TemporaryPath {
public:
    explicit TemporaryPath(const std::filesystem::path& folder);
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;
    ~TemporaryPath();

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

// A private folder in the system's place for temporary files.
class ScratchFolder : public TemporaryPath {
public:
    ScratchFolder();
};

// While this lives, a signal that ends aotc ends the child too.
class ChildGuard {
public:
    explicit ChildGuard(pid_t child);
    ChildGuard(const ChildGuard&) = delete;
    ChildGuard& operator=(const ChildGuard&) = delete;
    ~ChildGuard();
};

} // namespace aotc
