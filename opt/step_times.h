// The time that all threads together spend in each step of compiling a method.
#pragma once

#include <llvm/ADT/ScopeExit.h>

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace aotc {

class StepTimes {
public:
    using Seconds = std::map<std::string, double, std::less<>>;

    // Until then, measuring costs nothing.
    void start() { is_on_ = true; }

    // Counts the time until the result is destroyed. Safe to use from any thread.
    [[nodiscard]] auto measure(std::string_view step) {
        return llvm::make_scope_exit([this, step, start = is_on_ ? Clock::now() : Clock::time_point()] {
            if (!is_on_) return;
            const std::chrono::duration<double> elapsed = Clock::now() - start;
            const std::scoped_lock lock(mutex_);
            seconds_[std::string(step)] += elapsed.count();
        });
    }

    [[nodiscard]] const Seconds& seconds() const { return seconds_; }

private:
    using Clock = std::chrono::steady_clock;

    bool is_on_ = false;
    std::mutex mutex_;
    Seconds seconds_;
};

} // namespace aotc
