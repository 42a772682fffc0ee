// Damaged metadata can make a type its own interface, field or forwarder. Each recursion that follows metadata holds a
// guard, which turns such a cycle into an InputError before the stack runs out.
#pragma once

#include "frontend/metadata/module.h"

namespace aotc {

// The limit on a type's base types, on its interfaces, and on structs within it. Each is checked of the type itself,
// because a guard sees only as deep as what has not been worked out before.
inline constexpr unsigned kMaxNesting = 1000;

class RecursionGuard {
public:
    // `name` is that of the thing being worked on.
    RecursionGuard(const metadata::Module& module, std::string_view name) {
        if (depth_ == kMaxDepth) module.fail(std::string(name) + " is defined in terms of itself, or nests too deeply");
        ++depth_;
    }
    RecursionGuard(const RecursionGuard&) = delete;
    ~RecursionGuard() { --depth_; }

private:
    static constexpr unsigned kMaxDepth = 3 * kMaxNesting;
    static inline thread_local unsigned depth_ = 0;
};

} // namespace aotc
