// The variants of the C convention that a declaration can ask for. A native signature carries them as the modifiers
// System.Runtime.CompilerServices.CallConvNAME, as a function pointer's does.
#pragma once

#include "frontend/types/signature.h"

namespace aotc::il {

// Of a C++ member function. Some systems return its structs in another way.
inline constexpr std::string_view kMemberFunction = "MemberFunction";

// Whether the CallConvs of the method's UnmanagedCallConv or UnmanagedCallersOnly have the name.
bool declares_convention(const MethodDesc* method, std::string_view name);
// By that name or by the older one, Thiscall.
bool declares_member_function(const MethodDesc* method);

Signature with_convention(Signature signature, std::string_view name);
// Of a method that native code calls.
Signature callback_signature(const MethodDesc* method);

} // namespace aotc::il
