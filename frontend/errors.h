// The three ways in which a build goes wrong. Each is thrown where it is found and caught once, around a whole method
// or a whole stage, so that no error plumbing runs through the compiler.
#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace aotc {

// The user's input is bad, or uses something that aotc lacks. The message names the file and the cause. Exit status 1.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Well-formed IL names something that cannot be had. Real libraries have optional references, so outside the entry
// assembly this is a warning, and the method gets a body that throws.
struct ResolveError : InputError {
    enum class Cause { MissingAssembly, MissingType, MissingMethod, MissingField, TooDeep, Unmarshallable };

    ResolveError(Cause cause, const std::string& message) : InputError(message), cause(cause) {}

    Cause cause;
};

// An invariant of aotc is broken. Exit status 3.
struct CompilerBug : std::logic_error {
    using std::logic_error::logic_error;
};

[[noreturn]] void bug(std::string_view what, std::source_location where = std::source_location::current());

// Unlike `assert`, this stays in optimized builds: stopping is better than wrong code.
inline void require(bool holds, const char* what, std::source_location where = std::source_location::current()) {
    if (!holds) [[unlikely]]
        bug(what, where);
}

} // namespace aotc
