// What a phase reports having changed. The phase table says which of these give each phase new work, so a change that
// goes unreported costs an optimization, but never makes code wrong.
#pragma once

#include <cstdint>
#include <string>

namespace aotc {

class Function;
struct Inst;
enum class Value : uint32_t;

class Changes {
public:
    constexpr Changes() = default;
    static constexpr Changes kind(unsigned index) { return Changes(1U << index); }

    constexpr explicit operator bool() const { return bits_ != 0; }
    constexpr Changes operator|(Changes other) const { return Changes(bits_ | other.bits_); }
    constexpr Changes operator&(Changes other) const { return Changes(bits_ & other.bits_); }
    constexpr Changes& operator|=(Changes other) { return *this = *this | other; }
    [[nodiscard]] constexpr Changes when(bool condition) const { return condition ? *this : Changes(); }

private:
    constexpr explicit Changes(unsigned bits) : bits_(bits) {}

    uint16_t bits_ = 0;
};

namespace change {

// NOLINTBEGIN(readability-identifier-naming): they are used as enumerators are
constexpr Changes Flow = Changes::kind(0);      // edges came or went, or blocks can be merged
constexpr Changes Loops = Changes::kind(1);     // a loop has another shape, or code has left it
constexpr Changes Constants = Changes::kind(2); // a value turned out to be a constant or a fixed address
constexpr Changes Types = Changes::kind(3);     // more is known of where an object comes from
constexpr Changes Memory = Changes::kind(4);    // less is read or written, or an address is better known
constexpr Changes Calls = Changes::kind(5);     // there are new direct calls
constexpr Changes Values = Changes::kind(6);    // instructions have other operands
constexpr Changes Guards = Changes::kind(7);    // less can throw
constexpr Changes Uses = Changes::kind(8);      // a value lost a use, and may be dead
constexpr Changes Weights = Changes::kind(9);   // only probabilities
constexpr Changes Everything = Flow | Loops | Constants | Types | Memory | Calls | Values | Guards | Uses | Weights;
// NOLINTEND(readability-identifier-naming)

} // namespace change

// What follows from dropping the instruction.
Changes removal_of(const Inst& old);
// What follows from `value`, which was `old`, having been replaced, removed or rewritten in place.
Changes change_of(const Function& function, Value value, const Inst& old);

// As "flow graph, constants".
std::string to_string(Changes changes);

} // namespace aotc
