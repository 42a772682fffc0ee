// The code that joins shared code and the support assembly's type builder to the rest of the program.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string_view>

namespace aotc {

class MethodDesc;
class TypeSystem;

namespace il {

class Emitter;

// A method of a class of the support assembly.
const MethodDesc* support_method(TypeSystem& types, std::string_view type, std::string_view name);

// Where a thunk enters a shared method: it takes the thunk's context, and calls the method. If `is_boxed`, it takes a
// box where the method takes the address of the value.
const MethodDesc* shared_entry(const MethodDesc* shape, bool is_boxed);
bool is_shared_entry(const MethodDesc* method);

// Whether a call of it stands for the address of the TemplateTable.
bool gives_template_table(const MethodDesc* method);

// A method of the pack that turns to one of Aotc.ReflectionHooks. It finds that in the TemplateTable, so only programs
// that can reflect have the builder's code.
struct Hook {
    // When the hook runs, beside the pack's own code. The second of the two runs only if the first gives 0 or null.
    enum class Order : uint8_t { Instead, First, Last };
    std::string_view type, method, hook;
    Order order;
    bool needs_templates = true;
};
llvm::ArrayRef<Hook> hooks(); // in the order of the table
const Hook* find_hook(const MethodDesc* method);

// For the other generators.
void emit_shared_entry(Emitter& il);
bool emit_hooked(Emitter& il);
bool emit_shared_activator(Emitter& il);

} // namespace il
} // namespace aotc
