/* Calls the library of exports.cs. It is compiled as C and as C++. */
#include "exports.h"

#include "exports.h" /* twice */

#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
typedef HANDLE Thread;
#define THREAD_RESULT DWORD
#define START(thread, run, argument) (thread = CreateThread(0, 0, run, argument, 0, 0))
#define JOIN(thread) WaitForSingleObject(thread, INFINITE)
#else
#include <pthread.h>
typedef pthread_t Thread;
#define THREAD_RESULT void*
#define START(thread, run, argument) pthread_create(&thread, 0, run, argument)
#define JOIN(thread) pthread_join(thread, 0)
#endif

static int failures;

static void check(bool holds, const char* text) {
    if (!holds) printf("not so: %s\n", text);
    failures += !holds;
}
#define CHECK(holds) check(holds, #holds)

static THREAD_RESULT work(void* result) {
    churn(64, 1);
    *(int64_t*)result = churn(50000, 0.5);
    return 0;
}

/* The first calls come from several new threads at once. */
static void check_threads(void) {
    Thread threads[4];
    int64_t results[4];
    for (int index = 0; index < 4; index++) START(threads[index], work, &results[index]);
    for (int index = 0; index < 4; index++) {
        JOIN(threads[index]);
        CHECK(results[index] == 25000 + 49999 + 2);
    }
    CHECK(count_starts() == 1);
}

static int32_t value_of(Node node) { return node.Value; }

static void check_values(void) {
    Geometry_Point from = {1, 2}, to = {3, 8};
    CHECK(middle(from, to).X == 2 && middle(from, to).Y == 5);

    Pixel dark = {Color_Red, false, u'q', 7};
    Pixel lit = light(dark, Mask_Top, Wide_Least);
    CHECK(lit.Color == Color_Green && lit.Lit && lit.Letter == u'Q' && lit.template_ == 7);
    CHECK(Color_Green == 200 && Wide_Negative == -5 && Wide_Least == INT64_MIN && sizeof(Color) == 1);

    Node last = {0, value_of, 30}, first = {&last, value_of, 12};
    CHECK(weigh(&first) == 42);
    CHECK(doubler()(21) == 42);

    Triple triple = {{0, 0, 1}};
    Corners corners = {{{0, 0}, {0, 0}, {0, 20}}};
    Packed packed = {9, 300};
    Pair_Int16 pair = {0, 5000};
    Either either;
    either.X = 0;
    either.Y = 0.5f;
    CHECK(total(triple, corners, packed, either, pair, -60000L) == 5321.5 - 60000);
}

static void check_layouts(void) {
    Overlaid overlaid;
    HoldsOdd holder;
    Point other;
    CHECK(fill(&overlaid, &holder, &other, 0, 0, 0) == sizeof overlaid * 1000 + sizeof holder * 10 + sizeof(Empty));
    CHECK(overlaid.Low == 0x05060708 && overlaid.High == 0x01020304 && overlaid.Seventh == 2 && overlaid.Late == 9);
    CHECK(holder.Tag == 1 && holder.Odd.Value == 2 && holder.Last == 3);
    CHECK(other.Größe == 4);
}

int main(void) {
    check_threads();
    check_values();
    check_layouts();
    if (failures == 0) puts("all is well");
    return failures;
}
