// Reads IL one instruction at a time, with a stack of the operands that it would have at run time.
#include "opt/import/import.h"

#include "frontend/il/sources.h"
#include "frontend/il/supplied.h"
#include "opt/import/arithmetic.h"
#include "opt/import/calls.h"
#include "opt/import/field_notes.h"
#include "opt/import/flow.h"
#include "opt/import/frame.h"
#include "opt/import/intrinsics.h"
#include "opt/import/objects.h"

namespace aotc {
namespace import {
namespace {

using il::Opcode;

// `ldind`, `stind`, `ldelem` and `stelem` with the type in the opcode.
Access access_in(Opcode opcode) {
    using enum Access;
    constexpr Access kLoads[] = {I8, U8, I16, U16, I32, I32, I64, I64, F32, F64, Ref};
    constexpr Access kStores[] = {I8, I16, I32, I64, F32, F64, Ref};
    const auto from = [&](Opcode first) { return size_t(opcode) - size_t(first); };
    if (opcode == Opcode::StindI || opcode == Opcode::StelemI) return I64;
    if (opcode == Opcode::StindRef) return Ref;
    if (opcode >= Opcode::StelemI1) return kStores[from(Opcode::StelemI1)];
    if (opcode >= Opcode::LdelemI1) return kLoads[from(Opcode::LdelemI1)];
    return opcode >= Opcode::StindI1 ? kStores[from(Opcode::StindI1)] : kLoads[from(Opcode::LdindI1)];
}

const TypeDesc* check_bound(const TypeDesc* type) {
    if (type->is_open()) invalid_il(type->full_name() + " names a generic parameter that the method does not have");
    return type;
}

void check_closed(const TypeDesc* type) {
    if (check_bound(type)->is_generic_definition()) invalid_il(type->full_name() + " lacks its type arguments");
    llvm::for_each(type->arguments(), check_closed);
    if (type->element()) check_closed(type->element());
}

class Importer {
public:
    Importer(Function& function, const il::Body& body, const Outline& outline, Widenings& widenings,
             const il::MethodSource* source)
        : e_(function), body_(body), source_(source), outline_(outline), reader_(body), frame_(e_),
          flow_(e_, body, outline, stack_, widenings) {}

    // False if it must be done again.
    bool run();

private:
    struct Prefixes {
        const TypeDesc* constraint = nullptr;
        bool is_volatile = false;
        bool may_be_unaligned = false;
        bool read_only = false;
        bool tail = false;
    };

    void import_block(uint32_t offset);
    // Each of these declines an instruction that is not of its kind.
    bool import_variable(const il::Instruction& instruction);
    bool import_arithmetic(const il::Instruction& instruction);
    bool import_memory(const il::Instruction& instruction);
    bool import_object(const il::Instruction& instruction);
    bool import_array(const il::Instruction& instruction);
    void import_prefix(const il::Instruction& instruction);
    void import_call(const il::Instruction& instruction);
    void import_transfer(const il::Instruction& instruction);

    // The operand of any instruction but `ldtoken`.
    const TypeDesc* type_in(const il::Instruction& instruction) const;
    const MethodDesc* method_in(const il::Instruction& instruction) const;
    const FieldDesc* field_in(const il::Instruction& instruction) const;

    void import_jump(const MethodDesc* target);
    void import_box(const TypeDesc* type);
    Operand stack_allocate(const Operand& bytes, uint32_t offset);
    Operand token_handle(uint32_t token);

    void push(Operand operand) { stack_.push_back(std::move(operand)); }
    Operand pop() { return stack_.empty() ? underflow() : stack_.pop_back_val(); }
    Operands pop(size_t count);
    [[noreturn]] static Operand underflow() { invalid_il("an instruction takes more than the stack holds"); }

    // The following instruction, if nothing else can lead to it.
    std::optional<il::Instruction> peek() const;
    bool next_is(std::initializer_list<Opcode> opcodes) const;
    // Whether a large struct that is loaded now is used up before it can change, by a copy that cannot overlap it in
    // part. That takes a whole variable on one side.
    bool can_borrow(const TypeDesc* type, bool from_variable) const;
    Location with_prefix(Location location) const;
    void push_loaded(const TypeDesc* type, const Location& from);

    Emitter e_;
    const il::Body& body_;
    const il::MethodSource* source_; // of a debuggable function
    const Outline& outline_;
    il::Reader reader_;
    Stack stack_;
    Frame frame_;
    Flow flow_;
    Prefixes prefixes_;
};

bool Importer::run() {
    for (const il::ExceptionClause& clause : body_.clauses)
        if (clause.catch_type) check_closed(clause.catch_type);
    auto changed = llvm::to_vector(outline_.changed_arguments);
    llvm::sort(changed);
    for (const uint32_t argument : changed) frame_.give_home(argument);
    if (source_) frame_.show_variables(body_, source_->locals);
    if (runs_class_constructor(e_.runtime, e_.function.method)) initialize_class(e_, e_.function.method->owner());

    // The entry block stays open, as locals are cleared there when they are first used.
    const Block first = flow_.start();
    while (const std::optional<uint32_t> offset = flow_.next_block()) import_block(*offset);
    Builder entry(e_.function);
    // A breakpoint on the method needs a place that each call passes once, which its first statement may not be.
    if (source_ && (outline_.is_join[0] || source_->at(0).is_hidden || source_->at(0).il_offset != 0))
        entry.append({.op = Op::Statement});
    entry.jump(first);
    e_.function.remove_unreachable_blocks();
    return !flow_.is_void();
}

void Importer::import_block(uint32_t offset) {
    reader_.seek(offset);
    do {
        const il::Instruction instruction = reader_.next();
        const il::Flow flow = instruction.info().flow;
        e_.il_offset = instruction.offset;
        if (source_ && source_->at(instruction.offset).il_offset == instruction.offset)
            e_.append({.op = Op::Statement});
        if (flow == il::Flow::Prefix) {
            import_prefix(instruction);
            continue;
        }
        // An instruction that acquires or releases may need its address aligned, so fences do that work instead.
        prefixes_.may_be_unaligned |= instruction.opcode == Opcode::Ldobj || instruction.opcode == Opcode::Stobj;
        const bool is_fenced = prefixes_.is_volatile && prefixes_.may_be_unaligned;
        if (is_fenced) e_.emit({.op = Op::Fence, .detail = uint8_t(FenceKind::Release)});
        if (flow == il::Flow::Call)
            import_call(instruction);
        else if (flow != il::Flow::Next)
            return import_transfer(instruction);
        else if (!import_variable(instruction) && !import_memory(instruction) && !import_object(instruction) &&
                 !import_array(instruction) && !import_arithmetic(instruction))
            throw InputError("it uses " + std::string(instruction.info().name) +
                             ", which the runtime does not support");
        if (is_fenced) e_.emit({.op = Op::Fence, .detail = uint8_t(FenceKind::Acquire)});
        prefixes_ = {};
    } while (!reader_.at_end() && !outline_.starts_block[reader_.offset()]);
    flow_.jump(reader_.offset());
}

// `no.` only permits things.
void Importer::import_prefix(const il::Instruction& instruction) {
    if (instruction.opcode == Opcode::Constrained) prefixes_.constraint = type_in(instruction);
    if (instruction.opcode == Opcode::Volatile) prefixes_.is_volatile = true;
    if (instruction.opcode == Opcode::Unaligned) prefixes_.may_be_unaligned = true;
    if (instruction.opcode == Opcode::Readonly) prefixes_.read_only = true;
    if (instruction.opcode == Opcode::Tail) prefixes_.tail = true;
}

// Constants, variables and the stack itself.
bool Importer::import_variable(const il::Instruction& instruction) {
    const uint32_t index = instruction.index();
    const auto variable = [&]() -> const Frame::Variable& {
        const bool is_argument = instruction.opcode == Opcode::Ldarga || instruction.opcode == Opcode::Starg;
        return is_argument ? frame_.argument(index) : frame_.local(body_, index);
    };
    switch (instruction.opcode) {
    case Opcode::Ldarg: push(frame_.load_argument(index, can_borrow(frame_.argument(index).type, true))); break;
    case Opcode::Ldloc: push(e_.load_value(variable().type, variable().home, can_borrow(variable().type, true))); break;
    case Opcode::Ldarga:
    case Opcode::Ldloca: push(e_.pointer_to(variable().home)); break;
    case Opcode::Starg:
    case Opcode::Stloc: e_.store_value(variable().type, variable().home, pop()); break;
    case Opcode::LdcI4: push(e_.i32(instruction.operand)); break;
    case Opcode::LdcI8: push(e_.i64(instruction.operand)); break;
    case Opcode::LdcR4: push(e_.function.constant(Type::F32, instruction.operand)); break;
    case Opcode::LdcR8: push(e_.function.constant(Type::F64, instruction.operand)); break;
    case Opcode::Ldnull: push(e_.null()); break;
    case Opcode::Ldstr: push(e_.string(body_.string(instruction.token()))); break;
    case Opcode::Ldtoken: push(token_handle(instruction.token())); break;
    case Opcode::Sizeof: push(e_.i32(type_in(instruction)->size())); break;
    case Opcode::Dup: {
        const Operand top = pop();
        push(top);
        push(top.form == Operand::Form::InMemory ? e_.load_value(top.type, e_.spill(top)) : top);
        break;
    }
    case Opcode::Pop: pop(); break;
    case Opcode::Break: e_.emit({.op = Op::Trap}); break;
    case Opcode::Nop: break;
    default: return false;
    }
    return true;
}

bool Importer::import_arithmetic(const il::Instruction& instruction) {
    constexpr Op kBinary[] = {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::UDiv, Op::Rem, Op::URem,
                              Op::And, Op::Or,  Op::Xor, Op::Shl, Op::Shr,  Op::UShr};
    constexpr Op kChecked[] = {Op::Add, Op::Mul, Op::Sub}; // each signed, then unsigned
    constexpr Condition kTests[] = {Condition::Eq, Condition::Gt, Condition::Above, Condition::Lt, Condition::Below};

    const Opcode opcode = instruction.opcode;
    const auto from = [&](Opcode first) { return size_t(opcode) - size_t(first); };
    if (from(Opcode::Add) < std::size(kBinary)) {
        const Operands both = pop(2);
        push(arithmetic(e_, kBinary[from(Opcode::Add)], both[0], both[1]));
    } else if (from(Opcode::Ceq) < std::size(kTests)) {
        const Operands both = pop(2);
        push(comparison(e_, kTests[from(Opcode::Ceq)], both[0], both[1]));
    } else if (const size_t row = from(Opcode::AddOvf); row < 2 * std::size(kChecked)) {
        const Operands both = pop(2);
        push(checked_arithmetic(e_, kChecked[row / 2], row % 2 != 0, both[0], both[1]));
    } else if (opcode == Opcode::Neg || opcode == Opcode::Not) {
        const Value value = e_.scalar(pop());
        const Type type = e_.type_of(value);
        if (is_gc(type) || (is_float(type) && opcode == Opcode::Not)) invalid_il("neg or not is given the wrong type");
        push(e_.unary(opcode == Opcode::Neg ? Op::Neg : Op::Not, type, value));
    } else if (opcode == Opcode::Ckfinite) {
        push(check_finite(e_, pop()));
    } else if (std::optional<Conversion> conversion = conversion_of(opcode)) {
        // IL has no unsigned conversion to Single. Going through Double would round twice.
        if (opcode == Opcode::ConvRUn && next_is({Opcode::ConvR4})) conversion->to = TypeKind::R4;
        push(convert(e_, *conversion, pop()));
    } else {
        return false;
    }
    return true;
}

// Fields, and memory through pointers.
bool Importer::import_memory(const il::Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const auto type = [&] { return type_in(instruction); };
    if (opcode >= Opcode::LdindI1 && opcode <= Opcode::LdindRef) {
        push(e_.load(access_in(opcode), with_prefix(e_.dereference(pop()))));
    } else if ((opcode >= Opcode::StindRef && opcode <= Opcode::StindR8) || opcode == Opcode::StindI) {
        const Operands operands = pop(2);
        const Value value = e_.scalar(operands[1], type_of(access_in(opcode)));
        e_.store(access_in(opcode), with_prefix(e_.dereference(operands[0])), value);
    } else if (opcode >= Opcode::Ldfld && opcode <= Opcode::Stsfld) {
        const FieldDesc* field = field_in(instruction);
        if (opcode == Opcode::Ldsfld) {
            if (std::optional<Operand> constant = constant_field(e_, field)) return push(std::move(*constant)), true;
        }
        const bool stores = opcode == Opcode::Stfld || opcode == Opcode::Stsfld;
        const Operand value = stores ? pop() : Operand();
        const bool has_holder = opcode < Opcode::Ldsfld;
        const Operand holder = has_holder ? pop() : Operand();
        const Location location = has_holder ? instance_field(e_, holder, field) : static_field(e_, field);
        note_field(e_.function, body_, instruction, holder, value, peek());
        if (stores)
            e_.store_value(field->type(), with_prefix(location), value);
        else if (opcode == Opcode::Ldflda || opcode == Opcode::Ldsflda)
            push(e_.pointer_to(location));
        else
            push_loaded(field->type(), location);
    } else if (opcode == Opcode::Ldobj) {
        push_loaded(type(), e_.dereference(pop()));
    } else if (opcode == Opcode::Stobj || opcode == Opcode::Cpobj) {
        Operands operands = pop(2);
        if (opcode == Opcode::Cpobj) operands[1] = e_.load_value(type(), e_.dereference(operands[1]));
        e_.store_value(type(), with_prefix(e_.dereference(operands[0])), operands[1]);
    } else if (opcode == Opcode::Initobj) {
        e_.clear(type(), e_.dereference(pop()));
    } else if (opcode == Opcode::Cpblk || opcode == Opcode::Initblk) {
        const Operands operands = pop(3);
        (opcode == Opcode::Cpblk ? copy_bytes : fill_bytes)(e_, operands[0], operands[1], operands[2]);
    } else if (opcode == Opcode::Localloc) {
        push(stack_allocate(pop(), instruction.offset));
    } else {
        return false;
    }
    return true;
}

// Casts, boxes, code pointers and typed references.
bool Importer::import_object(const il::Instruction& instruction) {
    const auto type = [&] { return type_in(instruction); };
    const auto method = [&] { return method_in(instruction); };
    const auto typed_reference = [&] { return e_.types.well_known(WellKnown::TypedReference); };
    switch (instruction.opcode) {
    case Opcode::Castclass: push(cast(e_, type(), pop())); break;
    case Opcode::Isinst: push(cast_or_null(e_, type(), pop())); break;
    case Opcode::Box: import_box(type()); break;
    case Opcode::Unbox: push(e_.pointer_to(unbox(e_, type(), pop()))); break;
    case Opcode::UnboxAny:
        if (type()->is_value_type())
            push_loaded(type(), unbox(e_, type(), pop()));
        else
            push(cast(e_, type(), pop()));
        break;
    case Opcode::Ldftn: push(function_pointer(e_, method(), prefixes_.constraint)); break;
    case Opcode::Ldvirtftn: push(virtual_function_pointer(e_, method(), pop())); break;
    case Opcode::Mkrefany:
        push(make_struct(e_, typed_reference(), {{"_value", pop()}, {"_typeHandle", type_handle(e_, type())}}));
        break;
    case Opcode::Refanytype: push(field_of(e_, pop(), typed_reference(), "_typeHandle")); break;
    case Opcode::Refanyval: push(call_helper(e_, Helper::TypedReferenceValue, {type_handle(e_, type()), pop()})); break;
    default: return false;
    }
    return true;
}

bool Importer::import_array(const il::Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode < Opcode::Newarr || opcode > Opcode::Stelem) return false;
    if (opcode == Opcode::Ldlen) {
        const Value array = e_.checked_object(pop());
        push(e_.unary(Op::ZeroExtend, Type::I64, e_.length_of(array)));
        return true;
    }

    const bool names_type = instruction.info().operand == il::Operand::Type;
    const TypeDesc* element = names_type ? type_in(instruction) : storage_type(e_.types, access_in(opcode));
    if (opcode == Opcode::Newarr) {
        if (element->is_void() || element->is_byref() || element->is_byref_like())
            invalid_il("there can be no array of " + element->full_name());
        return push(new_array(e_, element->vector_type(), pop())), true;
    }

    const Operands operands = pop(instruction.info().pops);
    const Operand& array = operands[0];
    const Location location = array_element(e_, array, nullptr, element, operands[1]);
    if (operands.size() == 3) {
        store_element(e_, array, element, location, operands[2]);
    } else if (opcode == Opcode::Ldelema) {
        if (!prefixes_.read_only) check_element_type(e_, array, element);
        push(e_.pointer_to(location));
    } else {
        const bool is_declared = opcode == Opcode::LdelemRef && array.type && array.type->is_array() &&
                                 array.type->element()->is_reference_type();
        push_loaded(is_declared ? array.type->element() : element, location);
    }
    return true;
}

void Importer::import_call(const il::Instruction& instruction) {
    const auto pop_arguments = [&](const Signature& signature) {
        if (signature.convention == CallingConvention::VarArg)
            throw InputError("it passes a variable argument list (__arglist), which the runtime does not support");
        const bool pops_this = signature.has_this && !signature.explicit_this && instruction.opcode != Opcode::Newobj;
        return pop(signature.parameters.size() + pops_this);
    };
    const bool returns_next = prefixes_.tail && !reader_.at_end() && reader_.peek().opcode == Opcode::Ret;
    Frame* leaving = returns_next && !flow_.is_protected_or_handler() ? &frame_ : nullptr;
    if (instruction.opcode == Opcode::Calli) {
        const Signature signature = body_.signature(instruction.token());
        const Operand code = pop();
        Operands arguments = pop_arguments(signature);
        const MethodDesc* stub =
            body_.is_generated() ? nullptr : il::native_pointer_stub(e_.runtime, body_.owner(), signature);
        if (stub) arguments.push_back(code);
        Operand result = stub ? call(e_, stub, arguments) : call_pointer(e_, signature, code, arguments, leaving);
        if (!signature.result->is_void()) push(std::move(result));
        return;
    }

    const MethodDesc* method = method_in(instruction);
    Operands arguments = pop_arguments(method->signature());
    if (instruction.opcode == Opcode::Newobj) return push(construct(e_, method, std::move(arguments)));
    Operand result;
    if (prefixes_.constraint)
        result = call_constrained(e_, prefixes_.constraint, method, std::move(arguments), leaving);
    else if (method->array_method() != ArrayMethod::None)
        result = call_array_method(e_, method, arguments, prefixes_.read_only);
    else
        result = (instruction.opcode == Opcode::Callvirt ? call_virtual : call)(e_, method, arguments, leaving);
    if (!method->signature().result->is_void()) push(std::move(result));
}

void Importer::import_transfer(const il::Instruction& instruction) {
    using enum Condition;
    constexpr Condition kBranches[] = {Eq, Ge, Gt, Le, Lt, Ne, AboveEq, Above, BelowEq, Below};
    const auto branch = [&](Value test) { flow_.branch(test, instruction.target(), instruction.next); };
    prefixes_ = {};
    switch (instruction.opcode) {
    case Opcode::Br: return flow_.jump(instruction.target());
    case Opcode::Brtrue: return branch(e_.is_set(pop()));
    case Opcode::Brfalse: return branch(e_.compare(Eq, e_.is_set(pop()), e_.i32(0)));
    case Opcode::Switch: return flow_.switch_on(e_.scalar(pop(), Type::I32), instruction);
    case Opcode::Leave: return flow_.leave(instruction.target());
    case Opcode::Endfinally: return flow_.end_finally();
    case Opcode::Endfilter: return flow_.end_filter(e_.scalar(pop(), Type::I32));
    case Opcode::Rethrow: return flow_.rethrow();
    case Opcode::Throw: e_.append({.op = Op::Throw}, e_.scalar(pop(), Type::Ref)); return;
    case Opcode::Jmp:
    case Opcode::Ret:
        if (flow_.is_protected_or_handler()) invalid_il("the method returns from inside a try or a handler");
        if (instruction.opcode == Opcode::Jmp) import_jump(method_in(instruction));
        return frame_.leave(frame_.has_result() ? pop() : Operand());
    default: {
        const Operands both = pop(2);
        return branch(comparison(e_, kBranches[size_t(instruction.opcode) - size_t(Opcode::Beq)], both[0], both[1]));
    }
    }
}

const TypeDesc* Importer::type_in(const il::Instruction& instruction) const {
    const TypeDesc* type = body_.type(instruction.token());
    check_closed(type);
    return type;
}

const MethodDesc* Importer::method_in(const il::Instruction& instruction) const {
    const MethodDesc* method = body_.method(instruction.token());
    if (method->is_generic_definition()) invalid_il(method->full_name() + " lacks its type arguments");
    check_closed(method->owner());
    llvm::for_each(method->arguments(), check_closed);
    return method;
}

const FieldDesc* Importer::field_in(const il::Instruction& instruction) const {
    const FieldDesc* field = body_.field(instruction.token());
    check_closed(field->owner());
    return field;
}

void Importer::import_jump(const MethodDesc* target) {
    const Signature& signature = target->signature();
    const Operands arguments = frame_.load_arguments();
    if (arguments.size() != signature.parameters.size() + !target->is_static() ||
        signature.result->is_void() == frame_.has_result())
        invalid_il("jmp names a method of another signature");
    push(call(e_, target, arguments, &frame_));
}

// Generic code says `(T)(object)value` and `value is T t` where T turns out to be the value's own type.
void Importer::import_box(const TypeDesc* type) {
    const uint32_t after_box = reader_.offset();
    const auto skip = [&](Opcode opcode) {
        if (!next_is({opcode}) || body_.type(peek()->token()) != type) return false;
        reader_.next();
        return true;
    };
    skip(Opcode::Isinst);
    if (skip(Opcode::UnboxAny)) return;
    reader_.seek(after_box);
    push(box(e_, type, pop()));
}

// A small block of a fixed size that is allocated once is a slot, which keeps the frame simple and the method
// inlinable.
Operand Importer::stack_allocate(const Operand& bytes, uint32_t offset) {
    constexpr int64_t kLargestSlot = 1024;
    constexpr uint32_t kAlignment = 16;
    const Value size = convert(e_, {TypeKind::U8}, bytes);
    const int64_t fixed = e_.function.constant_bits(size).value_or(0);
    if (fixed <= 0 || fixed > kLargestSlot || outline_.in_loop[offset])
        return e_.emit({.op = Op::StackAlloc, .type = Type::I64, .detail = body_.init_locals}, size);

    const Value block = e_.function.slot_address(e_.function.add_slot({uint32_t(fixed), kAlignment}));
    if (body_.init_locals) fill_bytes(e_, block, e_.i32(0), size);
    return block;
}

Operand Importer::token_handle(uint32_t token) {
    switch (body_.token_kind(token)) {
    case TokenKind::Type: return type_handle(e_, check_bound(body_.type(token)));
    case TokenKind::Method:
        check_bound(body_.method(token)->owner());
        llvm::for_each(body_.method(token)->arguments(), check_bound);
        return method_handle(e_, body_.method(token));
    case TokenKind::Field: check_bound(body_.field(token)->owner()); return field_handle(e_, body_.field(token));
    }
    bug("an unknown kind of token");
}

Operands Importer::pop(size_t count) {
    if (stack_.size() < count) underflow();
    Operands operands(std::make_move_iterator(stack_.end() - count), std::make_move_iterator(stack_.end()));
    stack_.pop_back_n(count);
    return operands;
}

std::optional<il::Instruction> Importer::peek() const {
    if (reader_.at_end() || outline_.starts_block[reader_.offset()]) return std::nullopt;
    return reader_.peek();
}

bool Importer::next_is(std::initializer_list<Opcode> opcodes) const {
    const std::optional<il::Instruction> next = peek();
    return next && llvm::is_contained(opcodes, next->opcode);
}

bool Importer::can_borrow(const TypeDesc* type, bool from_variable) const {
    if (type->kind() != TypeKind::Struct) return false;
    return next_is({Opcode::Ldfld, Opcode::Stloc, Opcode::Ret, Opcode::Pop}) ||
           (from_variable && next_is({Opcode::Stfld, Opcode::Stobj, Opcode::Stelem}));
}

Location Importer::with_prefix(Location location) const {
    if (prefixes_.is_volatile && !prefixes_.may_be_unaligned) location.flags |= kVolatile;
    return location;
}

void Importer::push_loaded(const TypeDesc* type, const Location& from) {
    push(e_.load_value(type, with_prefix(from), !prefixes_.is_volatile && can_borrow(type, false)));
}

Function import_body(Runtime& runtime, const MethodDesc* method, const il::Body& body,
                     const il::MethodSource* source = nullptr) {
    const Outline outline(body);
    for (Widenings widenings;;) {
        Function function(&runtime, method);
        function.is_debuggable = source != nullptr;
        if (Importer(function, body, outline, widenings, source).run()) return function;
    }
}

// A method that has no body of its own needs one all the same when its address is taken.
Function import_expansion(Runtime& runtime, const MethodDesc* method) {
    Function function(&runtime, method);
    Emitter e(function);
    Frame frame(e);
    frame.leave(call(e, method, frame.load_arguments()));
    function.remove_unreachable_blocks();
    return function;
}

} // namespace
} // namespace import

Function import_method(Runtime& runtime, const MethodDesc* method, const il::MethodSource* source) {
    if (import::is_always_expanded(runtime, method) || method->array_method() != ArrayMethod::None)
        return import::import_expansion(runtime, method);
    return import::import_body(runtime, method, il::body_to_compile(runtime, method), source);
}

Function import_failure(Runtime& runtime, const MethodDesc* method, const ResolveError& error) {
    return import::import_body(runtime, method, il::failing_body(method, error));
}

} // namespace aotc
