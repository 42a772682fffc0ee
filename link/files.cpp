#include "link/files.h"

#include "link/error.h"

#include <fstream>

namespace aotc::link {

void write_file(const std::filesystem::path& path, std::string_view bytes) {
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
        throw Error("cannot write " + path.string() + ": " + std::generic_category().message(errno));
}

} // namespace aotc::link
