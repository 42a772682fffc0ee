// The threads of a build. Work is handed out by index and results are stored by index, so that nothing depends on which
// thread did what.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <memory>

namespace llvm {
class StdThreadPool;
}

namespace aotc {

// Gives this thread a stack for signal handlers, as its own may be what overflowed. The workers have theirs.
void reserve_signal_stack();

class Workers {
public:
    explicit Workers(unsigned threads); // 0: all cores
    ~Workers();

    // Runs `work` for each index below `count`, starting them in order, and waits. If any throw, the rest are skipped
    // and the exception of the lowest index is thrown here.
    void for_each(size_t count, llvm::function_ref<void(size_t)> work);

    // The same for work that returns whether it went well. Once more than `most_failures` have not, the rest are
    // skipped and the result is false. Which of the later ones ran then depends on the threads, but the first failures
    // do not.
    bool for_each_until(size_t most_failures, size_t count, llvm::function_ref<bool(size_t)> work);

private:
    std::unique_ptr<llvm::StdThreadPool> pool_;
};

} // namespace aotc
