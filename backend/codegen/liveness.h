// Which virtual registers are live at the ends of each block, and how far off their next use is. What a handler needs
// is live throughout the regions that it protects.
#pragma once

#include "backend/codegen/mir.h"

namespace aotc::mir {

struct LiveValue {
    VReg vreg;
    uint32_t distance;
};

// A set of live values with constant-time access, to walk a block with.
class LiveSet {
public:
    explicit LiveSet(size_t vregs) : places_(vregs, kNone) {}

    [[nodiscard]] llvm::ArrayRef<LiveValue> values() const { return values_; }
    [[nodiscard]] bool contains(VReg vreg) const { return places_[index_of(vreg)] != kNone; }
    [[nodiscard]] uint32_t distance(VReg vreg) const {
        return contains(vreg) ? values_[places_[index_of(vreg)]].distance : kDead;
    }

    // Adds the value, or brings its next use nearer.
    void add(VReg vreg, uint32_t distance) {
        uint32_t& place = places_[index_of(vreg)];
        if (place == kNone) {
            place = values_.size();
            values_.push_back({vreg, distance});
        }
        values_[place].distance = std::min(values_[place].distance, distance);
    }
    void remove(VReg vreg) {
        if (!contains(vreg)) return;
        const uint32_t place = places_[index_of(vreg)];
        values_[place] = values_.back();
        places_[index_of(values_[place].vreg)] = place;
        places_[index_of(vreg)] = kNone;
        values_.pop_back();
    }
    void clear() {
        for (const LiveValue value : values_) places_[index_of(value.vreg)] = kNone;
        values_.clear();
    }

private:
    llvm::SmallVector<uint32_t, 128> places_;
    llvm::SmallVector<LiveValue, 32> values_;
};

class Liveness {
public:
    explicit Liveness(const MachineFunction& function);

    // Without the block's phis.
    [[nodiscard]] llvm::ArrayRef<LiveValue> live_in(BlockId block) const { return live_in_[block]; }
    // Distances count from the start of the block. A constant that only feeds a phi is not live.
    void find_live_out(BlockId block, LiveSet& live) const;

private:
    bool update(BlockId block, LiveSet& live);

    const MachineFunction& function_;
    std::vector<llvm::SmallVector<LiveValue, 6>> live_in_;
};

} // namespace aotc::mir
