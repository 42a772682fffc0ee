// A finished method: all that the code generator hands to the image. Offsets count from the method's first byte.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace aotc {

class MethodDesc;
class TypeDesc;
struct CodeMap;
struct Symbol;

enum class RelocationKind : uint8_t {
    Absolute64,      // target + addend
    Relative32,      // target + addend - the field's own address
    Call32,          // the same, in a call or a jump, so it may go through the PLT
    GotRelative32,   // the same, of a word that holds the target's address
    ThreadOffset32,  // the TLS target's offset from the thread pointer, + addend
    Descriptor32,    // a distance to the TLS target's descriptor, for a DescriptorCall
    ImageOffset32,   // target + addend - the start of the loaded image
    SectionOffset32, // target + addend - the start of its section, which is one of the debug sections

    // Fields of 32-bit instructions. A page is 4 KiB, and its number counts from the instruction's own.
    Branch26,
    Page21,
    PageOffset12, // and those that follow, which are scaled for an access of 2, 4, 8 and 16 bytes
    PageOffset12By2,
    PageOffset12By4,
    PageOffset12By8,
    PageOffset12By16,
    GotPage21, // these two of a word that holds the target's address
    GotPageOffset12,
    ThreadOffsetHigh12,
    ThreadOffsetLow12,
    DescriptorPage21, // these four are the steps of a call through the TLS target's descriptor
    DescriptorLoad12,
    DescriptorAdd12,
    DescriptorCall,
};

constexpr bool is_thread_local(RelocationKind kind) {
    using enum RelocationKind;
    return kind == ThreadOffset32 || kind == Descriptor32 || (kind >= ThreadOffsetHigh12 && kind <= DescriptorCall);
}

struct Relocation {
    uint32_t offset;
    RelocationKind kind;
    const Symbol* target;
    int64_t addend = 0;
};

// One change to the unwind state, which holds from `offset` on. Registers have their DWARF numbers.
struct UnwindStep {
    enum class Kind : uint8_t {
        Cfa,      // the canonical frame address is `reg` + `value`
        Saved,    // `reg` is saved at the canonical frame address + `value`
        Restored, // `reg` holds the caller's value again
        RememberState,
        RestoreState,
    };

    uint32_t offset;
    Kind kind;
    uint8_t reg = 0;
    int32_t value = 0;
};

// The main body or a funclet: each has an unwind entry of its own.
struct CodePart {
    enum class Kind : uint8_t { Body, Handler, Filter }; // the runtime's numbers

    Kind kind;
    uint32_t start;
    uint32_t end;
    std::vector<UnwindStep> unwind;
};

struct EhClause {
    enum class Kind : uint8_t { Catch, Fault, Filter }; // the runtime's numbers

    Kind kind;
    uint32_t try_start;
    uint32_t try_end;
    uint32_t handler;
    uint32_t filter = 0;
    const TypeDesc* caught = nullptr;
};

struct ProfiledCall {
    const MethodDesc* callee;
    double rate; // how often training made it; only its ratio to others counts
};

struct MachineCode {
    const MethodDesc* method = nullptr;
    std::vector<uint8_t> bytes; // the parts in order, then the method's constants and jump tables
    uint32_t alignment = 4;
    std::vector<Relocation> relocations;
    std::vector<CodePart> parts;   // the body first
    std::vector<EhClause> clauses; // exactly the runtime's table, separators included
    std::vector<uint8_t> gc_info;
    bool called_from_native = false;
    double score = 0; // the estimated cost of one call
    double heat = 0;  // its share of all that training executed
    std::vector<ProfiledCall> calls;
    std::shared_ptr<const CodeMap> map; // only for debug information
};

} // namespace aotc
