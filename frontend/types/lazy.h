// A value computed on first use, by whichever thread asks. No lock is held meanwhile, so computations may ask for each
// other freely: threads that race each compute the value, and one copy is kept. A computation must therefore give the
// same answer every time. If it throws, nothing is kept, and the next request throws again.
#pragma once

#include <atomic>
#include <memory>

namespace aotc {

template <class T> class Lazy {
public:
    Lazy() = default;
    ~Lazy() { delete value_.load(std::memory_order_relaxed); }

    template <class Compute> const T& get(Compute&& compute) const {
        if (const T* value = value_.load(std::memory_order_acquire)) [[likely]]
            return *value;
        return publish(std::unique_ptr<T>(new T(compute())));
    }

private:
    const T& publish(std::unique_ptr<T> fresh) const {
        T* winner = nullptr;
        return value_.compare_exchange_strong(winner, fresh.get(), std::memory_order_acq_rel) ? *fresh.release()
                                                                                              : *winner;
    }

    mutable std::atomic<T*> value_ = nullptr;
};

// The same for a pointer, possibly null, to an interned object.
template <class T> class LazyPointer {
public:
    template <class Compute> const T* get(Compute&& compute) const {
        const void* value = value_.load(std::memory_order_acquire);
        if (value == this) [[unlikely]] {
            value = static_cast<const T*>(compute());
            value_.store(value, std::memory_order_release);
        }
        return static_cast<const T*>(value);
    }

private:
    mutable std::atomic<const void*> value_ = this; // `this` stands for "not computed"
};

} // namespace aotc
