// The objects that a finished run has left, and where each of them goes.
//
// The collector does not look into frozen objects, so an object is frozen only if it can never come to refer to the
// heap: its references are all in fields that nothing changes, or in an array that is only read, and lead to frozen
// objects. Start-up makes the others (opt/statics/filler.h).
#pragma once

#include "opt/ir/initial_state.h"
#include "opt/statics/memory.h"

#include <llvm/ADT/MapVector.h>

namespace aotc {
class FieldUses;
}

namespace aotc::statics {

class Snapshot {
public:
    explicit Snapshot(const FieldUses& uses) : uses_(uses) {}

    // An area loses the fields that nothing reads.
    void add_statics(Storage& statics);
    void add_object(Storage& object);
    // Once all is added. These three decline what the image cannot hold.
    void place_objects(const Arena& made);

    // Those of this run, and of earlier ones, that are not frozen.
    [[nodiscard]] std::vector<Storage*> heap_objects() const;
    // Gives the frozen objects their symbols, and seals all. `seed` is a stable hash that no other run has.
    void commit(InitialState& state, uint64_t seed);

private:
    struct Found {
        uint32_t references = 0;
        bool is_only_indexed = false; // by way of the last of those
        bool may_die = false;         // as a weak reference could tell
        bool is_on_heap = false;
    };

    void follow_all(Storage& holder);
    void find_constant_bytes(Storage& object, const Found& found) const;

    const FieldUses& uses_;
    llvm::MapVector<Storage*, Found> objects_;
    std::vector<Storage*> areas_;
};

// The field of a class, or the static, that starts there; null if there is none.
const FieldDesc* field_at(const Storage& storage, uint32_t offset);
// Of sealed storage. A reference to the heap counts as unknown.
InitialBytes contents_of(const Storage& storage);

} // namespace aotc::statics
