// Writes the IL that moves one value between its managed place and its native one, in either direction, and that frees
// what the native one owns. Native memory must start as zero, so that it can be released however far a conversion got.
#pragma once

#include "frontend/il/emitter.h"
#include "frontend/il/interop/form.h"
#include "frontend/il/supplied/synthetic.h"

#include <functional>

namespace aotc::il {

// Pushes an address. Native places never move.
using Place = std::function<void()>;

Place place_of(Emitter& il, Variable variable);

class Converter {
public:
    // The form must outlive the converter.
    Converter(Emitter& il, const Form& form, Place managed, Place native);

    void to_native() const;
    void from_native() const;
    void release() const;

    // The steps of those for a form that points to a copy: making room on one side, and filling it from the other.
    void allocate() const;
    void write() const;
    void create() const;
    void read() const;

    // Of an Array: the number of native elements. `allocate` sets it, and `create` must find it set.
    [[nodiscard]] Variable length() const { return length_; }
    // Of a Custom form: pushes its ICustomMarshaler, and gives the method of that interface to call.
    const MethodDesc* push_marshaler(std::string_view method) const;

private:
    using Step = void (Converter::*)() const;

    void load_managed() const;
    void load_native() const;
    void store_managed(llvm::function_ref<void()> value) const;
    void store_native(llvm::function_ref<void()> value) const;
    void if_managed(llvm::function_ref<void()> action) const;
    void if_native(llvm::function_ref<void()> action) const;
    void for_each_element(Step step) const;
    void new_object() const;
    void write_fixed_array() const;
    void check_handle_unchanged() const;
    void call_record_stub(Synthetic stub) const;
    [[nodiscard]] Converter target() const;

    Emitter& il_;
    const Form& form_;
    Place managed_, native_;
    Variable length_{};
};

// Converts `count` elements that follow each other on both sides.
void convert_elements(Emitter& il, const Form& element, const Place& managed, const Place& native,
                      llvm::function_ref<void()> count, void (Converter::*step)() const);

// Calls the method of InteropHelpers, or else the one of Marshal that has one parameter. Where a helper asks how to
// treat characters that ANSI lacks, this gives the defaults.
void call_interop_helper(Emitter& il, std::string_view name);

// The method RecordToNative, RecordFromNative or RecordRelease of a struct or class, in the signature that Marshal
// expects: from the source to the destination, a struct by reference, and native memory as a `ref byte`.
const MethodDesc* record_stub(const TypeDesc* type, Synthetic kind);

} // namespace aotc::il
