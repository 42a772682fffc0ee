// The heaps and tables of an assembly or a portable PDB, which have one physical format. Nothing here ever changes.
// Every row number, heap offset and coded index is checked, and a bad one throws an InputError that names the file.
#pragma once

#include "frontend/metadata/blob_reader.h"

#include <array>
#include <string>

namespace aotc::metadata {

class Streams {
public:
    // Both arguments must outlive it. `file` serves the error messages.
    Streams(Bytes metadata, std::string_view file);

    // Heaps.
    std::string_view string(uint32_t offset) const;
    Bytes blob(uint32_t offset) const;
    Bytes guid(uint32_t index) const;
    std::u16string user_string(Token) const;
    BlobReader reader(Bytes bytes, const char* what) const { return {bytes, file_, what}; }
    Bytes pdb_id() const { return pdb_id_; } // empty in an assembly

    // Any table, with columns numbered from 0 in the order of II.22.
    uint32_t row_count(Table table) const { return tables_[size_t(table)].rows; }
    RowRange rows(Table table) const { return llvm::seq(1u, row_count(table) + 1); }
    uint32_t cell(Table, uint32_t row, unsigned column) const;
    Token token_cell(Table, uint32_t row, unsigned column) const; // a simple or coded index

    // The rows of `members` that the column says belong to a row of `owner`.
    RowRange list(Table owner, uint32_t row, unsigned column, Table members) const;
    // These two search a table that is sorted by the column.
    uint32_t first_row_above(Table, unsigned column, uint32_t key) const;
    RowRange rows_with(Table, unsigned column, Token key) const;

    [[noreturn]] void fail(std::string_view cause) const;

    static constexpr unsigned kMaxTables = unsigned(Table::CustomDebugInformation) + 1;
    static constexpr unsigned kMaxColumns = 9;

private:
    struct TableData {
        const uint8_t* start = nullptr;
        uint32_t rows = 0;
        uint8_t row_size = 0;
        std::array<uint8_t, kMaxColumns> offsets{}, widths{};
    };

    void read_tables(Bytes table_stream, Bytes pdb_stream);

    std::string_view file_;
    Bytes strings_, blobs_, user_strings_, guids_, pdb_id_;
    std::array<TableData, kMaxTables> tables_;
};

} // namespace aotc::metadata
