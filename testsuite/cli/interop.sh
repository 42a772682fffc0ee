# How P/Invokes are bound, and what is said of those that cannot be marshalled.
# shellcheck shell=bash disable=SC2154

test_direct_pinvoke() {
    local import='[System.Runtime.InteropServices.DllImport("libShapes.so")] static extern'
    echo 'int area(int side) { return side * side; }' | clang-19 -x c -fPIC -c - -o shapes.o
    compile shapes.dll "try { optional(); } catch (System.DllNotFoundException) { return area(6); } return 0;
        $import int area(int side); $import void optional();"

    builds shapes.dll -o out -O0 --native-library shapes.o --direct-pinvoke 'shapes!area'
    exits 36 ./out
    rm out
    refuses shapes.dll -o out -O0 --native-library shapes.o --direct-pinvoke shapes && says optional
    misuses build shapes.dll -o out --direct-pinvoke 'shapes!'
}

test_unmarshallable_parameters() {
    local import='[System.Runtime.InteropServices.DllImport("libc")] public static extern void free(object block);'
    compile own.dll "Native.free(null); class Native { $import }"
    refuses own.dll -o out -O0 && says "Native::free" "the parameter 'block'" System.Object

    compile native.dll "public class Native { $import }" -target:library
    compile user.dll "try { Native.free(null); }
        catch (System.Runtime.InteropServices.MarshalDirectiveException) { return 9; } return 0;" -r:native.dll
    exits 0 "$aotc" build user.dll -o out -O0 && says warning "the parameter 'block'"
    exits 9 ./out
}
