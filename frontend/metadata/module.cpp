// Opens an assembly. rows.cpp decodes its tables.
#include "frontend/metadata/module.h"

#include <llvm/Support/MemoryBuffer.h>

namespace aotc::metadata {

Module::Module(std::string file) : PeFile(std::move(file)), Streams(metadata_bytes(), path()) { check_member_lists(); }

Module::Module(std::unique_ptr<llvm::MemoryBuffer> contents)
    : PeFile(std::move(contents)), Streams(metadata_bytes(), path()) {
    check_member_lists();
}

// If one list ran backwards, its neighbours would overlap, and a member have two owners.
void Module::check_member_lists() const {
    for (uint32_t row : rows(Table::TypeDef)) {
        fields_of(row);
        methods_of(row);
    }
}

AssemblyName Module::read_identity() const {
    if (row_count(Table::Assembly) == 0) fail("a module without an assembly manifest is not supported");
    return assembly_name(Table::Assembly, 1, 1);
}

Bytes Module::mvid() const { return guid(cell(Table::Module, 1, 2)); }

// The property and event maps need not be sorted.
RowRange Module::mapped_list(Table map, uint32_t type_row, Table members) const {
    for (uint32_t row : rows(map))
        if (cell(map, row, 0) == type_row) return list(map, row, 1, members);
    return llvm::seq(1u, 1u);
}

} // namespace aotc::metadata
