#include "opt/program/cast_codes.h"

#include "frontend/runtime/dispatch.h"
#include "frontend/types/casting.h"
#include "frontend/types/type_desc.h"
#include "opt/program/hierarchy.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace aotc {

CastCodes::CastCodes(const Hierarchy& hierarchy, llvm::ArrayRef<const TypeDesc*> tested) {
    std::array<uint8_t, kCompleteByte> last_values{};
    for (const TypeDesc* type : tested) {
        const llvm::ArrayRef<const TypeDesc*> candidates = hierarchy.instances_of(type);
        if (type->is_object() || (candidates.size() <= 1 && !has_lenient_casts(type))) continue;
        const auto instances = llvm::make_filter_range(candidates, [&](const TypeDesc* each) {
            return !each->is_canonical() && (!casts_dynamically(each) || can_cast(each, type));
        });
        uint64_t taken = 0;
        for (const TypeDesc* instance : instances) taken |= words_.lookup(instance);
        for (uint8_t byte = 0; byte < kCompleteByte; ++byte) {
            if (uint8_t(taken >> 8 * byte) != 0 || last_values[byte] == UINT8_MAX) continue;
            codes_[type] = {byte, ++last_values[byte]};
            for (const TypeDesc* instance : instances) words_[instance] |= uint64_t(last_values[byte]) << 8 * byte;
            break;
        }
    }
}

std::optional<CastCodes::Code> CastCodes::code_of(const TypeDesc* tested) const {
    const auto found = codes_.find(tested);
    return found == codes_.end() ? std::nullopt : std::optional(found->second);
}

uint64_t CastCodes::word_of(const TypeDesc* constructed) const {
    return words_.lookup(constructed) | uint64_t(!casts_dynamically(constructed)) << 8 * kCompleteByte;
}

} // namespace aotc
