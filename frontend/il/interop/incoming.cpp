// The stub through which native code calls a delegate. CoreLib hands out a thunk for each delegate, which notes in the
// thread whose it is and jumps here. The caller owns what it passes, and whatever the stub allocates for it.
#include "frontend/il/interop/crossing.h"
#include "frontend/il/supplied/generators.h"

namespace aotc::il {
namespace {

using Kind = Form::Kind;
using Step = std::function<void()>;

class Incoming {
public:
    Incoming(Emitter& il, const TypeDesc* delegate, const TargetFacts& target)
        : il_(il), delegate_(delegate), crossing_(delegate_crossing(delegate, target)) {}

    void emit() {
        const TypeDesc* thunks = core_type(il_.types(), "System.Runtime.InteropServices.PInvokeMarshal");
        const Variable callee = il_.local(delegate_);
        il_.call(thunks->get_method("GetCurrentCalleeDelegate")->instantiate(delegate_)).store(callee);
        for (const auto& [index, parameter] : llvm::enumerate(crossing_.parameters))
            blame(parameter.label, [&] { prepare(parameter, unsigned(index)); });

        il_.load(callee);
        for (const Step& argument : arguments_) argument();
        il_.op(Opcode::Callvirt, delegate_->get_method("Invoke"));
        const auto result = crossing_.result ? std::optional(il_.local(crossing_.result->form.type)) : std::nullopt;
        if (result) il_.store(*result);
        for (const Step& step : after_call_) step();
        if (result) blame(crossing_.result->label, [&] { push_native(crossing_.result->form, *result); });
        il_.ret();
    }

private:
    static void check_supported(const Form& form) {
        if (llvm::is_contained({Kind::Handle, Kind::HandleRef, Kind::Custom, Kind::Builder}, form.kind))
            unmarshallable("a callback cannot take or return a " + form.type->full_name() +
                           (form.kind == Kind::Custom ? " through a custom marshaler" : ""));
    }

    void prepare(const Crossing::Value& parameter, unsigned argument) {
        const Form& form = parameter.form;
        const bool by_reference = parameter.is_by_reference;
        check_supported(form);
        if (form.kind == Kind::Bits) {
            arguments_.emplace_back([=, this] { il_.argument(argument); });
            return;
        }
        const Variable managed = il_.local(form.type);
        const Place native = [=, this] { by_reference ? il_.argument(argument) : il_.argument_address(argument); };
        const Converter converter(il_, form, place_of(il_, managed), native);
        arguments_.emplace_back([=, this] { by_reference ? il_.address(managed) : il_.load(managed); });
        if (parameter.goes_in || !by_reference)
            crossing_.set_length(il_, parameter, converter, [&](unsigned index) { il_.argument(index); });

        if (by_reference) {
            if (parameter.goes_in) unless_null(argument, [&] { converter.from_native(); });
            if (parameter.comes_out)
                after_call_.emplace_back([=, this, &parameter] { replace(parameter, argument, converter); });
        } else if (form.points_to_copy()) {
            converter.create();
            if (parameter.goes_in) converter.read();
            if (parameter.comes_out) after_call_.emplace_back([=] { converter.write(); });
        } else {
            converter.from_native();
        }
    }

    void replace(const Crossing::Value& parameter, unsigned argument, const Converter& converter) {
        unless_null(argument, [&] {
            if (parameter.goes_in) converter.release();
            if (parameter.form.points_to_copy()) il_.argument(argument).null_pointer().op(Opcode::StindI);
            converter.to_native();
        });
    }

    void unless_null(unsigned argument, llvm::function_ref<void()> action) {
        const Label done = il_.label();
        il_.argument(argument).branch(Opcode::Brfalse, done);
        action();
        il_.place(done);
    }

    void push_native(const Form& form, Variable managed) {
        check_supported(form);
        const Variable native = il_.local(passed_type(form));
        Converter(il_, form, place_of(il_, managed), place_of(il_, native)).to_native();
        il_.load(native);
    }

    Emitter& il_;
    const TypeDesc* delegate_;
    const Crossing crossing_;
    std::vector<Step> arguments_, after_call_;
};

} // namespace

void emit_callback(Emitter& il, const TargetFacts& target) { Incoming(il, il.method()->owner(), target).emit(); }

} // namespace aotc::il
