// Converts the arguments and the result of a P/Invoke between their managed and native forms.
#pragma once

#include "frontend/il/emitter.h"

#include <functional>

namespace aotc::il {

// Writes its part of the stub that is the emitter's method. Call the members in the order of their declarations.
class Marshaller {
public:
    // Writes the code that prepares the arguments. Throws InputError, naming the parameter, if aotc cannot marshal one.
    explicit Marshaller(Emitter& il);

    // Only of types that pass as they lie in memory, and hold no references.
    const Signature& native_signature() const { return native_; }

    void push_arguments();
    void save_result();
    // Copies results back, releases what the arguments took, and returns.
    void finish();

private:
    struct Parameter;
    enum class Form : uint8_t;
    using Step = std::function<void()>;

    Parameter describe(unsigned position) const;
    [[noreturn]] void reject(const Parameter& parameter) const;
    std::optional<Form> form_of(const TypeDesc* type, const Parameter& parameter) const;
    bool is_wide(const Parameter& parameter) const;
    const TypeDesc* native_type(Form form, const TypeDesc* type) const;
    Emitter& to_native(Form form);
    Emitter& from_native(Form form);
    Variable native_local(Form form, const TypeDesc* type);
    const MethodDesc* helper(std::string_view name) const;

    // Each of these leaves the native argument on the stack, and returns its type.
    const TypeDesc* pass(const Parameter& parameter);
    const TypeDesc* pass_reference(const Parameter& parameter);
    const TypeDesc* pass_object_data(const Parameter& parameter, const MethodDesc* data_reference);
    const TypeDesc* pass_builder(const Parameter& parameter);
    const TypeDesc* pass_safe_handle(const Parameter& parameter);
    const TypeDesc* pin();

    void prepare_result(const Parameter& parameter);
    Variable receive_safe_handle(const Parameter& parameter, const TypeDesc* type, Variable handle);

    Emitter& il_;
    bool converts_; // false under DisableRuntimeMarshalling
    Label start_;
    Signature native_;
    llvm::SmallVector<Variable, 8> arguments_;
    std::optional<Variable> native_result_, result_;
    std::vector<Step> after_call_, clean_up_;
};

} // namespace aotc::il
