// Sets of kinds of member. The bits are those of .NET's DynamicallyAccessedMemberTypes.
#pragma once

#include <cstdint>

namespace aotc::reflection {

using Members = uint32_t;

// Public methods, fields, properties and events include those of base classes. The rest do only with kInherited.
constexpr Members kDefaultConstructor = 1, kPublicConstructors = 3, kOtherConstructors = 4;
constexpr Members kPublicMethods = 8, kOtherMethods = 0x10;
constexpr Members kPublicFields = 0x20, kOtherFields = 0x40;
constexpr Members kPublicNestedTypes = 0x80, kOtherNestedTypes = 0x100;
constexpr Members kPublicProperties = 0x200, kOtherProperties = 0x400;
constexpr Members kPublicEvents = 0x800, kOtherEvents = 0x1000;
constexpr Members kInterfaces = 0x2000; // every MethodTable lists those

constexpr Members kInheritedOtherConstructors = 0x4000, kInheritedOtherMethods = 0x8000;
constexpr Members kInheritedOtherFields = 0x1'0000, kInheritedOtherNestedTypes = 0x2'0000;
constexpr Members kInheritedOtherProperties = 0x4'0000, kInheritedOtherEvents = 0x8'0000;
constexpr Members kInheritedPublicConstructors = 0x10'0000, kInheritedPublicNestedTypes = 0x20'0000;
constexpr Members kInherited = 0x3F'C000;

// What a look-up of one kind may find.
constexpr Members kConstructors = kPublicConstructors | kOtherConstructors;
constexpr Members kMethods = kPublicMethods | kOtherMethods | kInheritedOtherMethods;
constexpr Members kFields = kPublicFields | kOtherFields | kInheritedOtherFields;
constexpr Members kNestedTypes = kPublicNestedTypes | kOtherNestedTypes;
constexpr Members kProperties = kPublicProperties | kOtherProperties | kInheritedOtherProperties;
constexpr Members kEvents = kPublicEvents | kOtherEvents | kInheritedOtherEvents;
constexpr Members kAnyMember = kConstructors | kMethods | kFields | kNestedTypes | kProperties | kEvents;

constexpr Members kPublic =
    kPublicConstructors | kPublicMethods | kPublicFields | kPublicNestedTypes | kPublicProperties | kPublicEvents;
// Also all that the type's bases, interfaces and nested types have.
constexpr Members kEverything = ~Members(0);

// Whether whoever asks for `wanted` may rely on a promise of `promised`.
constexpr bool covers(Members promised, Members wanted) {
    return (wanted & ~(promised | kInherited | kInterfaces)) == 0;
}

} // namespace aotc::reflection
