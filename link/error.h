#pragma once

#include <stdexcept>

namespace aotc::link {

// Something that the link needs is missing, or the linker refused. The message gives the cause and what to do.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace aotc::link
