// The objects that make up a library: its own, and the members of the runtime's archives that a linker would add.
//
// As a static library they become private to it. Every name but the exports gets a suffix and hidden visibility, and so
// do the sections by which the runtime finds managed code. The program can then have its own zlib or operator new, or
// another such library, and a shared object made from the archive shows only the exports.
#pragma once

#include "link/linker.h"

#include <memory>
#include <span>

namespace aotc::link {

// All members throw Error.
class ElfMembers {
public:
    // The first definition of a name counts, and the user's archives come before the runtime's.
    ElfMembers(std::span<const std::filesystem::path> objects, std::span<const std::filesystem::path> user_archives,
               std::span<const std::filesystem::path> runtime_archives);
    ~ElfMembers();

    // An export must not take the place of something that the runtime defines or calls, such as `free`.
    void check_exports(std::span<const std::string> exports) const;
    void write_static_library(const std::filesystem::path& output, const Options& options) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace aotc::link
