// Decides which objects live on the stack. That rests on the final IR of callees, so it follows all optimization.
#include "backend/driver/stages.h"
#include "opt/phase_table.h"
#include "opt/program/stack_objects.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace aotc {

void place_objects(Compilation& compilation, const Reachable& needed) {
    if (!compilation.pipeline.is_enabled(phase::StackObjects, false)) return;
    const auto body_of = [&](const MethodDesc* method) -> Function& { return *compilation.jobs[method].optimized.ir; };
    std::vector<llvm::SmallVector<StackObject, 0>> found(needed.methods.size());
    compilation.workers.for_each(found.size(), [&](size_t index) {
        const MethodDesc* method = needed.methods[index];
        if (compilation.jobs[method].effort >= Effort::Normal)
            found[index] = find_stack_objects(body_of(method), needed, body_of);
    });

    llvm::SetVector<const MethodDesc*> changed;
    for (const auto [method, objects] : llvm::zip_equal(needed.methods, found)) {
        for (const StackObject& object : objects) {
            put_on_stack(body_of(method), object);
            changed.insert(method);
            for (const auto [callee, write] : object.writes) {
                if (!callee) continue;
                allow_stack_destination(body_of(callee), write);
                changed.insert(callee);
            }
        }
    }
    for (const MethodDesc* method : changed) body_of(method) = body_of(method).clone();
}

} // namespace aotc
