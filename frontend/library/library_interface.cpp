#include "frontend/library/library_interface.h"

#include "frontend/errors.h"
#include "frontend/library/c_types.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aotc {
namespace {

// Empty for a parameter that has none.
std::vector<std::string> parameter_names(const MethodDesc* method) {
    const auto declared = method->assembly()->module().parameter_names_of(method->token().row());
    std::vector<std::string> names(declared.begin(), declared.end());
    names.resize(method->signature().parameters.size());
    return names;
}

std::optional<std::string> signature_problem(const MethodDesc* method) {
    const Signature& signature = method->signature();
    if (signature.convention == CallingConvention::VarArg) return "it takes __arglist";
    if (const auto problem = passing_problem(signature.result)) return "its result: " + *problem;
    for (const auto [type, name] : llvm::zip_equal(signature.parameters, parameter_names(method)))
        if (const auto problem = passing_problem(type)) return "parameter '" + name + "': " + *problem;
    return std::nullopt;
}

std::optional<std::string> export_problem(const Export& exported) {
    const MethodDesc* method = exported.method;
    if (!is_c_name(exported.name))
        return "that is not a name which C and C++ allow for a function\n  give it another EntryPoint";
    if (!method->is_static() || method->is_abstract()) return "it is not a static method with a body";
    if (method->is_generic() || method->owner()->is_generic_definition()) return "it is generic, or its type is";
    return signature_problem(method);
}

void check_exports(const Assembly* library, llvm::ArrayRef<Export> exports) {
    std::vector<std::string> errors;
    for (const Export& exported : exports)
        if (const auto problem = export_problem(exported))
            errors.push_back(llvm::formatv("{0}: cannot export {1} as \"{2}\": {3}", library->path(),
                                           exported.method->full_name(), exported.name, *problem));
    if (!errors.empty()) throw InputError(llvm::join(errors, "\nerror: "));
}

} // namespace

LibraryInterface describe_library(Runtime& runtime) {
    const Assembly* library = runtime.types.entry_assembly();
    std::vector<Export> exports = runtime.exports();
    std::erase_if(exports, [&](const Export& exported) {
        return exported.method->assembly() != library || exported.method->is_synthetic();
    });
    check_exports(library, exports);

    LibraryInterface described;
    for (const Export& exported : exports) described.exports.push_back(exported.name);
    CTypes types(described.exports);
    std::string prototypes;
    for (const auto& [name, method] : exports)
        prototypes += types.prototype(name, method->signature(), parameter_names(method)) + ";\n";
    described.declarations = types.definitions() + prototypes;
    return described;
}

} // namespace aotc
