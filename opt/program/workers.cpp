#include "opt/program/workers.h"

#include <llvm/Support/ThreadPool.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace aotc {

Workers::Workers(unsigned threads)
    : pool_(std::make_unique<llvm::StdThreadPool>(llvm::hardware_concurrency(threads))) {}

Workers::~Workers() = default;

void Workers::for_each(size_t count, llvm::function_ref<void(size_t)> work) {
    std::atomic<size_t> next = 0;
    std::mutex failure_mutex;
    std::exception_ptr failure;
    size_t failed_index = count;

    const auto drain = [&] {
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

} // namespace aotc
