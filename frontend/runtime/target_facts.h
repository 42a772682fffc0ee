// What the front end and the optimizer may know about the machine. They ask for a fact, never for the target's name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace aotc {

struct CallShape;
struct Signature;

CallShape system_v_shape(const Signature& signature);

// A class of hardware intrinsics: System.Runtime.Intrinsics.FAMILY.NAME.
struct InstructionSet {
    std::string_view family;
    std::string_view name;
    uint32_t feature = 0; // the runtime's bit, if a CPU may lack it. The program tests it, unless it is required
};

// The defaults are linux-x64's, without vectors.
struct TargetFacts {
    std::string runtime_identifier = "linux-x64";
    std::string cpu = "x86-64-v2";
    uint32_t required_cpu_features = 1; // the runtime's mask, which it checks at start-up
    uint32_t widest_vector = 0;         // the bytes of a vector register; 0 if vectors run in software
    uint32_t narrowest_vector = 16;     // the bytes of the smallest vector that such a register holds
    bool has_fused_multiply_add = false;
    bool has_direct_atomics = true; // an atomic update needs no loop
    std::span<const InstructionSet> instruction_sets;
    uint32_t integer_results = 2; // how many results a managed call can return in registers
    uint32_t float_results = 2;
    uint32_t integer_arguments = 6; // how many arguments it can pass in registers: of each class, and in all
    uint32_t float_arguments = 8;
    uint32_t register_arguments = 14;
    CallShape (*native_shape)(const Signature&) = system_v_shape; // the C convention
    bool speaks_utf16 = false; // the program's arguments and CharSet.Auto are UTF-16, and an import may end in W or A
    std::vector<std::string> direct_pinvokes; // each "library" or "library!function" that the link will supply
};

// Throws InputError for a target or CPU that aotc does not know. An empty `cpu` is the target's default, and a name
// may be followed by extensions, as in "armv8-a+crc+crypto".
TargetFacts target_facts(const std::string& runtime_identifier, const std::string& cpu);

} // namespace aotc
