// Where a new object meets others at a phi, nothing is known of it afterwards, and it has escaped. That is the fate of
// most enumerators: one way of GetEnumerator makes one, and another returns an empty one or makes a virtual call.
#pragma once

namespace aotc {

class Function;

// Gives one such object its own copy of the code that uses the phi, if any is worth that. Returns whether it did.
bool separate_new_object(Function& function);

} // namespace aotc
