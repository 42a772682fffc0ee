// The types and methods that shared code is written in. All reference types have one layout, so one body can serve
// every instantiation over them. It speaks of the *placeholders* __T0, __T1..., which stand for the types of a
// *context* that it is given at run time. They are classes without members, so the type system needs no new rules.
//
// What mentions a placeholder is *canonical*. What holds of its relations to other types need not hold at run time,
// except that a cast that succeeds still does.
//
// The *leaves* of a type or method are its generic arguments and elements of reference types, and those of the structs
// among them. Its *shape* has a new placeholder for each, from left to right: the shape of
// List<KeyValuePair<string, __T3[]>> is List<KeyValuePair<__T0, __T1>>, and its leaves are string and __T3[].
#pragma once

#include "frontend/types/signature.h"

#include <string_view>

namespace aotc {

// Holds the parts of compiled programs that are written in C# (aotc/*.cs).
constexpr std::string_view kSupportAssembly = "Aotc.Support";

bool is_canonical(const MethodDesc* method);

using Leaves = llvm::SmallVector<const TypeDesc*, 4>;

// All arrays but vectors have the shape __T0[,], whose code never asks for the element, and so no leaves.
Leaves leaves_of(const TypeDesc* type);
Leaves leaves_of(TypeList arguments);
const TypeDesc* shape_of(const TypeDesc* type);
// As generic arguments, whose placeholders start at `first`.
Leaves shapes_of(TypeList arguments, unsigned first);

// A method without metadata is its own shape, and its leaves are those of whoever named it.
Leaves leaves_of(const MethodDesc* method);
const MethodDesc* shape_of(const MethodDesc* method);

// The same type with Object for each leaf, which is enough for code that only moves its values.
const TypeDesc* without_leaves(const TypeDesc* type);

// Whether they are one type in some context, as far as their outlines tell.
bool may_be_same(const TypeDesc* a, const TypeDesc* b);

} // namespace aotc
