// `start` makes a buffer in its own frame, where the collector is told to look, and calls `run`. That loops, calling
// the `resume` of each call that waits in the buffer, which takes the arguments out and makes an ordinary call.
//
// When a chain of jumps from that call arrives at `run` again, only a return lies between it and the loop, so it
// returns and leaves the next call to the loop. It knows by the address of its own local: `resume` has just called it
// from the same depth, to learn what that address will be. Entered from anywhere else, `run` starts a loop of its own.
//
// A buffer is in use only from `stash` to `resume`, between which no other code runs, so nested loops share one.
#include "frontend/il/supplied/relay.h"

#include "frontend/il/reader.h"
#include "frontend/il/supplied/synthetic.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace aotc::il {
namespace {

// The words of a buffer. Each word of the arguments has a place after these, and one before them for a reference.
enum Word : int32_t { kCapacity, kExpectedAddress, kResume, kCode, kFirstArgument };

constexpr uint32_t kLeastCapacity = 16;
constexpr int32_t kWordSize = kPointerSize;

const MethodDesc* part(Synthetic kind, std::string_view name, const Signature& signature, const MethodDesc* subject) {
    return synthesize(kind, signature.result->system().well_known(WellKnown::Object), name, signature, subject,
                      kind == Synthetic::RelayStash ? 0 : metadata::impl_flags::kNoInlining);
}

const MethodDesc* run_for(const TypeDesc* result) {
    TypeSystem& types = result->system();
    return part(Synthetic::RelayRun, "RunTailCalls",
                {result, {types.well_known(WellKnown::IntPtr), types.well_known(WellKnown::Boolean)}}, nullptr);
}

uint32_t words_in(const TypeDesc* type) { return llvm::divideCeil(type->size(), kPointerSize); }

class Writer {
public:
    explicit Writer(Emitter& il) : il_(il), buffer_(il.local(il.type(WellKnown::IntPtr))) {}

    void stash() {
        const MethodDesc* start = subject_of(il_.method());
        const TypeList arguments = arguments_of(start);
        const Label no_room = il_.label();
        il_.argument(arguments.size() + 1).op(Opcode::LdindI).op(Opcode::Dup).store(buffer_);
        il_.branch(Opcode::Brfalse, no_room);
        load(kCapacity).int32(capacity_for(arguments)).op(Opcode::ConvI).branch(Opcode::Blt, no_room);

        for_each_piece(arguments, [&](unsigned argument, uint32_t offset, const TypeDesc* type, int32_t word) {
            address(word).argument_address(argument).int32(int32_t(offset)).op(Opcode::Add);
            il_.op(Opcode::Ldobj, type).op(Opcode::Stobj, type);
        });
        address(kCode).argument(arguments.size()).op(Opcode::StindI);
        address(kResume).op(Opcode::Ldftn,
                            part(Synthetic::RelayResume, "ResumeTailCall", resume_signature(start), start));
        il_.op(Opcode::StindI).load(buffer_).ret().place(no_room).null_pointer().ret();
    }

    void start() {
        const MethodDesc* method = il_.method();
        const TypeList arguments = arguments_of(method);
        const int32_t capacity = capacity_for(arguments);
        const auto cell = unsigned(arguments.size() + 1);
        const TypeDesc* imports = core_type(il_.types(), "System.Runtime.RuntimeImports");
        const TypeDesc* registration_type = core_type(il_.types(), "System.Runtime.GCFrameRegistration");
        const Variable registration = il_.local(registration_type), outer = il_.local(il_.type(WellKnown::IntPtr));
        const auto tell_collector = [&](std::string_view what) {
            il_.address(registration).op(Opcode::ConvU).call(imports->get_method(what));
        };

        il_.int32((2 * capacity + kFirstArgument) * kWordSize).op(Opcode::Localloc);
        il_.int32(capacity * kWordSize).op(Opcode::Add).store(buffer_);
        address(kCapacity).int32(capacity).op(Opcode::ConvI).op(Opcode::StindI);
        address(-capacity).int32(capacity).int32(/*may point into objects*/ true);
        il_.op(Opcode::Newobj, registration_type->get_method(".ctor")).store(registration);
        tell_collector("RhRegisterForGCReporting");
        il_.argument(cell).op(Opcode::LdindI).store(outer).argument(cell).load(buffer_).op(Opcode::StindI);

        const Label body = il_.label();
        il_.place(body)
            .arguments_from(0)
            .call(stash_for(method))
            .int32(false)
            .call(run_for(method->signature().result));
        keep_result();
        il_.finally(body, [&] {
            il_.argument(cell).load(outer).op(Opcode::StindI);
            tell_collector("RhUnregisterForGCReporting");
        });
        return_result();
    }

    void run() {
        const TypeDesc* pointer = il_.type(WellKnown::IntPtr);
        const Variable mark = il_.local(pointer), outer = il_.local(pointer), resume = il_.local(pointer);
        const Label is_real = il_.label(), loop = il_.label(), next = il_.label(), done = il_.label();
        il_.argument(0).store(buffer_).argument(1).branch(Opcode::Brfalse, is_real);
        address(kExpectedAddress).address(mark).op(Opcode::ConvU).op(Opcode::StindI).branch(Opcode::Br, done);

        il_.place(is_real);
        load(kExpectedAddress).op(Opcode::Dup).store(outer).address(mark).op(Opcode::ConvU).branch(Opcode::Beq, done);
        il_.place(loop).op(Opcode::Nop).place(next);
        load(kResume).store(resume);
        address(kResume).null_pointer().op(Opcode::StindI);
        il_.load(buffer_).load(resume).op(Opcode::Calli, resume_signature(il_.method()));
        keep_result();
        load(kResume).branch(Opcode::Brtrue, next);
        il_.finally(loop, [&] { address(kExpectedAddress).load(outer).op(Opcode::StindI); });
        il_.place(done);
        return_result();
    }

    // The call goes through a pointer so that nothing is inlined here, whose calls would come from this depth too.
    void resume() {
        const MethodDesc* start = subject_of(il_.method());
        const Signature callee = {start->signature().result, llvm::to_vector<4>(arguments_of(start))};
        llvm::SmallVector<Variable, 8> arguments;
        for (const TypeDesc* type : callee.parameters) arguments.push_back(il_.local(type));
        il_.argument(0).op(Opcode::Dup).store(buffer_).int32(true).call(run_for(callee.result));
        keep_result();
        for_each_piece(callee.parameters, [&](unsigned argument, uint32_t offset, const TypeDesc* type, int32_t word) {
            il_.address(arguments[argument]).int32(int32_t(offset)).op(Opcode::Add);
            address(word).op(Opcode::Ldobj, type).op(Opcode::Stobj, type);
            if (word < 0) address(word).op(Opcode::Initobj, type);
        });
        for (const Variable argument : arguments) il_.load(argument);
        load(kCode).op(Opcode::Calli, callee).ret();
    }

    static const MethodDesc* stash_for(const MethodDesc* start) {
        const TypeDesc* pointer = start->system().well_known(WellKnown::IntPtr);
        return part(Synthetic::RelayStash, "StashTailCall", {pointer, start->signature().parameters}, start);
    }

private:
    static TypeList arguments_of(const MethodDesc* start) {
        return TypeList(start->signature().parameters).drop_back(2);
    }

    static Signature resume_signature(const MethodDesc* like) {
        return {like->signature().result, {like->system().well_known(WellKnown::IntPtr)}};
    }

    // Powers of two, so that a chain outgrows its buffer only a few times.
    static int32_t capacity_for(TypeList arguments) {
        uint32_t words = 0;
        for (const TypeDesc* type : arguments) words += words_in(type);
        return int32_t(std::bit_ceil(std::max(words, kLeastCapacity)));
    }

    // An argument without references is one piece, and any other is a piece for each word.
    void for_each_piece(TypeList arguments,
                        llvm::function_ref<void(unsigned, uint32_t, const TypeDesc*, int32_t)> visit) const {
        int32_t word = 0;
        for (const auto [index, type] : llvm::enumerate(arguments)) {
            if (!type->contains_gc_pointers()) {
                visit(index, 0, type, kFirstArgument + word);
                word += int32_t(words_in(type));
                continue;
            }
            const llvm::ArrayRef<GcSlot> slots = type->gc_slots();
            for (uint32_t offset = 0; offset < type->size(); offset += kPointerSize, ++word) {
                const GcSlot* slot = std::ranges::find(slots, offset, &GcSlot::offset);
                if (slot == slots.end())
                    visit(index, offset, il_.type(WellKnown::IntPtr), kFirstArgument + word);
                else if (slot->kind == GcKind::Object)
                    visit(index, offset, il_.type(WellKnown::Object), -1 - word);
                else
                    visit(index, offset, il_.type(WellKnown::Byte)->byref_type(), -1 - word);
            }
        }
    }

    Emitter& address(int32_t word) { return il_.load(buffer_).int32(word * kWordSize).op(Opcode::Add); }
    Emitter& load(Word word) { return address(word).op(Opcode::LdindI); }

    void keep_result() {
        const TypeDesc* type = il_.method()->signature().result;
        if (type->is_void()) return;
        result_ = il_.local(type);
        il_.store(*result_);
    }

    void return_result() { (result_ ? il_.load(*result_) : il_).ret(); }

    Emitter& il_;
    const Variable buffer_;
    std::optional<Variable> result_;
};

} // namespace

Relay relay_for(const Signature& signature) {
    Signature extended = signature;
    extended.parameters.append(2, signature.result->system().well_known(WellKnown::IntPtr));
    const MethodDesc* start = part(Synthetic::RelayStart, "StartTailCalls", extended, nullptr);
    return {Writer::stash_for(start), start, run_for(signature.result)};
}

void emit_relay_part(Emitter& il) {
    Writer writer(il);
    switch (kind_of(il.method())) {
    case Synthetic::RelayStash: return writer.stash();
    case Synthetic::RelayStart: return writer.start();
    case Synthetic::RelayRun: return writer.run();
    default: return writer.resume();
    }
}

bool makes_tail_calls(const MethodDesc* method) {
    if (!method->has_il()) return false;
    const Body body = read_body(method);
    for (Reader reader(body); !reader.at_end();)
        if (llvm::is_contained({Opcode::Tail, Opcode::Jmp}, reader.next().opcode)) return true;
    return false;
}

} // namespace aotc::il
