// Selects vector instructions, by LLVM's names. An op may take a short sequence. The upper half of the register of an
// 8-byte vector may hold anything.
#pragma once

#include "backend/arm64/select.h"
#include "opt/ir/vectors.h"

namespace aotc::arm64 {

class Selection::Vectors {
public:
    Vectors(Selection& selection, Value value);

    void select();
    // Of an AnySet: an I64 that is not 0 if it holds.
    VReg any_bits();

private:
    using Inputs = llvm::ArrayRef<VReg>;

    VReg in(Value value);
    VReg instruction(const std::string& name, Type result, Inputs inputs, int64_t immediate = 0);
    // These add the arrangement to a pattern of `spell`: of the op's own lanes, of others, or of bytes.
    VReg step(std::string_view pattern, Inputs inputs) { return step(pattern, lane_, "", inputs); }
    VReg step(std::string_view pattern, Lane lane, std::string_view ending, Inputs inputs, int64_t immediate = 0);
    VReg byte_step(std::string_view name, Inputs inputs) { return step(name, Lane::U8, "", inputs); }
    VReg lanes(Lane lane, llvm::function_ref<uint64_t(uint32_t)> bits) {
        return s_.use(vector_constant(ir_, type_, lane, bits));
    }
    [[nodiscard]] Lane integers() const { return integer_lane(size_of(lane_), false); }
    [[nodiscard]] uint32_t count() const { return size_of(type_) / size_of(lane_); }
    [[nodiscard]] Value as_stored(Value scalar) const;
    [[nodiscard]] bool is_lane(Value scalar) const;

    void build();
    void broadcast();
    void get_lane();
    void set_lane();
    void compare();
    void choose_bits();
    void shift();
    void shuffle();
    void widen();
    void narrow();
    void sign_bits();

    Selection& s_;
    Function& ir_;
    const Value value_;
    const Inst& inst_;
    Value a_ = Value::None;
    Value b_ = Value::None;
    const Lane lane_;
    Type type_;
    mir::Instr* last_ = nullptr; // whose result is the op's
};

} // namespace aotc::arm64
