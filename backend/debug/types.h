// The unit that describes types, to which the variables of all other units refer.
//
// A reference is a pointer to a struct with the object's fields, those of its bases too. The first is `__type`, the
// MethodTable, whose symbol tells the exact type. Strings and arrays end in an array whose size is read from the
// object.
#pragma once

#include "backend/debug/dwarf.h"
#include "frontend/types/type_desc.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace aotc::debug {

class TypeUnit {
public:
    // `in_image` are the types that have a MethodTable.
    TypeUnit(TypeSystem& types, UnitParts<Label> places, TypeList in_image);

    void add(const TypeDesc* type) { value_type(type); }
    UnitParts<Chunk> finish();

    // These give an entry of another unit its type, which must have been added. Safe from any thread after `finish`.
    void refer(UnitWriter& entry, const TypeDesc* type) const;
    // Debuggers show what a pointer to characters points to, so a string variable is made to look like one.
    void locate(UnitWriter& entry, const TypeDesc* type, Chunk address) const;

private:
    struct Member {
        std::string_view name;
        EntryId type;
        uint32_t offset;
    };

    EntryId value_type(const TypeDesc* type);
    void write_value_type(const TypeDesc* type, EntryId id);
    void write_pointer(Tag tag, EntryId id, std::optional<EntryId> to);
    void write_enum(const TypeDesc* type, EntryId id);
    void write_struct(const TypeDesc* type, EntryId id);
    [[nodiscard]] bool can_exist(const TypeDesc* type) const;
    std::vector<Member> members_of(const TypeDesc* type);
    void add_fields(const TypeDesc* type, std::vector<Member>& members);
    Member elements(std::string_view name, const TypeDesc* element, int32_t offset, int32_t lengths, unsigned rank);

    TypeSystem& types_;
    Label start_;
    UnitWriter out_;
    llvm::DenseSet<const TypeDesc*> in_image_;
    llvm::DenseMap<const TypeDesc*, EntryId> ids_;
    std::vector<const TypeDesc*> wanted_;
    EntryId text_ = out_.new_id();       // a string, as a pointer to its characters
    EntryId text_field_ = out_.new_id(); // the same for a field: an array of unknown size that lies elsewhere
    EntryId address_ = out_.new_id();
};

} // namespace aotc::debug
