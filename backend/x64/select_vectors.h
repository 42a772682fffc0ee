// Selects vector instructions, which are named as `spell` does it (opt/ir/vectors.h). An op may take a short sequence.
#pragma once

#include "backend/x64/select.h"
#include "opt/ir/vectors.h"

namespace aotc::x64 {

class Selection::Vectors {
public:
    Vectors(Selection& selection, Value value);

    void select();
    // Of an AnySet.
    Cc set_flags(bool may_read);

private:
    // An operand: a value of the IR, which may be read from memory, or the result of an earlier step.
    struct Input {
        Input(Value value) : value(value) {}
        Input(VReg vreg) : vreg(vreg) {}

        Value value = Value::None;
        VReg vreg = VReg::None;
    };
    using Inputs = llvm::ArrayRef<Input>;
    using Immediate = std::optional<int64_t>;

    // select_named.cpp
    VReg in_register(Input input) { return input.vreg != VReg::None ? input.vreg : s_.use(input.value); }
    [[nodiscard]] bool can_read(Value value, std::string_view name) const;
    VReg instruction(const std::string& name, uint32_t size, Type result, Inputs inputs, Immediate immediate = {});
    void select_machine();
    void select_access();
    void select_gather(const std::string& name, uint32_t size);

    // select_vectors.cpp
    // On whole vectors of the op's own type, and on their lower or upper 128 bits.
    VReg step(std::string_view pattern, Inputs inputs, Immediate immediate = {}) {
        return instruction(spell(pattern, lane_), size_of(type_), type_, inputs, immediate);
    }
    VReg half_step(std::string_view pattern, Inputs inputs, Immediate immediate = {}, Type result = Type::V128) {
        return instruction(spell(pattern, lane_), size_of(Type::V128), result, inputs, immediate);
    }
    Value all(uint64_t bits) { return splat(ir_, type_, lane_, bits); }
    Value bytes(llvm::function_ref<uint64_t(uint32_t)> byte) { return vector_constant(ir_, type_, Lane::U8, byte); }
    Input half_of(Value vector, bool upper);
    VReg to_vector(Value scalar);
    void build();
    void broadcast();
    void get_lane();
    void set_lane();
    VReg set_in_half(Input half, uint32_t place);
    VReg greater(Input a, Input b);
    void greater_or_equal();
    VReg shift(Input vector, bool is_left, bool keeps_sign);
    void shuffle();
    void shuffle_by_constant(const VectorBytes& places);
    VReg shuffle_bytes(Input places, bool zeroes);
    void widen();
    void narrow();
    void convert();
    VReg sign_bits(Value vector);

    Selection& s_;
    Function& ir_;
    const Value value_;
    const Inst& inst_;
    Value a_ = Value::None;
    Value b_ = Value::None;
    Lane lane_;
    Type type_;
    bool may_read_ = true;       // not if an operand is used twice
    mir::Instr* last_ = nullptr; // whose result is the op's
};

} // namespace aotc::x64
