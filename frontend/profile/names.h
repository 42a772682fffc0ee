// How profiles name methods. Types go by TypeDesc::full_name, and the targets of calls by MethodDesc::full_name. No
// name holds an assembly or a token, so names outlive a rebuild.
#pragma once

#include "frontend/types/signature.h"

#include <string>
#include <string_view>

namespace aotc::profile {

// "System.Collections.Generic.List`1::ConvertAll`1(System.Converter<!0,!!0>):System.Collections.Generic.List<!!0>"
std::string definition_name(const MethodDesc* method);

// "System.String;System.Int32": the owner's arguments, then the method's. Empty without any.
std::string instantiation_name(const MethodDesc* method);
// The same with System.__Canon for each reference type, as the JIT shares code.
std::string shared_instantiation_name(const MethodDesc* method);

// C# numbers lambdas, closures and iterators by their method's place in its class, which any new member shifts. This
// leaves those numbers out: "<Main>b__3_0" becomes "<Main>b___0".
std::string without_ordinals(std::string_view name);

} // namespace aotc::profile
