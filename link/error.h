#pragma once

#include <stdexcept>
#include <string>

namespace aotc::link {

// Something that the link needs is missing, or the linker refused. The message gives the cause and what to do.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline Error export_clash(const std::string& name) {
    return Error("cannot export \"" + name +
                 "\": the runtime uses a native function of that name\n  give the method another EntryPoint");
}

} // namespace aotc::link
