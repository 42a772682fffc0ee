// Identity, layout, casting and dispatch, on types of the pack.
#include "frontend/types/casting.h"
#include "frontend/types/virtuals.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

namespace aotc::testing {
namespace {

// An instantiation of a type in System.Collections.Generic.
std::string collection(const std::string& name, const std::string& argument) {
    return "System.Collections.Generic." + name + "`1[" + argument + "]";
}

uint32_t offset_of(std::string_view type, std::string_view field) {
    return type_named(type)->get_field(field)->offset();
}

bool casts(std::string_view from, std::string_view to) { return can_cast(type_named(from), type_named(to)); }

std::string target_of(std::string_view receiver, std::string_view owner, std::string_view method) {
    VirtualTarget target = resolve_virtual(type_named(receiver), type_named(owner)->get_method(method));
    return target ? target.method->owner()->full_name() : "none";
}

} // namespace

TEST_CASE("a type has one identity, and one hash in every type system") {
    std::string name = collection("List", "System.Int32[]");
    const TypeDesc* list = type_named(name);
    CHECK(list ==
          type_named(
              "System.Collections.Generic.List`1[[System.Int32[], System.Runtime]], System.Collections, Version=1.0"));
    CHECK(list->get_method("Add")->full_name() ==
          "System.Collections.Generic.List<System.Int32[]>::Add(System.Int32[])");
    CHECK(list->get_method("Add")->definition() == list->definition()->get_method("Add"));

    TypeSystem other(core_library_path(), {});
    CHECK(parse_type_name(name, other.core_library())->stable_hash() == list->stable_hash());
    CHECK_THROWS_AS(other.get_assembly("System.Runtime"), ResolveError);
    CHECK_THROWS_AS(type_named("System.Absent"), ResolveError);
    CHECK_THROWS_AS(type_named("System.Int32[System.Int32"), ResolveError);
    for (const std::string argument : {"System.Void", "System.Int32&", "System.Int32*", "System.Span`1[System.Int32]"})
        CHECK_THROWS_AS(type_named("System.Tuple`1[" + argument + "]"), ResolveError);
    CHECK(type_named("System.Action`1[System.Span`1[System.Int32]]")->is_delegate());
}

TEST_CASE("generic recursion stops, whether deep or wide") {
    auto levels_of = [](std::string_view definition_name) {
        const TypeDesc *definition = type_named(definition_name), *type = type_named("System.Int32");
        try {
            for (;;)
                type = pack_types().instantiate(definition, std::vector(definition->generic_parameter_count(), type));
        } catch (const ResolveError& error) {
            CHECK(error.cause == ResolveError::Cause::TooDeep);
        }
        return type->depth();
    };
    CHECK(levels_of("System.Tuple`1") == TypeSystem::kMaxTypeDepth);
    CHECK(levels_of("System.Tuple`4") == 4);
}

TEST_CASE("layouts are those that the runtime relies on") {
    CHECK(offset_of("System.Object", "m_pEEType") == 0);
    CHECK(offset_of("System.String", "_firstChar") == 12);
    CHECK(offset_of("System.Runtime.CompilerServices.RawArrayData", "Data") == 16);
    CHECK(offset_of("System.Nullable`1[System.Int128]", "value") == 16);
    CHECK(offset_of("System.Nullable`1[System.Memory`1[System.Byte]]", "hasValue") == 0);
    CHECK(type_named("System.Object")->instance_size() == 24);
    CHECK(type_named("System.String")->instance_size() == 22);
    CHECK(type_named("System.Byte[,]")->instance_size() == 40);
    CHECK(type_named("System.ValueTuple")->size() == 1);
    CHECK(type_named("System.Guid")->alignment() == 4);
    CHECK(type_named("System.Runtime.Intrinsics.Vector256`1[System.Byte]")->alignment() == 32);

    using Slots = std::vector<GcSlot>;
    CHECK(type_named("System.Span`1[System.Byte]")->gc_slots().vec() == Slots{{0, GcKind::ByRef}});
    CHECK(offset_of("System.Collections.Generic.KeyValuePair`2[System.Int32,System.String]", "value") == 0);
    const TypeDesc* pairs = type_named("System.Runtime.CompilerServices.InlineArray2`1[System.Memory`1[System.Byte]]");
    CHECK(pairs->size() == 32);
    CHECK(pairs->gc_slots().vec() == Slots{{0, GcKind::Object}, {16, GcKind::Object}});
}

TEST_CASE("statics go to their areas") {
    CHECK(type_named("System.DBNull")->get_field("Value")->static_area() == StaticArea::Gc);
    CHECK(type_named("System.DBNull")->statics(StaticArea::Gc).gc_slots.size() == 1);
    CHECK(type_named("System.DateTime")->get_field("MaxValue")->static_area() == StaticArea::Plain);
    CHECK(type_named("System.Threading.Thread")->get_field("t_currentThread")->static_area() == StaticArea::Thread);
    CHECK(type_named("System.Int32")->statics(StaticArea::Plain).size == 0);
}

TEST_CASE("casts follow variance and the equivalence of array elements") {
    CHECK(casts("System.Int32", "System.IComparable`1[System.Int32]"));
    CHECK(casts("System.DayOfWeek", "System.Enum"));
    CHECK_FALSE(casts("System.DayOfWeek", "System.Int32"));
    CHECK(casts(collection("List", "System.String"), collection("IEnumerable", "System.Object")));
    CHECK_FALSE(casts(collection("List", "System.String"), collection("IList", "System.Object")));
    CHECK_FALSE(casts(collection("List", "System.Int32"), collection("IEnumerable", "System.Object")));
    CHECK(casts("System.Action`1[System.Object]", "System.Action`1[System.String]"));
    CHECK_FALSE(casts("System.Action`1[System.String]", "System.Action`1[System.Object]"));

    CHECK(casts("System.String[]", collection("IList", "System.Object")));
    CHECK(casts("System.DayOfWeek[]", collection("IList", "System.UInt32")));
    CHECK(casts("System.Int32[][]", "System.UInt32[][]"));
    CHECK_FALSE(casts("System.Char[]", "System.UInt16[]"));
    CHECK_FALSE(casts("System.Int32[]", "System.Object[]"));
    CHECK_FALSE(casts("System.Int32[]", "System.Int32[*]"));
    CHECK_FALSE(casts("System.Int32*[]", "System.UInt32*[]"));
    CHECK_FALSE(casts("System.Int32[,]", collection("IList", "System.Int32")));
}

TEST_CASE("virtual calls reach the right override") {
    CHECK(target_of("System.ArgumentNullException", "System.Exception", "get_Message") == "System.ArgumentException");
    CHECK(target_of("System.DayOfWeek", "System.Object", "ToString") == "System.Enum");
    CHECK(target_of("System.String", "System.Exception", "get_Message") == "none");
    CHECK(target_of("System.IO.Stream", "System.IO.Stream", "Flush") == "none");
    CHECK(slot_of(type_named("System.String")->get_method("GetHashCode", 0)) ==
          type_named("System.Object")->get_method("GetHashCode"));
    CHECK(type_named("System.String")->finalizer() == nullptr);
    CHECK(type_named("Microsoft.Win32.SafeHandles.SafeFileHandle")->finalizer()->owner()->name() == "SafeHandle");

    CHECK(target_of("System.IO.MemoryStream", "System.IDisposable", "Dispose") == "System.IO.Stream");
    CHECK(target_of(collection("List", "System.String"), collection("IEnumerable", "System.Object"), "GetEnumerator") ==
          "System.Collections.Generic.List<System.String>");
    CHECK(target_of("System.Int32[]", collection("IList", "System.UInt32"), "get_Item") ==
          "System.Array<System.Int32>");
    CHECK(target_of("System.SZGenericArrayEnumerator`1[System.Int32]", collection("IEnumerator", "System.UInt32"),
                    "get_Current") == "System.SZGenericArrayEnumerator<System.Int32>");
    CHECK(target_of("System.Int32[,]", "System.Collections.IList", "Clear") == "System.Array");
}

TEST_CASE("static virtual calls reach implementations and defaults, with their method arguments") {
    std::string addition = "System.Numerics.IAdditionOperators`3[System.Double,System.Double,System.Double]";
    CHECK(target_of("System.Double", addition, "op_Addition") == "System.Double");
    CHECK(target_of("System.Double", "System.Numerics.INumberBase`1[System.Double]", "CreateChecked") ==
          "System.Double");
    CHECK(target_of("System.Char", "System.Numerics.INumber`1[System.Char]", "Max") ==
          "System.Numerics.INumber<System.Char>");

    const TypeDesc* byte = type_named("System.Byte");
    const MethodDesc* create = type_named("System.Numerics.INumberBase`1[System.Int64]")->get_method("CreateChecked");
    CHECK(resolve_virtual(type_named("System.Int64"), create->instantiate(byte)).method->full_name() ==
          "System.Int64::CreateChecked<System.Byte>(System.Byte)");
}

} // namespace aotc::testing
