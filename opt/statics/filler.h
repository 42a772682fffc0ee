// The code that takes the place of a static constructor that has run at build time. It makes the objects that cannot be
// frozen and fills the type's GC area, by nothing but allocations and stores, so start-up can run it at any time.
#pragma once

#include "opt/ir/function.h"
#include "opt/statics/memory.h"

namespace aotc {
class FieldUses;
}

namespace aotc::statics {

class Filler {
public:
    // Declines if that would take much more code than `constructor`, or cost start-up too much.
    Filler(const Function& constructor, const FieldUses& uses, Storage& statics, std::vector<Storage*> heap_objects);

    [[nodiscard]] bool is_needed() const { return !words_.empty(); }
    // The frozen objects must have their symbols by now.
    [[nodiscard]] Function build() const;

private:
    struct Word {
        Storage* holder;
        uint32_t offset;
    };

    void add_words(Storage& holder, uint32_t start);

    const Function& constructor_;
    Storage& statics_;
    std::vector<Storage*> made_;     // by this code
    std::vector<Storage*> borrowed_; // from the statics of types that were filled before
    std::vector<Word> words_;
};

} // namespace aotc::statics
