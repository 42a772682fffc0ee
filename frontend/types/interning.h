// The two ways in which the type system keeps one copy of a thing while many threads ask for it.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace aotc {

// Numbered objects, such as the methods of a type. Lock-free: of threads that race to make one, the first wins.
template <class T> class InternArray {
public:
    explicit InternArray(size_t size) : slots_(size) {}
    ~InternArray() {
        for (std::atomic<T*>& slot : slots_) delete slot.load(std::memory_order_relaxed);
    }

    size_t size() const { return slots_.size(); }

    template <class Make> const T* get(size_t index, Make&& make) const {
        T* existing = slots_[index].load(std::memory_order_acquire);
        if (existing) [[likely]]
            return existing;
        std::unique_ptr<T> fresh = make();
        return slots_[index].compare_exchange_strong(existing, fresh.get(), std::memory_order_acq_rel) ? fresh.release()
                                                                                                       : existing;
    }

private:
    mutable std::vector<std::atomic<T*>> slots_;
};

// Objects that are known by their structure, such as instantiations. The hash picks one of many locks, so threads
// seldom meet. `make` runs under that lock and must not use the table.
template <class T> class InternTable {
public:
    template <class Matches, class Make> const T* get(uint64_t hash, Matches&& matches, Make&& make) {
        Shard& shard = shards_[hash % kShardCount];
        std::lock_guard lock(shard.mutex);
        // Objects whose hashes collide take successive keys.
        for (uint64_t key = hash / kShardCount;; ++key) {
            auto found = shard.objects.find(key);
            if (found == shard.objects.end()) return shard.objects.try_emplace(key, make()).first->second.get();
            if (matches(*found->second)) return found->second.get();
        }
    }

private:
    static constexpr unsigned kShardCount = 64;
    static constexpr unsigned kCacheLine = 64;

    struct alignas(kCacheLine) Shard {
        std::mutex mutex;
        llvm::DenseMap<uint64_t, std::unique_ptr<T>> objects;
    };

    std::array<Shard, kShardCount> shards_;
};

} // namespace aotc
