#include "opt/program/workers.h"

#include <llvm/Support/ThreadPool.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>

namespace aotc {

void reserve_signal_stack() {
    constexpr size_t kSize = 1 << 17;
    thread_local std::unique_ptr<char[]> memory;
    if (memory) return;
    memory = std::make_unique_for_overwrite<char[]>(kSize);
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    if (!(stack.ss_flags & SS_DISABLE)) return; // a sanitizer's
    stack = {.ss_sp = memory.get(), .ss_size = kSize};
    sigaltstack(&stack, nullptr);
}

Workers::Workers(unsigned threads)
    : pool_(std::make_unique<llvm::StdThreadPool>(llvm::hardware_concurrency(threads))) {}

Workers::~Workers() = default;

void Workers::for_each(size_t count, llvm::function_ref<void(size_t)> work) {
    std::atomic<size_t> next = 0;
    std::mutex failure_mutex;
    std::exception_ptr failure;
    size_t failed_index = count;

    const auto drain = [&] {
        reserve_signal_stack();
        for (size_t index = next++; index < count; index = next++) {
            try {
                work(index);
            } catch (...) {
                next = count;
                const std::lock_guard lock(failure_mutex);
                if (index > failed_index) return;
                failed_index = index;
                failure = std::current_exception();
            }
        }
    };
    const size_t threads = std::min<size_t>(count, pool_->getMaxConcurrency());
    for (size_t others = 1; others < threads; ++others) pool_->async(drain);
    drain();
    pool_->wait();
    if (failure) std::rethrow_exception(failure);
}

bool Workers::for_each_until(size_t most_failures, size_t count, llvm::function_ref<bool(size_t)> work) {
    struct Enough {};
    std::atomic<size_t> failures = 0;
    try {
        for_each(count, [&](size_t index) {
            if (!work(index) && ++failures > most_failures) throw Enough();
        });
        return true;
    } catch (const Enough&) {
        return false;
    }
}

} // namespace aotc
