// The state that the parts of the image share while it is written. Whoever takes a symbol's address here causes it to
// be defined, so the image is the closure of its roots. Symbols are defined in the order in which they were first
// wanted, which depends on the roots alone.
#pragma once

#include "backend/image/code_folding.h"
#include "backend/image/metadata_writer.h"
#include "backend/image/reference_table.h"
#include "backend/image/type_hash.h"
#include "backend/object/object_file.h"
#include "frontend/types/type_system.h"
#include "opt/program/program.h"

#include <optional>

namespace aotc {

// The ids of the module header's rows. From 300 on they are the blobs of ReflectionMapBlob.
enum class ModuleRow : uint32_t {
    GcStatics = 201,
    ThreadStatics = 202,
    TypeManager = 204,
    EagerConstructors = 205,
    FrozenObjects = 206,
    DehydratedData = 207,
    ModuleInitializers = 213,
    TypeMap = 301,
    ArrayMap = 302,
    PointerMap = 303,
    FunctionPointerMap = 304,
    InvokeMap = 306,
    VirtualInvokeMap = 307,
    References = 308,
    FieldMap = 309,
    ClassConstructorMap = 310,
    ByRefMap = 311,
    Metadata = 313,
    ResourceIndex = 324,
    ResourceData = 325,
    StackTraceMap = 327,
    NativeReferences = 331,
    InstantiationMap = 332,
    StaticReferences = 333,
    GenericStaticsMap = 334,
};

class ImageBuilder {
public:
    struct Row {
        ModuleRow id;
        Spot start;
        uint32_t size;
    };
    struct KeptMethod {
        const MachineCode* code;
        Label start;
    };
    struct WrittenType {
        const TypeDesc* type;
        Label runtime_type_cell;
    };
    struct TokenUse {
        Spot place;
        Record record;
    };

    ImageBuilder(const Program& program, std::span<const MachineCode> code, const FoldedMethods& folded);

    Label address(const Symbol* symbol);
    template <class... Subject> Label address(SymbolKind kind, Subject... subject) {
        return address(runtime.symbols.get(kind, subject...));
    }
    Label method_table(const TypeDesc* type); // Label::None for no type
    Label c_string(std::string_view text);

    [[nodiscard]] bool is_wanted(const Symbol* symbol) const { return labels_.contains(symbol); }
    [[nodiscard]] bool is_defined(const Symbol* symbol) const;
    // A symbol that is wanted and has not been handed out before; null when there is none.
    const Symbol* next_wanted() { return handed_out_ < wanted_.size() ? wanted_[handed_out_++] : nullptr; }
    // Gives the symbol its address, and a name in the object.
    void define(const Symbol* symbol, Spot place, uint32_t size);
    void define(const Symbol* symbol, Section section, uint32_t alignment, const Chunk& contents);

    [[nodiscard]] const MachineCode& code_of(const MethodDesc* method) const;
    [[nodiscard]] TypeList constructed_arrays_of(const TypeDesc* element) const;
    void add_row(ModuleRow id, Section section, const Chunk& contents);

    const Program& program;
    Runtime& runtime;
    ObjectFile object;
    MetadataWriter metadata;
    TypeHashes hashes;
    ReferenceTable references, native_references; // for the maps; add_reflection_data writes them
    const Label type_manager;                     // the cell in which start-up leaves the module's type manager

    std::vector<KeptMethod> methods;
    std::vector<WrittenType> types;   // those that have a MethodTable
    std::vector<TokenUse> token_uses; // to fill in once the metadata is encoded
    std::vector<Row> rows;
    Label types_for_builder = Label::None;                // if the TemplateTable awaits that list
    llvm::DenseMap<const TypeDesc*, Label> runtime_types; // the frozen ones
    // Shared by the P/Invokes of one assembly with one library and one set of search flags.
    std::map<std::tuple<std::string_view, std::string_view, uint32_t>, Label> library_cells;

private:
    std::optional<Label> alias_of(const Symbol* symbol);

    const FoldedMethods& folded_;
    llvm::DenseMap<const MethodDesc*, const MachineCode*> code_;
    llvm::DenseMap<const TypeDesc*, llvm::SmallVector<const TypeDesc*, 1>> constructed_arrays_;
    llvm::DenseMap<const Symbol*, Label> labels_;
    llvm::DenseMap<const TypeDesc*, Label> method_tables_; // the most asked for, without the symbol table's locks
    std::vector<const Symbol*> wanted_;
    size_t handed_out_ = 0;
};

} // namespace aotc
