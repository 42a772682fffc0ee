#include "opt/import/frame.h"

#include "frontend/il/interop/conventions.h"
#include "frontend/il/supplied.h"
#include "opt/import/calls.h"

namespace aotc::import {

using Role = CallShape::Argument::Role;

Frame::Frame(Emitter& e) : e_(e) {
    Function& function = e.function;
    const MethodDesc* method = function.method;
    if (method->signature().convention == CallingConvention::VarArg)
        throw InputError("it takes a variable argument list (__arglist), which the runtime does not support");
    function.called_from_native = il::is_called_from_native(method);
    shape_ = function.called_from_native ? e.runtime.target.native_shape(il::callback_signature(method))
                                         : managed_shape(method, e.runtime.target);

    llvm::SmallVector<llvm::SmallVector<Value, 4>, 4> scalars(shape_.parameters.size());
    for (const CallShape::Argument argument : shape_.arguments) {
        const uint8_t flags = argument.role == Role::Address || argument.role == Role::ResultBuffer ? kNotNull : 0;
        const auto index = int64_t(function.parameters.size());
        const Value value = e.append({.op = Op::Param, .type = argument.type, .flags = flags, .number = index});
        function.parameters.push_back(argument.type);
        if (argument.role == Role::ResultBuffer)
            result_buffer_ = value;
        else if (argument.role != Role::Padding)
            scalars[argument.parameter].push_back(value);
    }
    for (const auto [passing, values] : llvm::zip_equal(shape_.parameters, scalars)) {
        Argument& argument = arguments_.emplace_back();
        argument.type = passing.type;
        if (passing.pieces)
            argument.value = receive(e, shape_, passing, values);
        else
            argument.home = {values[0], 0, Place::Stack};
        if (argument.value.form == Operand::Form::InMemory) argument.home = e.spill(argument.value);
        if (passing.pieces && passing.type->is_reference_type()) function[values[0]].subject = passing.type;
    }

    if (shape_.returns_buffer) function.results.push_back(Type::I64);
    for (const Piece piece : shape_.result.pieces.value_or(Pieces())) function.results.push_back(type_of(piece.access));
}

void Frame::check_argument(uint32_t index) const {
    if (index >= arguments_.size()) invalid_il("there is no argument " + std::to_string(index));
}

void Frame::give_home(uint32_t argument) {
    check_argument(argument);
    Argument& entry = arguments_[argument];
    if (entry.home.base != Value::None) return;
    entry.home = e_.temporary(entry.type);
    e_.store_value(entry.type, entry.home, entry.value);
}

void Frame::show_variables(const il::Body& body, llvm::ArrayRef<metadata::NamedLocal> locals) {
    const auto show = [&](size_t number, const Variable& variable) {
        e_.append({.op = Op::Variable, .number = int64_t(number)}, variable.home.base);
    };
    for (const auto [index, entry] : llvm::enumerate(arguments_)) {
        // A large struct arrives as the address of the caller's copy.
        if (e_.function[entry.home.base].op == Op::Param)
            entry.value = e_.load_value(entry.type, std::exchange(entry.home, {}), true);
        give_home(index);
        show(index, entry);
    }
    for (uint32_t index = 0; index < body.locals.size(); ++index) {
        if (llvm::none_of(locals, [&](const metadata::NamedLocal& named) { return named.index == index; })) continue;
        try {
            body.locals[index].type->size();
        } catch (const ResolveError&) {
            continue; // an error only if code that runs uses it
        }
        show(arguments_.size() + index, local(body, index));
    }
}

Operand Frame::load_argument(uint32_t index, bool borrow) {
    check_argument(index);
    const Argument& entry = arguments_[index];
    return entry.home.base == Value::None ? entry.value : e_.load_value(entry.type, entry.home, borrow);
}

Operands Frame::load_arguments() {
    Operands all;
    for (uint32_t index = 0; index < arguments_.size(); ++index) all.push_back(load_argument(index));
    return all;
}

const Frame::Variable& Frame::argument(uint32_t index) const {
    check_argument(index);
    return arguments_[index];
}

// A local gets its slot when it is first used, so one that only dead code uses costs nothing.
const Frame::Variable& Frame::local(const il::Body& body, uint32_t index) {
    if (index >= body.locals.size()) invalid_il("there is no local " + std::to_string(index));
    locals_.resize(body.locals.size());
    Variable& variable = locals_[index];
    if (!variable.type) {
        const il::Local& declared = body.locals[index];
        variable = {declared.type, e_.temporary(declared.type, declared.pinned)};
        if (body.init_locals) Emitter(e_.function).clear(variable.type, variable.home);
    }
    return variable;
}

void Frame::leave(const Operand& result) {
    const auto& [type, pieces] = shape_.result;
    llvm::SmallVector<Value, 4> results;
    if (!pieces) {
        e_.store_value(type, {result_buffer_, 0, Place::Stack}, result);
        if (shape_.returns_buffer) results.push_back(result_buffer_);
    } else if (has_result()) {
        results = e_.split(result, type, *pieces);
    }
    e_.append({.op = Op::Return}, results);
}

} // namespace aotc::import
