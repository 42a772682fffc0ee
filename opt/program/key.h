// A string of the bytes of what is put in it, by which to tell whether two large things are equal.
#pragma once

#include <string>

namespace aotc {

struct Key {
    std::string bytes;

    template <typename... Scalars> void put(Scalars... values) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression)
        (bytes.append(reinterpret_cast<const char*>(&values), sizeof(Scalars)), ...);
    }

    template <typename List> void put_all(const List& list) {
        put(list.size());
        bytes.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(*list.data()));
    }
};

} // namespace aotc
