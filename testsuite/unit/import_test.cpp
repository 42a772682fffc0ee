// The importer, on the real class library.
#include "frontend/runtime/runtime.h"
#include "opt/import/import.h"
#include "opt/ir/verifier.h"
#include "opt/phases/phases.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

using namespace aotc;
using testing::pack_types;
using testing::type_named;

namespace {

size_t count_ops(const Function& function, Op op) {
    size_t count = 0;
    for (const Block block : function.reverse_post_order())
        count += llvm::count_if(function[block].insts, [&](Value value) { return function[value].op == op; });
    return count;
}

} // namespace

TEST_CASE("the methods of the class library import to sound IR") {
    Runtime runtime(pack_types(), TargetFacts(), {});
    size_t imported = 0;
    for (const char* name :
         {"System.Private.CoreLib", "System.Text.Json", "System.Net.Http", "Microsoft.VisualBasic.Core"}) {
        for (const TypeDesc* type : pack_types().get_assembly(name)->types()) {
            if (type->is_generic_definition() || type->name_space().starts_with("System.Runtime.Intrinsics")) continue;
            for (const MethodDesc* method : type->methods()) {
                if (!method->has_il() || method->is_generic() ||
                    method->signature().convention == CallingConvention::VarArg)
                    continue;
                try {
                    Function function = import_method(runtime, method);
                    verify(function);
                    promote_slots(function);
                    verify(function);
                    ++imported;
                } catch (const std::exception& error) {
                    FAIL_CHECK(method->full_name() << ": " << std::string(error.what()));
                }
            }
        }
    }
    CHECK(imported > 25'000);
}

TEST_CASE("a test of a generic argument folds, and its dead branches are not imported") {
    Runtime runtime(pack_types(), TargetFacts(), {});
    const MethodDesc* is_supported =
        type_named("System.Runtime.Intrinsics.Vector128`1[System.Int16]")->get_method("get_IsSupported");
    const Function function = import_method(runtime, is_supported);
    CHECK(count_ops(function, Op::Call) == 0);
    CHECK(count_ops(function, Op::Branch) == 0);
}
