#include "link/linker.h"

#include "link/coff_link.h"
#include "link/elf_link.h"
#include "link/error.h"

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

struct Linker {
    std::string_view runtime_identifier;
    void (*check_system)(const Options&);
    void (*link)(const fs::path& object, const fs::path& output, const Options&);
};

constexpr Linker kLinkers[] = {
    {"linux-x64", check_linux, link_elf},
    {"linux-arm64", check_linux, link_elf},
    {"win-x64", check_windows, link_coff},
};

const Linker& linker_for(const Options& options) {
    for (const Linker& linker : kLinkers)
        if (linker.runtime_identifier == options.runtime_identifier) return linker;
    throw Error("cannot link for " + options.runtime_identifier);
}

} // namespace

void check_system(const Options& options) { linker_for(options).check_system(options); }

void link(const fs::path& object, const fs::path& output, const Options& options) {
    linker_for(options).link(object, output, options);
}

} // namespace aotc::link
